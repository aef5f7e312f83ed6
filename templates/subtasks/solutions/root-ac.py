from math import isqrt

n = int(input())
print(sum(2 - (d * d == n) for d in range(1, isqrt(n) + 1) if n % d == 0))
