/* A program may test a weak MPI symbol to learn whether MPI is there, and would find this library's
 * wrapper. So, as the library loads, such references that no MPI stands behind are made null again.
 * This is all that the tool does in a process that makes no MPI call. */
#include "mpi/binding.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct relocations {
    const ElfW(Rela) * items;
    size_t count;
    size_t relative_count; /* these come first, and have no symbol */
    const ElfW(Sym) * symbols;
    const char *names;
    uintptr_t read_only_start, read_only_end;
};

static void read_dynamic_section(struct relocations *found, const ElfW(Dyn) * entry,
                                 uintptr_t base) {
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader has added the base already, unless the section is read-only. */
        uintptr_t address = entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0);
        if (entry->d_tag == DT_RELA)
            found->items = (const ElfW(Rela) *)address;
        else if (entry->d_tag == DT_RELASZ)
            found->count = entry->d_un.d_val / sizeof(ElfW(Rela));
        else if (entry->d_tag == DT_RELACOUNT)
            found->relative_count = entry->d_un.d_val;
        else if (entry->d_tag == DT_SYMTAB)
            found->symbols = (const ElfW(Sym) *)address;
        else if (entry->d_tag == DT_STRTAB)
            found->names = (const char *)address;
    }
}

static struct relocations relocations_of(const struct dl_phdr_info *object) {
    struct relocations found = {0};
    uintptr_t page_mask = (uintptr_t)getpagesize() - 1;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            read_dynamic_section(&found, (const ElfW(Dyn) *)start, object->dlpi_addr);
        if (segment->p_type == PT_GNU_RELRO) {
            found.read_only_start = start & ~page_mask;
            found.read_only_end = (start + segment->p_memsz) & ~page_mask;
        }
    }
    return found;
}

static void clear(void **slot, const struct relocations *object) {
    void *start = (void *)object->read_only_start;
    size_t size = object->read_only_end - object->read_only_start;
    bool is_read_only = (uintptr_t)slot - object->read_only_start < size;
    if (is_read_only && mprotect(start, size, PROT_READ | PROT_WRITE) != 0)
        return;
    *slot = NULL;
    if (is_read_only)
        mprotect(start, size, PROT_READ);
}

static int clear_in_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size, (void)context;
    struct relocations found = relocations_of(object);
    for (size_t at = found.relative_count;
         found.items && found.symbols && found.names && at < found.count; at++) {
        const ElfW(Sym) *symbol = &found.symbols[ELF64_R_SYM(found.items[at].r_info)];
        if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
            continue;
        const char *name = found.names + symbol->st_name;
        void **slot = (void **)(object->dlpi_addr + found.items[at].r_offset);
        if ((strncmp(name, "MPI_", 4) == 0 || strncmp(name, "mpi_", 4) == 0) &&
            is_in_this_library(*slot) && !dlsym(RTLD_NEXT, name)) {
            dlerror();
            clear(slot, &found);
        }
    }
    return 0;
}

__attribute__((constructor)) static void clear_weak_references(void) {
    int saved_errno = errno;
    dl_iterate_phdr(clear_in_object, NULL);
    errno = saved_errno;
}
