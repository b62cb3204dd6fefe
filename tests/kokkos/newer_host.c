/* Reads the variables as Kokkos does from 3.7 on. */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    const char *older = getenv("KOKKOS_PROFILE_LIBRARY");
    const char *newer = getenv("KOKKOS_TOOLS_LIBS");
    printf("%s %s\n", older ? older : "-", newer ? newer : "-");
    return 0;
}
