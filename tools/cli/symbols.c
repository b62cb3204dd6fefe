#include "cli/symbols.h"

#include "support/compiler.h"
#include "support/files.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct library {
    int fd;
    uint64_t size;
    void (*found)(void *context, const char *name, bool is_exported);
    void *context;
};

/* A NUL follows it. NULL unless all of it is in the file. */
static void *read_part(const struct library *library, uint64_t offset, uint64_t size) {
    char *part = size <= library->size && offset <= library->size ? calloc(1, size + 1) : NULL;
    if (part && pread(library->fd, part, size, (off_t)offset) == (ssize_t)size)
        return part;
    free(part);
    return NULL;
}

static void list_table(const struct library *library, const Elf64_Shdr *table,
                       const Elf64_Shdr *texts) {
    Elf64_Sym *symbols = read_part(library, table->sh_offset, table->sh_size);
    char *names = read_part(library, texts->sh_offset, texts->sh_size);
    for (size_t i = 0; symbols && names && i < table->sh_size / sizeof *symbols; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_name < texts->sh_size &&
            ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC)
            library->found(library->context, names + symbols[i].st_name,
                           table->sh_type == SHT_DYNSYM);
    free(names);
    free(symbols);
}

void symbols_each(const char *path,
                  void (*found)(void *context, const char *name, bool is_exported), void *context) {
    static const uint32_t types[] = {SHT_DYNSYM, SHT_SYMTAB};
    struct library library = {file_open(path, O_RDONLY | O_NONBLOCK), 0, found, context};
    if (library.fd < 0)
        return;
    struct stat status;
    library.size = fstat(library.fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    Elf64_Ehdr *header = read_part(&library, 0, sizeof *header);
    Elf64_Shdr *sections =
        header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
                header->e_ident[EI_CLASS] == ELFCLASS64
            ? read_part(&library, header->e_shoff, header->e_shnum * sizeof *sections)
            : NULL;
    for (size_t type = 0; sections && type < COUNT_OF(types); type++)
        for (size_t i = 0; i < header->e_shnum; i++)
            if (sections[i].sh_type == types[type] && sections[i].sh_link < header->e_shnum)
                list_table(&library, &sections[i], &sections[sections[i].sh_link]);
    free(sections);
    free(header);
    close(library.fd);
}
