# Runs in the place of every Python solution, which it imports under this name.
import solution

input()
print(solution.spread(list(map(int, input().split()))))
