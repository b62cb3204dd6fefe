#include "cli/symbols.h"

#include "support/compiler.h"
#include "support/elf_file.h"

#include <stdlib.h>

struct listing {
    struct elf_file file;
    const Elf64_Shdr *table;
    void (*found)(void *context, const char *name, bool is_exported);
    void *context;
};

static void list(void *context, const Elf64_Sym *symbol) {
    const struct listing *listing = context;
    char *name = elf_file_symbol_name(&listing->file, listing->table, symbol->st_name);
    if (name)
        listing->found(listing->context, name, listing->table->sh_type == SHT_DYNSYM);
    free(name);
}

void symbols_each(const char *path,
                  void (*found)(void *context, const char *name, bool is_exported), void *context) {
    static const uint32_t types[] = {SHT_DYNSYM, SHT_SYMTAB};
    struct listing listing = {.found = found, .context = context};
    if (!elf_file_open(&listing.file, path))
        return;
    for (size_t type = 0; type < COUNT_OF(types); type++)
        if ((listing.table = elf_file_symbols(&listing.file, types[type])))
            elf_file_each_function(&listing.file, listing.table, list, &listing);
    elf_file_close(&listing.file);
}
