#include "support/loaded_object.h"

#include "support/compiler.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const ElfW(Phdr) * segment_of(const struct dl_phdr_info *object, uint32_t type) {
    for (size_t at = 0; at < object->dlpi_phnum; at++)
        if (object->dlpi_phdr[at].p_type == type)
            return &object->dlpi_phdr[at];
    return NULL;
}

static const ElfW(Dyn) * dynamic_section(const struct dl_phdr_info *object) {
    static const ElfW(Dyn) empty = {.d_tag = DT_NULL};
    const ElfW(Phdr) *segment = segment_of(object, PT_DYNAMIC);
    return segment ? (const ElfW(Dyn) *)(object->dlpi_addr + segment->p_vaddr) : &empty;
}

static uintptr_t number_of(const struct dl_phdr_info *object, int64_t tag) {
    for (const ElfW(Dyn) *entry = dynamic_section(object); entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has added the base already, unless the section is read-only. */
static const void *address_of(const struct dl_phdr_info *object, int64_t tag) {
    uintptr_t value = number_of(object, tag);
    return (const void *)(value && value < object->dlpi_addr ? value + object->dlpi_addr : value);
}

static uintptr_t page_of(uintptr_t address) {
    return address & ~((uintptr_t)getpagesize() - 1);
}

void object_each_import(const struct dl_phdr_info *object,
                        void (*found)(void *context, const struct import *import), void *context) {
    const ElfW(Sym) *symbols = address_of(object, DT_SYMTAB);
    const char *names = address_of(object, DT_STRTAB);
    const ElfW(Phdr) *relro = segment_of(object, PT_GNU_RELRO);
    uintptr_t read_only_start = relro ? object->dlpi_addr + relro->p_vaddr : 0;
    uintptr_t read_only_end = relro ? page_of(read_only_start + relro->p_memsz) : 0;
    for (int is_plt = 0; symbols && names && is_plt < 2; is_plt++) {
        const ElfW(Rela) *table = address_of(object, is_plt ? DT_JMPREL : DT_RELA);
        size_t count = number_of(object, is_plt ? DT_PLTRELSZ : DT_RELASZ) / sizeof *table;
        /* Relative relocations come first, and have no symbol. */
        for (size_t at = is_plt ? 0 : number_of(object, DT_RELACOUNT); table && at < count; at++) {
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[at].r_info)];
            uintptr_t slot = object->dlpi_addr + table[at].r_offset;
            if (symbol->st_shndx == SHN_UNDEF && symbol->st_name)
                found(context, &(struct import){names + symbol->st_name, (void **)slot,
                                                ELF64_ST_BIND(symbol->st_info) == STB_WEAK,
                                                slot >= read_only_start && slot < read_only_end});
        }
    }
}

bool object_needs_library(const struct dl_phdr_info *object, const char *part) {
    const char *names = address_of(object, DT_STRTAB);
    for (const ElfW(Dyn) *entry = dynamic_section(object); names && entry->d_tag != DT_NULL;
         entry++)
        if (entry->d_tag == DT_NEEDED && strstr(names + entry->d_un.d_val, part))
            return true;
    return false;
}

void import_redirect(const struct import *import, void *target) {
    void *page = (void *)page_of((uintptr_t)import->slot);
    if (import->is_read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    STORE_RELEASE(*import->slot, target);
    if (import->is_read_only)
        mprotect(page, 1, PROT_READ);
}

static bool overwrite(const struct dl_phdr_info *object, const void *place, const void *bytes,
                      size_t size) {
    void *page = (void *)page_of((uintptr_t)place);
    size_t length = (uintptr_t)place + size - (uintptr_t)page;
    int access =
        PROT_READ | (object_segment_at(object, (uintptr_t)place)->p_flags & PF_X ? PROT_EXEC : 0);
    if (mprotect(page, length, access | PROT_WRITE) != 0)
        return false;
    memcpy((void *)(uintptr_t)place, bytes, size);
    mprotect(page, length, access);
    return true;
}

/* As with a library's oldest, hidden version of a symbol: only references with no version find it.
 * A resolver alone would have dlsym return NULL with no error, at which callers crash. */
void object_hide_function(const struct dl_phdr_info *object, const ElfW(Sym) * symbol,
                          uintptr_t resolver) {
    const ElfW(Half) oldest_and_hidden = 0x8002;
    const ElfW(Half) *versions = address_of(object, DT_VERSYM);
    const ElfW(Sym) *symbols = address_of(object, DT_SYMTAB);
    ElfW(Sym) indirect = *symbol;
    indirect.st_value = resolver - object->dlpi_addr;
    indirect.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC);
    if (versions &&
        overwrite(object, &versions[symbol - symbols], &oldest_and_hidden, sizeof *versions))
        overwrite(object, symbol, &indirect, sizeof indirect);
}

/* Not dlsym, which waits for every dlopen under way. */
bool object_names_symbol(const struct dl_phdr_info *object, const char *symbol) {
    const char *names = address_of(object, DT_STRTAB);
    return names && memmem(names, number_of(object, DT_STRSZ), symbol, strlen(symbol) + 1);
}

const ElfW(Phdr) * object_segment_at(const struct dl_phdr_info *object, uintptr_t address) {
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    return NULL;
}

bool is_own_code(uintptr_t address) {
    /* The linker marks the library's start, and data that follow its code. */
    extern HIDDEN const char own_start[] __asm__("__ehdr_start"), own_end[] __asm__("_DYNAMIC");
    return address >= (uintptr_t)own_start && address < (uintptr_t)own_end;
}

/* Not memmem: in a program built with AddressSanitizer, that stops at the gaps between variables.
 */
__attribute__((no_sanitize_address)) static bool holds_text(const volatile char *bytes, size_t size,
                                                            const char *text) {
    const size_t length = strlen(text);
    for (size_t at = 0; at + length <= size; at++)
        for (size_t same = 0; bytes[at + same] == text[same];)
            if (++same == length)
                return true;
    return false;
}

bool object_holds_text(const struct dl_phdr_info *object, const char *text) {
    const ElfW(Phdr) *end = object->dlpi_phdr + object->dlpi_phnum;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < end; part++) {
        bool is_only_code = part->p_flags & PF_X && part + 1 < end && part[1].p_type == PT_LOAD &&
                            part[1].p_flags == PF_R;
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R && !is_only_code &&
            holds_text((const char *)(object->dlpi_addr + part->p_vaddr), part->p_filesz, text))
            return true;
    }
    return false;
}
