#include <algorithm>
#include <iostream>

int main() {
    int n, best = 1;
    std::string word;
    std::cin >> n >> word;
    for (int i = 1, run = 1; i < n; i++) best = std::max(best, run = word[i] == word[i - 1] ? run + 1 : 1);
    std::cout << best << "\n";
}
