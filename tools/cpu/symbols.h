/* Finds a file's function by an address in it. Sorting a large library's symbols would take
 * milliseconds from the program, so they are only chained by stretches of addresses. */
#ifndef LAPSE_CPU_SYMBOLS_H
#define LAPSE_CPU_SYMBOLS_H

#include "support/elf_file.h"
#include "support/vector.h"

struct symbol {
    uint64_t address;
    uint32_t size;
    uint32_t name;     /* an offset into the table's names */
    uint32_t function; /* the user's */
    uint32_t next;     /* in its stretch, counted from 1 */
    bool is_global;
};

/* All zero is empty. */
struct symbols {
    VECTOR(struct symbol) list;
    VECTOR(uint32_t) stretches; /* each one's first symbol, counted from 1 */
    uint64_t lowest, stretch_bytes;
};

void symbols_read(struct symbols *symbols, const struct elf_file *file, const Elf64_Shdr *table);
/* NULL if no function holds the address. */
struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);

#endif
