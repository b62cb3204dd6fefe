/* What multi_tool needs, beyond <lapse/lapse.h>, to make Kokkos a guest of liblapse. The two are
 * built together, and this is no part of the stable interface. */
#ifndef LAPSE_API_GUEST_H
#define LAPSE_API_GUEST_H

#include <lapse/lapse.h>
#include <stdbool.h>

/* Loads the tools that Kokkos was given. They are not finalized before lapse_guest_leave. */
LAPSE_API void lapse_guest_enter(void);
/* Finalizes the tools, unless the program calls liblapse itself and has not yet finalized. */
LAPSE_API void lapse_guest_leave(void);
/* Passes the words of `text` to the tools, unless they have had these. */
LAPSE_API void lapse_guest_set_arguments(const char *text);
LAPSE_API void lapse_guest_print_help(char *program);
LAPSE_API void lapse_guest_dual_view_sync(const char *label, const void *data, bool to_device);
LAPSE_API void lapse_guest_dual_view_modify(const char *label, const void *data, bool on_device);

/* Kokkos has 32 bits for a section. An id that stands for none gives a stale handle. */
LAPSE_API uint32_t lapse_guest_section_id(lapse_section *section);
LAPSE_API lapse_section *lapse_guest_section(uint32_t id);

#endif
