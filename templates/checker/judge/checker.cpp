// Judges an output where several are right. inf is the test, ouf the output, and ans the main solution's.
#include "testlib.h"

int main(int argc, char *argv[]) {
    registerTestlibCmd(argc, argv);
    int n = inf.readInt();
    int a = ouf.readInt(1, n, "a"), b = ouf.readInt(1, n, "b");
    if (a == b || a + b != n) quitf(_wa, "%d and %d will not do", a, b);
    quitf(_ok, "%d + %d", a, b);
}
