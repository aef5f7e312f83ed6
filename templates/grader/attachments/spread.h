#include <vector>

long long spread(std::vector<int> a);
