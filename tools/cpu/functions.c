#include "cpu/functions.h"

#include "cpu/symbols.h"
#include "format/cpu_records.h"
#include "recording/tool.h"
#include "support/elf_file.h"
#include "support/hash.h"
#include "support/kernel.h"
#include "support/map.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* An executable or a library, as one build of it. */
struct module {
    uint32_t id;
    enum code_kind kind;
    uint32_t unnamed_function;
    /* The file that has the symbols. It stays open, so that a rebuild takes none away. */
    struct elf_file file;
    const Elf64_Shdr *table;
    struct symbols symbols;
    uint64_t version; /* of `file` */
    char *path;
    char build_id[BUILD_ID_SIZE];
    bool has_debug_file;
    long opener; /* the thread that has `file` open, or 0 */
    VECTOR(Elf64_Phdr) segments;
};

static struct {
    struct map modules; /* by a hash of the path and the file's version */
    uint32_t function_count;
    long keeper; /* the calling thread, if it may keep files open */
} known;

static const char deleted[] = " (deleted)";

/* A runtime's time is mostly spinning. None of it, or of Lapse's, is the program's own work. */
static enum code_kind kind_of_library(const char *name) {
    static const struct {
        const char *stem;
        enum code_kind kind;
    } runtimes[] = {
        {"libgomp", CODE_OPENMP},   {"libomp", CODE_OPENMP},      {"libiomp5", CODE_OPENMP},
        {"libnvomp", CODE_OPENMP},  {"libcraymp", CODE_OPENMP},   {"libmpi", CODE_MPI},
        {"libmpich", CODE_MPI},     {"libopen-pal", CODE_MPI},    {"mca", CODE_MPI},
        {"liblapse", CODE_LAPSE},   {"cpu_tool", CODE_LAPSE},     {"mpi_tool", CODE_LAPSE},
        {"multi_tool", CODE_LAPSE}, {"nvtx_in_tool", CODE_LAPSE}, {"timer_tool", CODE_LAPSE},
        {"trace_tool", CODE_LAPSE},
    };
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        size_t length = strlen(runtimes[i].stem);
        if (strncmp(name, runtimes[i].stem, length) == 0 && strspn(name + length, "._-") &&
            strstr(name, ".so"))
            return runtimes[i].kind;
    }
    return CODE_PROGRAM;
}

static uint64_t version_of(const struct stat *status) {
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size, status->st_mtim.tv_sec,
                             status->st_mtim.tv_nsec};
    return hash_bytes(facts, sizeof facts, 0);
}

static uint64_t version_of_open(const struct elf_file *file) {
    struct stat status;
    return fstat(file->fd, &status) == 0 ? version_of(&status) : 0;
}

/* A path that leads to the very file that was mapped, or NULL. */
static const char *find_file(const struct mapping *mapping, struct stat *status) {
    static const char executable[] = "/proc/thread-self/exe";
    if (!mapping->inode)
        return NULL;
    /* An overlay file system may show two inode numbers for one file. */
    if (stat(mapping->path, status) == 0 &&
        (status->st_ino == mapping->inode || mapping_is_current(mapping)))
        return mapping->path;
    return stat(executable, status) == 0 && status->st_ino == mapping->inode ? executable : NULL;
}

static void read_symbols(struct module *module, const char *path) {
    struct elf_file *file = &module->file;
    if (!elf_file_open(file, path))
        return;
    elf_file_build_id(file, module->build_id);
    for (size_t i = 0; i < file->segment_count; i++)
        if (file->segments[i].p_type == PT_LOAD)
            (void)VECTOR_APPEND(module->segments, file->segments[i]);
    struct elf_file debug;
    if (!elf_file_symbols(file, SHT_SYMTAB) && elf_file_open_debug(&debug, module->build_id)) {
        elf_file_close(file);
        *file = debug;
        module->has_debug_file = true;
    }
    module->version = version_of_open(file);
    module->table = elf_file_symbols(file, SHT_SYMTAB);
    if (module->table || (module->table = elf_file_symbols(file, SHT_DYNSYM)))
        symbols_read(&module->symbols, file, module->table);
    module->opener = known.keeper;
    if (!module->opener)
        close(file->fd);
}

