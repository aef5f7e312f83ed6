#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
    int n, target;
    scanf("%d %d", &n, &target);
    std::vector<std::pair<int, int>> a(n);
    for (int i = 0; i < n; i++) scanf("%d", &a[i].first), a[i].second = i + 1;
    std::sort(a.begin(), a.end());
    for (int i = 0, j = n - 1; i < j; a[i].first + a[j].first < target ? i++ : j--)
        if (a[i].first + a[j].first == target) return printf("%d %d\n", a[i].second, a[j].second), 0;
    puts("-1");
}
