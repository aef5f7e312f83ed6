#include "testlib.h"

int main(int argc, char *argv[]) {
    registerValidation(argc, argv);
    inf.readInt(1, validator.group() == "small" ? 1000 : 1000000000, "n");  // the group is the set
    inf.readEoln(), inf.readEof();
}
