#include "analysis/profile/cpu_profile.h"

#include "support/compiler.h"
#include "support/demangle.h"
#include "support/display.h"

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
        if (record->type == RECORD_CPU_USAGE && holds(record, sizeof *records->usage, 0))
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

/* Where the name of a compiler's clone or part of a function leaves that function's; else its end.
 */
static const char *clone_suffix(const char *symbol) {
    static const char *const suffixes[] = {".cold",  ".constprop.", ".isra.",
                                           ".llvm.", ".lto_priv.",  ".part."};
    for (const char *dot = symbol; *symbol != '[' && (dot = strchr(dot, '.')); dot++)
        for (size_t i = 0; i < COUNT_OF(suffixes); i++)
            if (strncmp(dot, suffixes[i], strlen(suffixes[i])) == 0)
                return dot;
    return symbol + strlen(symbol);
}

const char *cpu_function_name(struct profile *profile, const char *symbol) {
    char *base = strndup(symbol, (size_t)(clone_suffix(symbol) - symbol));
    char *plain = base && strncmp(base, "_Z", 2) == 0 ? demangle_kernel_name(base) : NULL;
    const char *name = base ? profile_text(profile, plain ? plain : base) : NULL;
    free(plain);
    free(base);
    return name;
}

static bool has_cpu(const struct spool_cpu_usage *usage, unsigned cpu) {
    return cpu < 64 * CPU_MASK_WORDS && usage->cpus[cpu / 64] >> cpu % 64 & 1;
}

/* As taskset takes them, such as "0-3,8" or "0-62:2". */
static void list_cpus(struct cpu_usage *to, const struct spool_cpu_usage *usage) {
    unsigned cpus[64 * CPU_MASK_WORDS];
    unsigned count = 0;
    for (unsigned cpu = 0; cpu < 64 * CPU_MASK_WORDS; cpu++)
        if (has_cpu(usage, cpu))
            cpus[count++] = cpu;
    to->cpu_count = (int32_t)count;
    size_t used = 0;
    for (unsigned first = 0, last = 0; first < count; first = ++last) {
        unsigned step = first + 1 < count ? cpus[first + 1] - cpus[first] : 1;
        while (last + 1 < count && cpus[last + 1] - cpus[last] == step)
            last++;
        last = step > 1 && last < first + 2 ? first : last;
        struct cell part = last == first ? display_format("%u", cpus[first])
                           : step == 1   ? display_format("%u-%u", cpus[first], cpus[last])
                                       : display_format("%u-%u:%u", cpus[first], cpus[last], step);
        bool fits = used + strlen(part.text) + sizeof ",,..." <= sizeof to->cpus;
        used = (size_t)(stpcpy(stpcpy(to->cpus + used, used ? "," : ""), fits ? part.text : "...") -
                        to->cpus);
        if (!fits)
            return;
    }
}

static void set_usage(struct cpu_usage *to, const struct spool_cpu_usage *usage) {
    double period_s = (double)usage->period_ns * 1e-9;
    *to = (struct cpu_usage){
        .user_s = (double)usage->user_ns * 1e-9,
        .system_s = (double)usage->system_ns * 1e-9,
        .queued_s = (double)usage->queued_ns * 1e-9,
        .mpi_s = (double)usage->mpi_samples * period_s,
        .openmp_s = (double)usage->openmp_samples * period_s,
        .involuntary_switches = usage->involuntary_switches,
        .lost_samples = usage->lost_samples,
        .threads = (int32_t)(usage->threads & INT32_MAX),
        .unsampled_threads = (int32_t)(usage->unsampled_threads & INT32_MAX),
        .refusal = (int32_t)(usage->refusal & INT32_MAX),
    };
    list_cpus(to, usage);
}

/* Functions of one name share a row, which then has no one place. */
static bool add_symbol(struct profile *profile, const struct cpu_records *records,
                       const struct spool_cpu_function *function, const char *name) {
    char *place = cpu_records_place(records, function, function->address);
    if (!place)
        return true;
    const char *value = profile_text(profile, place);
    free(place);
    struct row *row = value ? rows_get(&profile->tables[PROFILE_SYMBOLS], name, 0, NO_ROW) : NULL;
    if (!row)
        return false;
    /* `calls` says that the place is the function's own, and not a clone's. */
    bool is_clone = *clone_suffix(function->name);
    bool is_ambiguous = row->calls && !is_clone && row->value != value;
    if (!row->value || (!row->calls && !is_clone)) {
        row->value = value;
        row->calls = !is_clone;
    }
    return row_add_count(row, "ambiguous", is_ambiguous);
}

bool cpu_profile_from_spool(struct profile *profile, const struct spool *spool,
                            uint32_t (*row_of_node)(const void *context, uint32_t id),
                            const void *context) {
    struct cpu_records records;
    bool sound = cpu_records_find(&records, spool);
    if (records.usage)
        set_usage(&profile->processes.items->cpu, records.usage);
    for (size_t at = 0; sound && records.usage && at < spool->records.count; at++) {
        const struct spool_cpu_samples *samples = (const void *)spool->records.items[at];
        if (samples->record.type != RECORD_CPU_SAMPLES ||
            !holds(&samples->record, sizeof *samples, 0) || !samples->count ||
            samples->epoch != spool->header.epoch)
            continue;
        double seconds = (double)samples->count * (double)records.usage->period_ns * 1e-9;
        uint32_t node = row_of_node(context, samples->node);
        if (node != NO_ROW && profile->tables[PROFILE_NODES].list.items[node].kind == KIND_MPI) {
            profile->processes.items->cpu.mpi_s += seconds;
            continue;
        }
        const struct spool_cpu_function *function =
            cpu_records_function(&records, samples->function);
        const char *name = cpu_function_name(profile, function ? function->name : "[unknown]");
        struct row *row = rows_get(&profile->tables[PROFILE_FUNCTIONS], name, 0, node);
        if (row) {
            row->calls += samples->count;
            row->total += seconds;
        }
        sound = row && (!function || add_symbol(profile, &records, function, name));
    }
    cpu_records_free(&records);
    return sound;
}

bool cpu_sum_functions(const struct profile *profile, struct rows *sums) {
    VECTOR_EACH (function, profile->tables[PROFILE_FUNCTIONS].list) {
        struct row *sum = rows_get(sums, function->name, 0, NO_ROW);
        if (!sum)
            return false;
        row_add_figures(sum, function);
        sum->value = function->value;
    }
    return true;
}
