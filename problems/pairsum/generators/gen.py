import random
import sys

n, largest, target, seed = map(int, sys.argv[1:])
rng = random.Random(seed)
print(n, target)
print(*(rng.randint(1, largest) for _ in range(n)))
