// A grader to try your solution with: g++ grader.cpp solution.cpp
#include <cstdio>

#include "spread.h"

int main() {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    std::vector<int> a(n);
    for (int &each : a)
        if (scanf("%d", &each) != 1) return 1;
    printf("%lld\n", spread(a));
}
