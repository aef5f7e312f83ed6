// inf is the test, ouf is the solution's output, and ans is the answer.
#include "testlib.h"

// The answer is read in the same way, so that a wrong one is noticed too.
void read_pair(InStream &stream, const std::vector<int> &a) {
    int i = stream.readInt(1, int(a.size()), "i"), j = stream.readInt(1, int(a.size()), "j");
    if (i == j) stream.quitf(_wa, "both positions are %d", i);
    if (a[i - 1] != a[j - 1]) stream.quitf(_wa, "positions %d and %d hold different values", i, j);
}

int main(int argc, char *argv[]) {
    registerTestlibCmd(argc, argv);
    int t = inf.readInt();
    for (int test = 1; test <= t; test++) {
        setTestCase(test);
        std::vector<int> a = inf.readInts(inf.readInt());
        read_pair(ans, a);
        read_pair(ouf, a);
    }
    quitf(_ok, "%d test cases", t);
}
