// Judges the output of the second run. inf is the test.
#include "testlib.h"

int main(int argc, char *argv[]) {
    registerTestlibCmd(argc, argv);
    int secret = inf.readInt(), said = ouf.readInt();
    quitf(said == secret ? _ok : _wa, "said %d for %d", said, secret);
}
