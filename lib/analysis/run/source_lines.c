#include "analysis/run/source_lines.h"

#include "analysis/profile/cpu_profile.h"
#include "support/compiler.h"
#include "support/elf_file.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/stat.h>

/* A lookup reads all the debug information of a source file, so only a hot function gets one. */
#define LEAST_SHARE 0.01
#define LEAST_SAMPLES 3
#define MOST_PLACES_OF_SNAPSHOTS 32

/* Dwarf_Die */
struct die {
    void *address, *unit, *abbreviation;
    long padding;
};

/* What is used of libdw's interface, as X(name, result, parameters). */
#define LIBDW_CALLS(X)                                                                             \
    X(begin, void *, (int fd, int command))                                                        \
    X(end, int, (void *dwarf))                                                                     \
    X(nextcu, int,                                                                                 \
      (void *dwarf, uint64_t offset, uint64_t *next, size_t *header_size, uint64_t *, uint8_t *,   \
       uint8_t *))                                                                                 \
    X(offdie, struct die *, (void *dwarf, uint64_t offset, struct die *die))                       \
    X(haspc, int, (struct die * die, uint64_t address))                                            \
    X(getfuncs, ptrdiff_t,                                                                         \
      (struct die * unit, int (*see)(struct die *, void *), void *, ptrdiff_t))                    \
    X(decl_file, const char *, (struct die * die))                                                 \
    X(decl_line, int, (struct die * die, int *line))                                               \
    X(getsrc_die, void *, (struct die * unit, uint64_t address))                                   \
    X(linesrc, const char *, (void *line, uint64_t *time, uint64_t *length))                       \
    X(lineno, int, (void *line, int *number))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define LIBDW_MEMBER(name, result, parameters) result(*name) parameters;
static struct { LIBDW_CALLS(LIBDW_MEMBER) } dw;

static bool load_libdw(void) {
    static void *library;
    if (!library && !(library = dlopen("libdw.so.1", RTLD_LAZY)))
        return false;
    bool is_whole = true;
#define LIBDW_LOAD(name, ...) is_whole &= !!(*(void **)&dw.name = dlsym(library, "dwarf_" #name));
    LIBDW_CALLS(LIBDW_LOAD)
    return is_whole;
}

struct search {
    uint64_t address;
    const char *file;
    int line;
};

static int see_function(struct die *function, void *argument) {
    struct search *search = argument;
    if (dw.haspc(function, search->address) <= 0)
        return 0;
    if (dw.decl_line(function, &search->line) == 0)
        search->file = dw.decl_file(function);
    return 1;
}

/* Not dwarf_addrdie, which needs an index that clang leaves out. */
static bool find_unit(void *dwarf, uint64_t address, struct die *unit) {
    uint64_t next = 0;
    size_t header_size = 0;
    for (uint64_t at = 0; dw.nextcu(dwarf, at, &next, &header_size, NULL, NULL, NULL) == 0;
         at = next)
        if (dw.offdie(dwarf, at + header_size, unit) && dw.haspc(unit, address) > 0)
            return true;
    return false;
}

static char *line_in(const struct elf_file *file, uint64_t address, bool is_function) {
    void *dwarf = dw.begin(file->fd, 0);
    struct search search = {.address = address};
    struct die unit;
    if (dwarf && find_unit(dwarf, address, &unit)) {
        if (is_function)
            dw.getfuncs(&unit, see_function, &search, 0);
        void *row = search.file ? NULL : dw.getsrc_die(&unit, address);
        if (row && dw.lineno(row, &search.line) == 0)
            search.file = dw.linesrc(row, NULL, NULL);
    }
    char *text = NULL;
    if (search.file && search.line > 0 && asprintf(&text, "%s:%d", search.file, search.line) < 0)
        text = NULL;
    dw.end(dwarf);
    return text;
}

static bool is_build(const struct elf_file *file, const char *build_id, int64_t start_unix_ns) {
    char found[BUILD_ID_SIZE];
    elf_file_build_id(file, found);
    struct stat status;
    if (strcmp(build_id, "-") != 0)
        return strcmp(build_id, found) == 0;
    return fstat(file->fd, &status) == 0 &&
           (double)status.st_ctim.tv_sec * 1e9 + (double)status.st_ctim.tv_nsec <
               (double)start_unix_ns;
}

/* Of the function that starts at a place, or else of that instruction. The caller frees it. */
static char *line_at(const char *place, bool is_function, int64_t start_unix_ns) {
    char build_id[BUILD_ID_SIZE];
    size_t length = strspn(place, "0123456789abcdef-");
    char *path = NULL;
    uint64_t address = strtoull(place + length, &path, 16);
    if (length >= sizeof build_id || *path++ != ' ' || !load_libdw())
        return NULL;
    snprintf(build_id, sizeof build_id, "%.*s", (int)length, place);
    char *text = NULL;
    for (int is_debug = 0; !text && is_debug < 2; is_debug++) {
        struct elf_file file;
        if (!(is_debug ? elf_file_open_debug(&file, build_id) : elf_file_open(&file, path)))
            continue;
        if (is_build(&file, build_id, start_unix_ns))
            text = line_in(&file, address, is_function);
        elf_file_close(&file);
    }
    return text;
}

static const char *source_of(struct profile *profile, const char *place, bool is_function) {
    char *line = line_at(place, is_function, profile->processes.items->start_unix_ns);
    const char *source = line ? profile_text(profile, line) : NULL;
    free(line);
    return source;
}

static void add_to_functions(struct profile *profile) {
    struct rows sums = {0};
    double all = 0;
    cpu_sum_functions(profile, &sums);
    VECTOR_EACH (sum, sums.list)
        all += sum->total;
    VECTOR_EACH (sum, sums.list) {
        const struct row *symbol =
            rows_find(&profile->tables[PROFILE_SYMBOLS], sum->name, 0, NO_ROW);
        if (!sum->value && sum->total >= LEAST_SHARE * all && sum->calls >= LEAST_SAMPLES &&
            symbol && symbol->value && !row_count(symbol, "ambiguous"))
            sum->value = source_of(profile, symbol->value, true);
    }
    VECTOR_EACH (function, profile->tables[PROFILE_FUNCTIONS].list) {
        const struct row *sum = rows_find(&sums, function->name, 0, NO_ROW);
        function->value = sum ? sum->value : function->value;
    }
    rows_free(&sums);
}

/* `known` has a row for each place that was looked up. */
static void add_to_code(struct profile *profile, struct rows *known, struct snapshot_code *code,
                        bool is_function) {
    const char *place = code->place ? profile_text(profile, code->place) : NULL;
    struct row *row = (struct row *)rows_find(known, place, 0, NO_ROW);
    if (place && !row && known->list.count < MOST_PLACES_OF_SNAPSHOTS &&
        (row = rows_get(known, place, 0, NO_ROW)))
        row->value = source_of(profile, place, is_function);
    code->source = row ? row->value : NULL;
}

void source_lines_add(struct profile *profile) {
    add_to_functions(profile);
    struct rows known = {0};
    VECTOR_EACH (snapshot, profile->snapshots) {
        add_to_code(profile, &known, &(*snapshot)->busy, true);
        add_to_code(profile, &known, &(*snapshot)->caller, false);
    }
    rows_free(&known);
}
