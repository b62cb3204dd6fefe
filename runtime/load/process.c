#include "load/process.h"

#include "load/install.h"
#include "support/loaded_object.h"

#include <dlfcn.h>

bool process_library_uses(void *handle, const char *symbol) {
    struct link_map *map = NULL;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
        return false;
    ElfW(Phdr) dynamic = {.p_type = PT_DYNAMIC, .p_vaddr = (uintptr_t)map->l_ld - map->l_addr};
    return object_names_symbol(
        &(struct dl_phdr_info){.dlpi_addr = map->l_addr, .dlpi_phdr = &dynamic, .dlpi_phnum = 1},
        symbol);
}

struct kokkos_search {
    bool past_program;
    enum kokkos found;
};

/* Linked statically, Kokkos exports no symbol, but every version has these words in its messages.
 * One that can load a tool uses dlopen, which spares most programs the search.
 */
static int find_kokkos(struct dl_phdr_info *object, size_t size, void *argument) {
    (void)size;
    struct kokkos_search *search = argument;
    if (object_names_symbol(object, "_ZN6Kokkos8finalizeEv") ||
        (!search->past_program && object_names_symbol(object, "dlopen") &&
         object_holds_text(object, "Raised by Kokkos::")))
        search->found =
            object_holds_text(object, "KOKKOS_TOOLS_LIBS") ? KOKKOS_NEWER : KOKKOS_OLDER;
    search->past_program = true;
    return search->found == KOKKOS_NEWER;
}

enum kokkos process_kokkos(void) {
    struct kokkos_search search = {0};
    dl_iterate_phdr(find_kokkos, &search);
    return search.found;
}

static int count_client(struct dl_phdr_info *object, size_t size, void *count) {
    (void)size;
    *(unsigned *)count += object_needs_library(object, "liblapse.so");
    return 0;
}

unsigned process_count_clients(void) {
    unsigned count = install_is_static();
    dl_iterate_phdr(count_client, &count);
    return count;
}
