/* Kokkos as a guest, through multi_tool. */
#include "api/guest.h"

#include "load/life.h"
#include "support/message.h"

void lapse_guest_enter(void) {
    if (!life_enter_as_guest())
        message("multi_tool has no tools to run. List them after it, as in "
                "KOKKOS_TOOLS_LIBS='multi_tool.so;timer;trace'");
}

void lapse_guest_leave(void) {
    life_leave_as_guest();
}

void lapse_guest_set_arguments(const char *text) {
    struct hold hold = life_begin_change();
    life_use_arguments(text);
    hold_end(hold);
}

void lapse_guest_print_help(char *program) {
    struct hold hold = life_begin_change();
    life_print_help(program);
    hold_end(hold);
}
