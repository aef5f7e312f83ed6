#include <cstdio>

int main() {
    long long n, value, sum = 0;
    for (scanf("%lld", &n); n-- && scanf("%lld", &value);) sum += value;
    printf("%lld\n", sum);
}
