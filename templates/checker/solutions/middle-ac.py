n = int(input())
print((n - 1) // 2, n // 2 + 1)
