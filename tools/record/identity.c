#include "record/identity.h"

#include "support/compiler.h"
#include "support/files.h"
#include "support/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Innermost first: mpirun inside a Slurm job also sees Slurm's variables, which describe the job.
 */
static const struct launcher {
    const char *rank, *ranks, *job, *step;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE",
     "OMPI_MCA_orte_precondition_transports"},
    {"PALS_RANKID", "PMI_SIZE", "PALS_APID", NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", NULL},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"},
};

static const char *variable(const char *name) {
    const char *value = name ? getenv(name) : NULL;
    return value ? value : "";
}

static int32_t whole_number(const char *name) {
    long number = strtol(variable(name), NULL, 10);
    return number > 0 && number <= INT32_MAX ? (int32_t)number : 0;
}

/* 0 if the process is gone, or dead and not yet waited for. */
static uint64_t birth_of(const char *process) {
    char path[64];
    char status[1024];
    snprintf(path, sizeof path, "/proc/%s/stat", process);
    file_read_start(path, status, sizeof status);
    /* Field 2, the command, may hold spaces and brackets. */
    const char *fields[23] = {[2] = strrchr(status, ')')};
    for (size_t i = 3; i < COUNT_OF(fields) && fields[i - 1]; i++)
        fields[i] = strchr(fields[i - 1] + 1, ' ');
    /* A main thread that has left by pthread_exit is a zombie too, but has company. */
    if (!fields[22] || (strchr("ZX", fields[3][1]) && strtol(fields[20], NULL, 10) <= 1))
        return 0;
    return strtoull(fields[22], NULL, 10);
}

static void find_pid_space(struct identity *identity) {
    char boot[37];
    char namespace[24] = "";
    file_read_start("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    if (readlink("/proc/self/ns/pid", namespace, sizeof namespace - 1) < 0)
    namespace[0] = '\0';
    snprintf(identity->pid_space, sizeof identity->pid_space, "%s %s", boot, namespace);
}

static void find_run(struct identity *identity) {
    identity->ranks = 1;
    snprintf(identity->run, sizeof identity->run, "%s-%d-%" PRIu64 "-%.8s", identity->host,
             identity->pid, identity->birth, identity->pid_space);
    for (const struct launcher *launcher = launchers; launcher < launchers + COUNT_OF(launchers);
         launcher++) {
        if (!*variable(launcher->rank) || !*variable(launcher->job))
            continue;
        identity->rank = whole_number(launcher->rank);
        identity->ranks = whole_number(launcher->ranks);
        snprintf(identity->run, sizeof identity->run, "%s.%s", variable(launcher->job),
                 variable(launcher->step));
        break;
    }
    if (option_text(OPTION_RUN))
        snprintf(identity->run, sizeof identity->run, "%s", option_text(OPTION_RUN));
}

void identity_find(struct identity *identity) {
    gethostname(identity->host, sizeof identity->host - 1);
    snprintf(identity->program, sizeof identity->program, "%s", program_invocation_short_name);
    find_pid_space(identity);
    identity->pid = getpid();
    identity->birth = birth_of("self");
    identity->forked = identity->run[0] != '\0';
    if (!identity->forked)
        find_run(identity);
}

enum liveness identity_liveness(const struct identity *identity) {
    struct identity here;
    find_pid_space(&here);
    if (!identity->birth || strcmp(here.pid_space, identity->pid_space) != 0)
        return LIVENESS_UNKNOWN;
    char pid[16];
    snprintf(pid, sizeof pid, "%d", identity->pid);
    return birth_of(pid) == identity->birth ? LIVENESS_ALIVE : LIVENESS_DEAD;
}
