#include <cstdio>
#include <random>

int main() {
    int seed, n, largest;
    scanf("%d %d %d", &seed, &n, &largest);
    std::mt19937 rng(seed);  // unlike rand(), the same on every machine
    printf("%d\n", n);
    for (int i = 1; i <= n; i++) printf("%d%c", int(rng() % largest) + 1, i < n ? ' ' : '\n');
}
