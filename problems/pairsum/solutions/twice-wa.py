# Wrong: may use one position twice.
n, target = map(int, input().split())
where = {value: position for position, value in enumerate(map(int, input().split()), 1)}
print(next((f"{where[value]} {where[target - value]}" for value in where if target - value in where), -1))
