#include <stdio.h>

int main(void) {
    int n, value;
    double mean = 0;
    scanf("%d", &n);
    for (int i = 1; i <= n && scanf("%d", &value) == 1; i++) mean += (value - mean) / i;
    printf("%.7e\n", mean);
}
