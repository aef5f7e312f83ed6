#include "testlib.h"

int main(int argc, char *argv[]) {
    registerValidation(argc, argv);
    inf.readInt(0, 1023, "secret");
    inf.readEoln(), inf.readEof();
}
