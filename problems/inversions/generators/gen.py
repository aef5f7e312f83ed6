import random
import sys

n, seed = map(int, sys.argv[1:])
print(n)
print(*random.Random(seed).sample(range(1, n + 1), n))
