/* The calls that change which tools run. */
#include "dispatch/lock.h"
#include "load/flags.h"
#include "load/life.h"
#include "support/guard.h"

#include <lapse/lapse.h>
#include <stdlib.h>

int lapse_init(int *argc, char **argv) {
    if (lock_is_mine(&host_lock))
        return 0;
    struct guard guard;
    guard_enter(&guard);
    struct flags flags = flags_take(argc, argv);
    guard_leave(&guard);
    life_init(flags.tools, flags.arguments);
    if (flags.help)
        life_print_help(argv[0]);
    free(flags.arguments);
    errno = guard.saved_errno;
    return flags.help;
}

void lapse_finalize(void) {
    life_finalize();
}

void lapse_set_callbacks(const lapse_callbacks *callbacks) {
    life_set_callbacks(callbacks);
}

void lapse_set_fence(void (*fence)(uint32_t device)) {
    life_set_fence(fence, false);
}
