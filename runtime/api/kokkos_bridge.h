/* What multi_tool needs, beyond <lapse/lapse.h>, to pass Kokkos's calls on to liblapse. The two are
 * built together, and this is no part of the stable interface. */
#ifndef LAPSE_API_KOKKOS_BRIDGE_H
#define LAPSE_API_KOKKOS_BRIDGE_H

#include <lapse/lapse.h>
#include <stdbool.h>

/* Loads the tools that Kokkos was given. They are not finalized before lapse_kokkos_leave. */
LAPSE_API void lapse_kokkos_enter(uint64_t interface_version);
/* Finalizes the tools, unless the program calls liblapse itself and has not yet finalized. */
LAPSE_API void lapse_kokkos_leave(void);
LAPSE_API void lapse_kokkos_set_fence(void (*fence)(uint32_t device));
LAPSE_API void lapse_kokkos_parse_args(int argc, char **argv);
LAPSE_API void lapse_kokkos_print_help(char *program);
LAPSE_API void lapse_kokkos_dual_view_sync(const char *label, const void *data, bool to_device);
LAPSE_API void lapse_kokkos_dual_view_modify(const char *label, const void *data, bool on_device);
/* From the first tool listed that exports it, or NULL. */
LAPSE_API void *lapse_kokkos_find_hook(const char *symbol);

/* Kokkos keeps only a handle's low 32 bits. An id that stands for no section gives a stale handle.
 */
LAPSE_API lapse_section *lapse_kokkos_section(uint32_t id);

#endif
