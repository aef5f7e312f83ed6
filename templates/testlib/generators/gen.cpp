#include "testlib.h"

int main(int argc, char *argv[]) {
    registerGen(argc, argv, 1);
    int n = opt<int>("n");
    println(n);
    println(rnd.next("[a-%s]{%d}", opt("last").c_str(), n));
}
