#include "support/elf_file.h"

#include "support/files.h"
#include "support/numbers.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A NUL follows it, and the caller frees it. NULL unless all of it is in the file. */
static void *read_part(const struct elf_file *file, uint64_t offset, uint64_t size) {
    char *part = size <= file->size && offset <= file->size ? calloc(1, size + 1) : NULL;
    if (part && pread(file->fd, part, size, (off_t)offset) == (ssize_t)size)
        return part;
    free(part);
    return NULL;
}

bool elf_file_open(struct elf_file *file, const char *path) {
    *file = (struct elf_file){.fd = file_open(path, O_RDONLY | O_NONBLOCK)};
    if (file->fd < 0)
        return false;
    struct stat status;
    file->size = fstat(file->fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    Elf64_Ehdr *header = read_part(file, 0, sizeof *header);
    bool is_elf = header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
                  header->e_ident[EI_CLASS] == ELFCLASS64;
    if (is_elf) {
        file->sections = read_part(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
        file->segments = read_part(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
        file->section_count = file->sections ? header->e_shnum : 0;
        file->segment_count = file->segments ? header->e_phnum : 0;
    } else {
        elf_file_close(file);
    }
    free(header);
    return is_elf;
}

bool elf_file_open_debug(struct elf_file *file, const char *build_id) {
    char path[sizeof "/usr/lib/debug/.build-id//.debug" + BUILD_ID_SIZE];
    return strlen(build_id) > 2 &&
           snprintf(path, sizeof path, "/usr/lib/debug/.build-id/%.2s/%s.debug", build_id,
                    build_id + 2) < (int)sizeof path &&
           elf_file_open(file, path);
}

void elf_file_close(struct elf_file *file) {
    free(file->sections);
    free(file->segments);
    close(file->fd);
    *file = (struct elf_file){.fd = -1};
}

void elf_notes_build_id(const void *notes, size_t size, uint64_t alignment,
                        char id[BUILD_ID_SIZE]) {
    const unsigned char *bytes = notes;
    const size_t unit = alignment == 8 ? 8 : 4;
    Elf64_Nhdr head;
    for (size_t at = 0; notes && at + sizeof head <= size;) {
        memcpy(&head, bytes + at, sizeof head);
        size_t start = at + round_up(sizeof head + head.n_namesz, unit);
        if (head.n_type == NT_GNU_BUILD_ID && head.n_namesz == sizeof ELF_NOTE_GNU &&
            start + head.n_descsz <= size &&
            memcmp(bytes + at + sizeof head, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            for (size_t byte = 0; byte < head.n_descsz && byte < BUILD_ID_SIZE / 2; byte++)
                snprintf(id + 2 * byte, 3, "%02x", bytes[start + byte]);
        at = start + round_up(head.n_descsz, unit);
    }
}

void elf_file_build_id(const struct elf_file *file, char id[BUILD_ID_SIZE]) {
    *id = '\0';
    for (size_t i = 0; i < file->section_count && !*id; i++) {
        const Elf64_Shdr *section = &file->sections[i];
        void *notes = section->sh_type == SHT_NOTE
                          ? read_part(file, section->sh_offset, section->sh_size)
                          : NULL;
        elf_notes_build_id(notes, section->sh_size, section->sh_addralign, id);
        free(notes);
    }
}

const Elf64_Shdr *elf_file_symbols(const struct elf_file *file, uint32_t type) {
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].sh_type == type && file->sections[i].sh_link < file->section_count)
            return &file->sections[i];
    return NULL;
}

void elf_file_each_function(const struct elf_file *file, const Elf64_Shdr *table,
                            void (*found)(void *context, const Elf64_Sym *symbol), void *context) {
    const uint64_t batch = 2048;
    uint64_t total = table->sh_size / sizeof(Elf64_Sym);
    for (uint64_t first = 0; first < total; first += batch) {
        uint64_t count = total - first < batch ? total - first : batch;
        Elf64_Sym *symbols =
            read_part(file, table->sh_offset + first * sizeof *symbols, count * sizeof *symbols);
        if (!symbols)
            return;
        for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++)
            if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
                found(context, symbol);
        free(symbols);
    }
}

char *elf_file_symbol_name(const struct elf_file *file, const Elf64_Shdr *table, uint32_t offset) {
    const Elf64_Shdr *names = &file->sections[table->sh_link];
    if (offset >= names->sh_size)
        return NULL;
    uint64_t rest = names->sh_size - offset;
    for (uint64_t size = 256;; size *= 16) {
        char *name = read_part(file, names->sh_offset + offset, size < rest ? size : rest);
        if (!name || size >= rest || strlen(name) < size)
            return name;
        free(name);
    }
}
