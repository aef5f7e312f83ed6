// Splits a total length at random among t test cases.
#include "testlib.h"

int main(int argc, char *argv[]) {
    registerGen(argc, argv, 1);
    int t = opt<int>("t");
    println(t);
    for (int n : rnd.partition(t, opt<int>("sum"), 2)) {
        // Every value appears, and one of them twice.
        std::vector<int> a = rnd.perm(n - 1, 1);
        a.insert(a.begin() + rnd.next(n), rnd.next(1, n - 1));
        println(n);
        println(a);
    }
}
