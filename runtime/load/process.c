#include "load/process.h"

#include "load/install.h"
#include "support/object_text.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* What the loader knows of an object. */
struct dynamic {
    const ElfW(Dyn) * entries;
    const char *strings;
    size_t size; /* of the strings */
};

static struct dynamic dynamic_at(ElfW(Addr) base, const ElfW(Dyn) * entries) {
    struct dynamic dynamic = {.entries = entries};
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++) {
        ElfW(Addr) value = entry->d_un.d_ptr;
        /* Some loaders relocate this entry and some do not. */
        if (entry->d_tag == DT_STRTAB)
            dynamic.strings = (const char *)(value < base ? value + base : value);
        else if (entry->d_tag == DT_STRSZ)
            dynamic.size = value;
    }
    return dynamic;
}

static struct dynamic dynamic_of(const struct dl_phdr_info *object) {
    static const ElfW(Dyn) none = {.d_tag = DT_NULL};
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_DYNAMIC)
            return dynamic_at(object->dlpi_addr,
                              (const ElfW(Dyn) *)(object->dlpi_addr + part->p_vaddr));
    return dynamic_at(0, &none);
}

/* Whether it defines or needs the symbol. Not dlsym, which waits for every dlopen under way. */
static bool names_symbol(struct dynamic dynamic, const char *symbol) {
    return dynamic.strings && memmem(dynamic.strings, dynamic.size, symbol, strlen(symbol) + 1);
}

bool process_library_uses(void *handle, const char *symbol) {
    struct link_map *map = NULL;
    return dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 &&
           names_symbol(dynamic_at(map->l_addr, map->l_ld), symbol);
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
    struct dynamic dynamic = dynamic_of(object);
    if (names_symbol(dynamic, "_ZN6Kokkos8finalizeEv") ||
        (!search->past_program && names_symbol(dynamic, "dlopen") &&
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
    struct dynamic dynamic = dynamic_of(object);
    for (const ElfW(Dyn) *entry = dynamic.entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && dynamic.strings &&
            strstr(dynamic.strings + entry->d_un.d_val, "liblapse.so"))
            ++*(unsigned *)count;
    return 0;
}

unsigned process_count_clients(void) {
    unsigned count = install_is_static();
    dl_iterate_phdr(count_client, &count);
    return count;
}
