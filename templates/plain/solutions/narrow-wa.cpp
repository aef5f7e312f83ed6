// Wrong: the sum can pass 32 bits. The -wa in the name makes bon check that some test shows it.
#include <cstdio>

int main() {
    unsigned n, value, sum = 0;
    for (scanf("%u", &n); n-- && scanf("%u", &value);) sum += value;
    printf("%u\n", sum);
}
