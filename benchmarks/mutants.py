"""100 mutants of a 60-line C++ solution on 30 tests, against 30 plain compiles of it."""

import json
import subprocess
import tempfile
from os import environ
from pathlib import Path

from timing import BON, Space, print_table, timed

# Answers range queries on an array: the sum modulo a prime, the spread, or the longest rising run.
SOLUTION = """%s
using namespace std;
typedef long long ll;
const int MAXN = 100005;
const ll MOD = 1000000007, INF = 1e18;
struct Node {
    ll sum, low, high;
    int left, right, best, size;
};
Node tree[4 * MAXN];
ll a[MAXN];
Node leaf(ll value) { return {value %% MOD, value, value, 1, 1, 1, 1}; }
Node join(const Node &x, const Node &y, bool rises) {
    if (x.size == 0) return y;
    if (y.size == 0) return x;
    Node z{(x.sum + y.sum) %% MOD, min(x.low, y.low), max(x.high, y.high), x.left, y.right, 0, x.size + y.size};
    z.best = max(x.best, y.best);
    if (rises && x.left == x.size) z.left += y.left;
    if (rises && y.right == y.size) z.right += x.right;
    if (rises) z.best = max(z.best, x.right + y.left);
    return z;
}
void put(int at, int l, int r, int place) {
    if (l >= r) {
        tree[at] = leaf(a[l]);
        return;
    }
    int m = l + (r - l) / 2;
    if (place <= m) put(2 * at, l, m, place);
    else put(2 * at + 1, m + 1, r, place);
    tree[at] = join(tree[2 * at], tree[2 * at + 1], a[m] < a[m + 1]);
}
Node get(int at, int l, int r, int from, int to) {
    if (to < l || r < from) return {0, INF, -INF, 0, 0, 0, 0};
    if (from <= l && r <= to) return tree[at];
    int m = l + (r - l) / 2;
    return join(get(2 * at, l, m, from, to), get(2 * at + 1, m + 1, r, from, to), a[m] < a[m + 1]);
}
int main() {
    int n, q;
    cin >> n >> q;
    for (int i = 0; i < n; i++) cin >> a[i];
    for (int i = 0; i < n; i++) put(1, 0, n - 1, i);
    vector<ll> answers;
    for (int i = 0; i < q; i++) {
        ll kind, x, y;
        cin >> kind >> x >> y;
        if (kind < 1) a[x - 1] = y, put(1, 0, n - 1, x - 1);
        if (kind < 1) continue;
        Node got = get(1, 0, n - 1, min(x, y) - 1, max(x, y) - 1);
        if (kind <= 1) answers.push_back(got.sum * (max(x, y) - min(x, y) + 1) %% MOD);
        else if (kind <= 2) answers.push_back(got.high - got.low);
        else answers.push_back(got.best > 1 ? got.best - 1 : 0);
    }
    ll total = 0;
    for (size_t i = 0; i < answers.size(); i++) total = (total * 31 + answers[i]) %% MOD;
    for (int i = 0; i < min<int>(answers.size(), 5); i++) cout << answers[i] << "\\n";
    cout << total << "\\n";
}
"""
GENERATOR = """from random import Random
seed, n = map(int, input().split())
draw = Random(seed).randint
print(n, n)
print(*(draw(1, 10**9) for _ in range(n)))
for kind in (draw(0, 3) for _ in range(n)):
    print(kind, draw(1, n), draw(1, n if kind else 10**9))
"""
HEADERS = {"bits/stdc++.h": "#include <bits/stdc++.h>", "iostream, vector": "#include <iostream>\n#include <vector>"}


def measure(space: Space, headers: str) -> list[object]:
    source = space.write("p/solutions/tree-ac.cpp", SOLUTION % headers)
    space.write("p/generators/gen.py", GENERATOR)
    entries = [{"generator": "gen.py", "input": size, "count": 6} for size in (3, 10, 100, 2000, 20_000)]
    space.write("p/generators/descriptor.json", json.dumps({"1": entries}))
    space.bon()
    compiles = 10 * sum(timed(["g++", "-O2", source, "-o", "plain"], space.root) for _ in range(3))
    command, env = [BON, "strength", "p", "--mutants", "--json"], space.env | {"BON_PRECOMPILE": "1"}
    first, again = timed(command, space.root, env), timed(command, space.root, env)
    found = json.loads(subprocess.check_output(command, cwd=space.root, env=environ | env))["mutants"]
    return [found["total"], found["killed"], first, compiles, again]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [[name, *measure(Space(Path(scratch, name[:4])), text)] for name, text in HEADERS.items()]
    print_table(["Headers", "Mutants", "Killed", "bon (s)", "30 compiles (s)", "bon again (s)"], rows)
