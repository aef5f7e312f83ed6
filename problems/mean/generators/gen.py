import random

seed, n, largest = map(int, input().split())
rng = random.Random(seed)
print(n)
print(*(rng.randint(-largest, largest) for _ in range(n)))
