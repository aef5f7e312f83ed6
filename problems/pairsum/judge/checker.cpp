#include "testlib.h"

int n, target;
std::vector<int> a;

// Reads the answer or the output. A fault in the answer is the jury's, and one in the output is WA.
bool findsPair(InStream &in) {
    int i = in.readInt(-1, n, "i");
    if (i == -1) return false;
    int j = in.readInt(1, n, "j");
    if (i == 0 || i == j || a[i - 1] + a[j - 1] != target) in.quitf(_wa, "%d and %d are no such pair", i, j);
    return true;
}

int main(int argc, char *argv[]) {
    registerTestlibCmd(argc, argv);
    n = inf.readInt();
    target = inf.readInt();
    a = inf.readInts(n);
    bool jury = findsPair(ans), contestant = findsPair(ouf);
    if (jury && !contestant) quitf(_wa, "there is a pair");
    if (contestant && !jury) quitf(_fail, "the answer misses a pair");
    quitf(_ok, "correct");
}
