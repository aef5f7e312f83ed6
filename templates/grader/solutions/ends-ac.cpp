#include <algorithm>

#include "spread.h"

long long spread(std::vector<int> a) {
    auto ends = std::minmax_element(a.begin(), a.end());
    return (long long) *ends.second - *ends.first;
}
