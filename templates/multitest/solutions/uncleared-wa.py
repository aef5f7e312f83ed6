first_seen = {}  # it should be emptied for each test case
for _ in range(int(input())):
    input()
    for position, value in enumerate(input().split(), 1):
        if first_seen.setdefault(value, position) != position:
            print(first_seen[value], position)
            break
