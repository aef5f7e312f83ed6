#include "spread.h"

long long spread(std::vector<int> a) {
    return 0;
}
