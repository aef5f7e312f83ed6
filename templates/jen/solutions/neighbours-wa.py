# Wrong: looks only at neighbours. Try: bon stress @NAME@ --solution neighbours-wa
input()
values = list(map(int, input().split()))
print(max(abs(values[i] - values[i - 1]) for i in range(1, len(values))))
