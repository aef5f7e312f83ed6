# A grader to try your solution.py with: python3 grader.py
import solution

input()
print(solution.spread(list(map(int, input().split()))))
