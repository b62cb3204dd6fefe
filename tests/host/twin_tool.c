/* Takes every hook but its finalize from echo_safe, which it is linked to. */
#include <lapse/tool.h>
#include <stdio.h>

LAPSE_HOOK(finalize_library)(void) {
    dprintf(1, "twin: finalize\n");
}
