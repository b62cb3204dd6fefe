#include "api/kokkos_bridge.h"

#include "dispatch/slot.h"
#include "load/library.h"
#include "load/life.h"

void lapse_kokkos_enter(uint64_t interface_version) {
    if (!life_kokkos_enters(interface_version))
        message("multi_tool has no tools to run. List them after it, as in "
                "KOKKOS_TOOLS_LIBS='multi_tool.so;timer;trace'");
}

void lapse_kokkos_leave(void) {
    life_kokkos_leaves();
    /* The fence dies with Kokkos, and the tools may live on. */
    if (LOAD(dispatch.fence_is_kokkos))
        life_set_fence(NULL, false);
}

void lapse_kokkos_set_fence(void (*fence)(uint32_t device)) {
    life_set_fence(fence, true);
}

void lapse_kokkos_parse_args(int argc, char **argv) {
    life_pass_arguments(argc, argv);
}

void lapse_kokkos_print_help(char *program) {
    life_print_help(program);
}

void *lapse_kokkos_find_hook(const char *symbol) {
    return library_first_hook(symbol);
}

lapse_section *lapse_kokkos_section(uint32_t id) {
    const struct slot *slot = handle_find_id(id, sizeof *slot);
    return (lapse_section *)(slot && LOAD(slot->kind) == SLOT_SECTION ? LOAD(slot->head.handle)
                                                                      : 1);
}
