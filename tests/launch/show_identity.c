/* Prints "RANK/RANKS RUN". */
#include "format/identity.h"
#include "support/options.h"

int main(void) {
    struct identity identity = {0};
    options_load(".");
    identity_find(&identity, NULL);
    printf("%d/%d %s\n", identity.rank, identity.ranks, identity.run);
    return 0;
}
