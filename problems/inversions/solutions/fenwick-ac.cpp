#include <cstdio>

int seen[200001];

int main() {
    int n;
    long long pairs = 0;
    scanf("%d", &n);
    for (int i = 0, p; i < n && scanf("%d", &p) == 1; i++) {
        pairs += i;
        for (int at = p; at; at -= at & -at) pairs -= seen[at];
        for (int at = p; at <= n; at += at & -at) seen[at]++;
    }
    printf("%lld\n", pairs);
}
