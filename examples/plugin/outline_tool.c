/* Prints an outline of a program's regions as it runs, under liblapse or under Kokkos. */
#include <lapse/tool.h>
#include <stdio.h>

static _Thread_local int depth;
static _Atomic long regions;

LAPSE_HOOK(push_profile_region)(const char *name) {
    fprintf(stderr, "%*s%s\n", 2 * depth++, "", name);
    regions++;
}

LAPSE_HOOK(pop_profile_region)(void) {
    if (depth > 0) /* Kokkos passes surplus pops on */
        depth--;
}

LAPSE_HOOK(finalize_library)(void) {
    fprintf(stderr, "%ld regions\n", regions);
}
