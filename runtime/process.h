/* Facts about the process that liblapse finds itself in. */
#ifndef LAPSE_PROCESS_H
#define LAPSE_PROCESS_H

#include <stdbool.h>

/* The folder "lapse" beside liblapse. */
const char *process_tools_directory(void);
/* Whether Kokkos is linked in, and so will load the first tool listed by itself. */
bool process_has_kokkos(void);
/* How many of the loaded programs and libraries are linked to liblapse. */
unsigned process_count_clients(void);

#endif
