#include "analysis/spool/cpu_spool.h"

#include "support/compiler.h"
#include "support/demangle.h"
#include "support/fold.h"
#include "support/utf8.h"

#include <inttypes.h>
#include <string.h>

/* Whether a record has a whole struct of this size, and then this many texts. */
static bool holds(const struct spool_record *record, size_t size, unsigned texts) {
    const char *at = (const char *)record + size;
    const char *end = (const char *)record + record->size;
    for (; texts && at < end && (at = memchr(at, '\0', (size_t)(end - at))); at++)
        texts--;
    return record->size >= size && !texts;
}

bool cpu_records_find(struct cpu_records *records, const struct spool *spool) {
    *records = (struct cpu_records){0};
    bool sound = true;
    VECTOR_EACH (listed, spool->records) {
        const struct spool_record *record = *listed;
        if (record_if(record, RECORD_CPU_USAGE, sizeof *records->usage))
            records->usage = (const struct spool_cpu_usage *)record;
        else if (record->type == RECORD_CPU_MODULE && holds(record, sizeof(struct spool_text), 2))
            sound &= map_put(&records->modules, ((const struct spool_text *)record)->id,
                             (uintptr_t)record);
        else if (record->type == RECORD_CPU_FUNCTION &&
                 holds(record, sizeof(struct spool_cpu_function), 1))
            sound &= map_put(&records->functions, ((const struct spool_cpu_function *)record)->id,
                             (uintptr_t)record);
    }
    return sound;
}

void cpu_records_free(struct cpu_records *records) {
    map_free(&records->functions);
    map_free(&records->modules);
}

const struct spool_cpu_function *cpu_records_function(const struct cpu_records *records,
                                                      uint64_t id) {
    return (const void *)(uintptr_t)map_get(&records->functions, id);
}

char *cpu_records_place(const struct cpu_records *records,
                        const struct spool_cpu_function *function, uint64_t address) {
    const struct spool_text *module =
        (const void *)(uintptr_t)map_get(&records->modules, function->module);
    char *place = NULL;
    return module && address &&
                   asprintf(&place, "%s 0x%" PRIx64 " %s", *module->text ? module->text : "-",
                            address, module->text + strlen(module->text) + 1) >= 0
               ? place
               : NULL;
}

const char *cpu_clone_suffix(const char *symbol) {
    static const char *const suffixes[] = {".cold",  ".constprop.", ".isra.",
                                           ".llvm.", ".lto_priv.",  ".part."};
    for (const char *dot = symbol; *symbol != '[' && (dot = strchr(dot, '.')); dot++)
        for (size_t i = 0; i < COUNT_OF(suffixes); i++)
            if (strncmp(dot, suffixes[i], strlen(suffixes[i])) == 0)
                return dot;
    return symbol + strlen(symbol);
}

/* "module::procedure" for gfortran's "__module_MOD_procedure", or else NULL. */
static char *fortran_name(const char *symbol) {
    const char *mark = strncmp(symbol, "__", 2) == 0 ? strstr(symbol + 2, "_MOD_") : NULL;
    char *name = NULL;
    return mark && asprintf(&name, "%.*s::%s", (int)(mark - symbol - 2), symbol + 2,
                            mark + strlen("_MOD_")) >= 0
               ? name
               : NULL;
}

char *cpu_function_text(const char *symbol) {
    char *base = strndup(symbol, (size_t)(cpu_clone_suffix(symbol) - symbol));
    if (!base)
        return NULL;
    char *plain = strncmp(base, "_Z", 2) == 0 ? demangle_kernel_name(base) : fortran_name(base);
    char *text = text_valid_utf8(plain ? fold_return_type(plain) : base);
    free(plain);
    free(base);
    return text;
}
