#include "recorder/process/tools.h"

struct recorder_tools tools_on;

bool tools_add(struct recorder_tools *list, const struct recorder_tool *tool) {
    size_t at = 0;
    while (list->items[at] && list->items[at] != tool)
        at++;
    if (list->items[at] || at == MOST_TOOLS)
        return false;
    STORE_RELEASE(list->items[at], tool);
    return true;
}

const struct recorder_tool *tools_have(enum spool_content content) {
    EACH_TOOL_OF (tool, tools_on)
        if (tool->content == content)
            return tool;
    return NULL;
}
