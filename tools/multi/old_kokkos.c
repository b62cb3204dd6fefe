/* Kokkos before 3.7 reads only KOKKOS_PROFILE_LIBRARY. Later ones warn of that variable, and abort
 * if it differs from KOKKOS_TOOLS_LIBS. So `lapse run` sets only the newer one and preloads this
 * library, which shows the older one to just those callers that know no other. */
#include "support/loaded_object.h"
#include "support/tool_list.h"

#include <stdlib.h>
#include <string.h>

static int knows_newer_variable(struct dl_phdr_info *object, size_t size, void *caller) {
    (void)size;
    return object_segment_at(object, (uintptr_t)caller) &&
           object_holds_text(object, "KOKKOS_TOOLS_LIBS");
}

/* secure_getenv differs only in a privileged program, which ignores LD_PRELOAD. */
__attribute__((visibility("default"))) char *getenv(const char *name) {
    char *value = secure_getenv(name);
    char *list =
        strcmp(name, "KOKKOS_PROFILE_LIBRARY") == 0 ? secure_getenv("KOKKOS_TOOLS_LIBS") : NULL;
    if (!list)
        return value;
    if (dl_iterate_phdr(knows_newer_variable, __builtin_return_address(0)))
        return NULL;
    /* An old Kokkos aborts if the variable differs from its flag. */
    return value || tool_list_has_older_flag() ? value : list;
}
