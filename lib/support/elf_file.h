/* Reads a 64-bit ELF file's tables. It is never mapped, so a file that shrinks can do no harm. */
#ifndef LAPSE_SUPPORT_ELF_FILE_H
#define LAPSE_SUPPORT_ELF_FILE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    BUILD_ID_SIZE = 2 * 32 + 1
};

struct elf_file {
    int fd;
    uint64_t size;
    Elf64_Shdr *sections;
    Elf64_Phdr *segments;
    size_t section_count, segment_count;
};

/* False, with nothing to close, unless it is such a file. */
bool elf_file_open(struct elf_file *file, const char *path);
/* The separate file that a system's debug package has for this build id. */
bool elf_file_open_debug(struct elf_file *file, const char *build_id);
void elf_file_close(struct elf_file *file);
/* In hex. Empty if the file has none. */
void elf_file_build_id(const struct elf_file *file, char id[BUILD_ID_SIZE]);
/* The same among notes in memory. It leaves `id` as it is if they have none. */
void elf_notes_build_id(const void *notes, size_t size, uint64_t alignment, char id[BUILD_ID_SIZE]);

/* The section of this type, SHT_SYMTAB or SHT_DYNSYM, or NULL. Its names are in the section that
 * sh_link gives. */
const Elf64_Shdr *elf_file_symbols(const struct elf_file *file, uint32_t type);
/* Calls `found` for each function that `table` defines. */
void elf_file_each_function(const struct elf_file *file, const Elf64_Shdr *table,
                            void (*found)(void *context, const Elf64_Sym *symbol), void *context);
/* The name at this offset in the table's names. The caller frees it. NULL if it cannot be read. */
char *elf_file_symbol_name(const struct elf_file *file, const Elf64_Shdr *table, uint32_t offset);

#endif
