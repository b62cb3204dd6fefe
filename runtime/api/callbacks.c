/* Hooks and the fence that the program supplies in code. */
#include "load/handshake.h"
#include "load/host.h"
#include "load/life.h"
#include "support/message.h"
#include "support/options.h"

#include <stdlib.h>

/* Tables are used again, so a program that switches its callbacks at every step does not grow. */
static struct tool *tool_for(const lapse_callbacks *callbacks) {
    static struct table {
        struct tool tool;
        struct table *older;
    } * newest;
    lapse_callbacks hooks = {0};
    /* A size of 0 is taken to be a forgotten one. */
    size_t size =
        callbacks->size && callbacks->size < sizeof hooks ? callbacks->size : sizeof hooks;
    memcpy(&hooks, callbacks, size);
    for (struct table *table = newest; table; table = table->older)
        if (memcmp(&table->tool.hooks, &hooks, sizeof hooks) == 0)
            return &table->tool;
    struct table *table = malloc(sizeof *table);
    if (!table) {
        message_once("out of memory: the callbacks are not set. Raise the memory limit");
        return NULL;
    }
    if (!newest)
        life_register_handlers();
    *table = (struct table){{.hooks = hooks,
                             .lane = CALLBACKS_LANE,
                             .shielded = !(hooks.flags & LAPSE_TOOL_THREAD_SAFE),
                             .attached = true},
                            newest};
    newest = table;
    return &table->tool;
}

void lapse_set_callbacks(const lapse_callbacks *callbacks) {
    host_ensure_started();
    struct hold hold = life_begin_change();
    life_set_own_tool(callbacks && !options_switch_off() ? tool_for(callbacks) : NULL);
    hold_end(hold);
}

void lapse_set_fence(void (*fence)(uint32_t device)) {
    struct hold hold = life_begin_change();
    bool changes_offer = !fence != !hearing.fence;
    audience_set_fence(fence);
    EACH_TOOL (tool, audience_present())
        if (changes_offer && tool->attached)
            handshake_offer_fence(tool);
    hold_end(hold);
}
