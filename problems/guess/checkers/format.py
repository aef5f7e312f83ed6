import re
import sys

text = sys.stdin.read()
assert re.fullmatch(r"[1-9]\d* [1-9]\d*\n", text), "bad layout"
n, secret = map(int, text.split())
assert secret <= n <= 10**9, "out of range"
