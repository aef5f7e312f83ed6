import re
import sys

text = sys.stdin.read()
assert re.fullmatch(r"[1-9]\d*\n(0|-?[1-9]\d*)( (0|-?[1-9]\d*))*\n", text), "bad layout"
n, *values = map(int, text.split())
assert len(values) == n <= 1000, "bad n"
assert max(map(abs, values)) <= 10**9, "a value is too large"
print("whole mean" if sum(values) % n == 0 else "fractional mean")
