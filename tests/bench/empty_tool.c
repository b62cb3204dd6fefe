/* A tool that does nothing, which leaves the cost of dispatch. If it is FOREIGN, that of a shield.
 */
#include <lapse/tool.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
LAPSE_HOOK(create_profile_section)(const char *name, uint32_t *id) {
    *id = 0;
}
LAPSE_HOOK(start_profile_section)(uint32_t id) {}
LAPSE_HOOK(stop_profile_section)(uint32_t id) {}
LAPSE_HOOK(push_profile_region)(const char *name) {}
LAPSE_HOOK(pop_profile_region)(void) {}

#ifndef FOREIGN
void lapse_tool_attach(const lapse_host *host, lapse_callbacks *callbacks) {
    callbacks->flags |= LAPSE_TOOL_THREAD_SAFE;
}
#endif
/* NOLINTEND(misc-unused-parameters) */
