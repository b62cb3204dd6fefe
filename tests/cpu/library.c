#include "burn.h"

/* clang-format off */
static BURNER(NAME)

void (*entry)(double) = NAME;
