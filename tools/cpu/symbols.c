#include "cpu/symbols.h"

#include "support/numbers.h"

static void add_symbol(void *symbols, const Elf64_Sym *found) {
    if (found->st_size)
        (void)VECTOR_APPEND(
            ((struct symbols *)symbols)->list,
            (struct symbol){.address = found->st_value,
                            .size = (uint32_t)found->st_size,
                            .name = found->st_name,
                            .is_global = ELF64_ST_BIND(found->st_info) != STB_LOCAL});
}

static size_t stretch_of(const struct symbols *symbols, uint64_t address) {
    return smaller((address - symbols->lowest) / symbols->stretch_bytes,
                   symbols->stretches.count - 1);
}

void symbols_read(struct symbols *symbols, const struct elf_file *file, const Elf64_Shdr *table) {
    elf_file_each_function(file, table, add_symbol, symbols);
    if (!VECTOR_EXTEND(symbols->stretches, symbols->list.count / 4 + 2))
        return;
    uint64_t highest = 0;
    symbols->lowest = UINT64_MAX;
    VECTOR_EACH (symbol, symbols->list) {
        symbols->lowest = smaller(symbols->lowest, symbol->address);
        highest = larger(highest, symbol->address);
    }
    symbols->stretch_bytes = (highest - symbols->lowest) / symbols->stretches.count + 1;
    VECTOR_EACH (symbol, symbols->list) {
        uint32_t *first = &symbols->stretches.items[stretch_of(symbols, symbol->address)];
        symbol->next = *first;
        *first = (uint32_t)(symbol - symbols->list.items) + 1;
    }
}

/* Of a function's aliases, an exported one is preferred. */
static bool is_nearer(const struct symbol *a, const struct symbol *b) {
    return a->address != b->address       ? a->address > b->address
           : a->is_global != b->is_global ? a->is_global
                                          : a->name > b->name;
}

struct symbol *symbols_find(const struct symbols *symbols, uint64_t address) {
    if (!symbols->stretches.count || address < symbols->lowest)
        return NULL;
    struct symbol *nearest = NULL;
    for (size_t at = stretch_of(symbols, address) + 1; !nearest && at--;) {
        for (uint32_t number = symbols->stretches.items[at]; number;) {
            struct symbol *symbol = &symbols->list.items[number - 1];
            if (symbol->address <= address && (!nearest || is_nearer(symbol, nearest)))
                nearest = symbol;
            number = symbol->next;
        }
    }
    return nearest && address - nearest->address < nearest->size ? nearest : NULL;
}
