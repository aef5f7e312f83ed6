# Wrong: counts a letter wherever it stands.
_, word = input(), input()
print(max(map(word.count, set(word))))
