/* Facts about the process that liblapse finds itself in. */
#ifndef LAPSE_LOAD_PROCESS_H
#define LAPSE_LOAD_PROCESS_H

#include <stdbool.h>

enum kokkos {
    KOKKOS_ABSENT,
    KOKKOS_OLDER, /* before 3.7: it knows neither KOKKOS_TOOLS_LIBS nor --kokkos-tools-libs */
    KOKKOS_NEWER
};

/* These ask the loader, so host_lock must not be held. */

/* The Kokkos that is linked in, and so will load the first tool listed by itself. */
enum kokkos process_kokkos(void);
/* Whether the library that dlopen returned defines or needs a symbol whose name ends so. */
bool process_library_uses(void *handle, const char *symbol);
/* How many of the loaded programs and libraries are linked to liblapse. */
unsigned process_count_clients(void);

#endif
