n = int(input())
p = list(map(int, input().split()))
print(sum(p[i] > later for i in range(n) for later in p[i + 1 :]))
