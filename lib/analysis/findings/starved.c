#include "analysis/findings/starved.h"

#include "analysis/findings/finder.h"

#include <math.h>
#include <string.h>

/* Of the time that a process's threads wanted a CPU, and of its wall time. */
#define LEAST_SHARE_OF_WANTED 0.2
#define LEAST_SHARE_OF_WALL 0.1
#define LEAST_WAIT_S 0.1

static double wanted_seconds(const struct process *process) {
    return process->cpu.user_s + process->cpu.system_s + process->cpu.wait_s;
}

bool process_is_starved(const struct process *process) {
    return process->cpu.wait_s >= fmax(fmax(LEAST_SHARE_OF_WANTED * wanted_seconds(process),
                                            LEAST_SHARE_OF_WALL * process->wall_s),
                                       LEAST_WAIT_S);
}

/* The processes that are allowed the same CPUs as `one` on its host, and what they wanted. */
struct neighbours {
    size_t count;
    double threads; /* that wanted a CPU, on average over the run */
};

static struct neighbours neighbours_of(const struct profile *profile, const struct process *one) {
    struct neighbours found = {0};
    VECTOR_EACH (process, profile->processes) {
        if (strcmp(process->cpu.cpus, one->cpu.cpus) == 0 &&
            strcmp(process->identity.host, one->identity.host) == 0) {
            found.count++;
            found.threads += wanted_seconds(process) / profile->wall_s;
        }
    }
    return found;
}

static struct label cause_of(const struct profile *profile, const struct process *process) {
    const struct cpu_usage *cpu = &process->cpu;
    bool has_ranks = profile->rank_count > 1;
    struct neighbours neighbours = neighbours_of(profile, process);
    struct cell cpus =
        display_format("%d CPU%s (%.40s)", cpu->cpu_count, display_plural((uint64_t)cpu->cpu_count),
                       display_label(cpu->cpus, 40).text);
    struct label cause = {"The job had CPUs enough, so other processes or a CPU quota took them."};
    if (!cpu->cpu_count)
        *cause.text = '\0';
    else if (cpu->threads > cpu->cpu_count)
        snprintf(cause.text, sizeof cause.text,
                 "%.20s has %d busy threads and is allowed %s. Use fewer threads, or %s.",
                 has_ranks ? display_format("Rank %d", process->identity.rank).text : "It",
                 cpu->threads, cpus.text,
                 process->identity.ranks > 1 || cpu->cpu_count == 1
                     ? "bind it to more, as with mpirun --map-by slot:PE=N or srun -c N"
                     : "allow it more");
    else if (neighbours.count > 1 && neighbours.threads > 1.1 * cpu->cpu_count)
        snprintf(cause.text, sizeof cause.text,
                 "%zu %s on %.60s share %s. Run fewer there, or bind them apart.", neighbours.count,
                 has_ranks ? "ranks" : "processes", display_label(process->identity.host, 30).text,
                 cpus.text);
    return cause;
}

bool starved_find(struct profile *profile) {
    struct finding finding = {.kind = "cpu_starved"};
    const struct process *worst = NULL;
    double cpu_wait_s = 0;
    double wanted_s = 0;
    VECTOR_EACH (process, profile->processes) {
        if (!process_is_starved(process))
            continue;
        if (!VECTOR_APPEND(finding.ranks, process->identity.rank)) {
            VECTOR_FREE(finding.ranks);
            return false;
        }
        cpu_wait_s += process->cpu.wait_s;
        wanted_s += wanted_seconds(process);
        worst = worst && worst->cpu.wait_s >= process->cpu.wait_s ? worst : process;
    }
    if (!worst)
        return true;
    rank_list_sort(&finding.ranks);
    finding.gain_s = worst->wall_s * worst->cpu.wait_s / wanted_seconds(worst);
    struct label cause = cause_of(profile, worst);
    return finding_add(
        profile, finding, "%s had no CPU for %s of the time that %s ready to run.%s%s",
        profile->rank_count > 1 ? rank_list_capitalized(&finding.ranks).text : "The program",
        display_share(cpu_wait_s, wanted_s).text, finding.ranks.count > 1 ? "they were" : "it was",
        *cause.text ? " " : "", cause.text);
}
