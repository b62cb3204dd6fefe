#include "analysis/profile/cpu_profile.h"

#include "analysis/spool/cpu_spool.h"
#include "support/display.h"

#include <string.h>

const char *cpu_function_name(struct profile *profile, const char *symbol) {
    char *text = cpu_function_text(symbol);
    const char *name = text ? profile_text(profile, text) : NULL;
    free(text);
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
        .wait_s = (double)usage->queued_ns * 1e-9,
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
    bool is_clone = *cpu_clone_suffix(function->name);
    bool is_ambiguous = row->calls && !is_clone && row->value != value;
    if (!row->value || (!row->calls && !is_clone)) {
        row->value = value;
        row->calls = !is_clone;
    }
    return row_add_count(row, "ambiguous", is_ambiguous);
}

bool cpu_profile_from_spool(const struct spool_nodes *nodes) {
    struct profile *profile = nodes->profile;
    const struct spool *spool = nodes->spool;
    struct cpu_records records;
    bool sound = cpu_records_find(&records, spool);
    if (records.usage)
        set_usage(&profile->processes.items->cpu, records.usage);
    for (size_t at = 0; sound && records.usage && at < spool->records.count; at++) {
        const struct spool_cpu_samples *samples =
            record_if(spool->records.items[at], RECORD_CPU_SAMPLES, sizeof *samples);
        if (!samples || !samples->count || samples->epoch != spool->header.epoch)
            continue;
        double seconds = (double)samples->count * (double)records.usage->period_ns * 1e-9;
        uint32_t node = nodes_row(nodes, samples->node);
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