/* Adds a record that ends in one or two texts. */
static bool add_with_texts(uint32_t type, const void *head, size_t head_size, const char *first,
                           const char *second) {
    size_t first_size = strlen(first) + 1;
    size_t size = head_size + first_size + (second ? strlen(second) + 1 : 0);
    char *body = malloc(size);
    if (!body)
        return false;
    char *rest = mempcpy(mempcpy(body, head, head_size), first, first_size);
    if (second)
        memcpy(rest, second, strlen(second) + 1);
    bool is_added = recorder->add_record(type, body, size, false);
    free(body);
    return is_added;
}

static struct module *module_of(const struct mapping *mapping) {
    struct stat status;
    const char *file = find_file(mapping, &status);
    const char *path = mapping->inode || *mapping->path == '[' ? mapping->path : "[generated code]";
    uint64_t key = hash_text(path, file ? version_of(&status) : 0);
    struct module *module = (struct module *)(uintptr_t)map_get(&known.modules, key);
    if (module || !(module = calloc(1, sizeof *module)))
        return module;
    const char *mark = strstr(path, deleted);
    module->path = strndup(path, mark ? (size_t)(mark - path) : strlen(path));
    if (!module->path || !map_put(&known.modules, key, (uintptr_t)module)) {
        free(module->path);
        free(module);
        return NULL;
    }
    module->id = (uint32_t)known.modules.count;
    module->kind = kind_of_library(basename(path));
    if (file && module->kind == CODE_PROGRAM)
        read_symbols(module, file);
    add_with_texts(RECORD_CPU_MODULE, &(struct spool_text){.id = module->id},
                   sizeof(struct spool_text), module->build_id, module->path);
    return module;
}

static uint32_t add_function(const struct module *module, uint64_t address, const char *name) {
    struct spool_cpu_function head = {
        .id = known.function_count + 1, .module = module->id, .address = address};
    return add_with_texts(RECORD_CPU_FUNCTION, &head, sizeof head, name, NULL)
               ? ++known.function_count
               : 0;
}

static uint32_t unnamed_function(struct module *module) {
    char name[NAME_MAX + sizeof "[]"];
    if (!module->unnamed_function) {
        snprintf(name, sizeof name, *module->path == '[' ? "%s" : "[%s]",
                 module->kind == CODE_LAPSE ? "Lapse" : basename(module->path));
        module->unnamed_function = add_function(module, 0, name);
    }
    return module->unnamed_function;
}

/* NULL if the file has changed since its symbols were read. */
static char *name_of(struct module *module, const struct symbol *symbol) {
    struct elf_file again;
    struct elf_file *file = &module->file;
    if (!module->opener || module->opener != known.keeper) {
        file = &again;
        if (!(module->has_debug_file ? elf_file_open_debug(file, module->build_id)
                                     : elf_file_open(file, module->path)))
            return NULL;
    }
    char *name = version_of_open(file) == module->version
                     ? elf_file_symbol_name(file, module->table, symbol->name)
                     : NULL;
    if (file == &again)
        elf_file_close(file);
    return name;
}

struct code_place functions_find(struct mapping *mapping, uint64_t address) {
    struct mapping unknown = {.path = "[unknown]"};
    mapping = mapping ? mapping : &unknown;
    if (!mapping->module && !(mapping->module = module_of(mapping)))
        return (struct code_place){0};
    struct module *module = mapping->module;
    struct code_place place = {.kind = module->kind};
    if (place.kind == CODE_MPI || place.kind == CODE_OPENMP)
        return place;
    uint64_t offset = address - mapping->start + mapping->offset;
    VECTOR_EACH (segment, module->segments)
        if (offset - segment->p_offset < segment->p_filesz)
            place.address = offset - segment->p_offset + segment->p_vaddr;
    struct symbol *symbol = symbols_find(&module->symbols, place.address);
    if (symbol && !symbol->function) {
        char *name = name_of(module, symbol);
        symbol->function = name && *name ? add_function(module, symbol->address, name) : 0;
        free(name);
    }
    place.function = symbol && symbol->function ? symbol->function : unnamed_function(module);
    return place;
}

void functions_use_thread(bool is_lapses) {
    known.keeper = is_lapses ? own_tid() : 0;
}

void functions_forget(void) {
    memset(&known, 0, sizeof known);
}
