#include "format/launcher.h"

#include "format/proc.h"
#include "support/compiler.h"
#include "support/files.h"
#include "support/hash.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum launcher_kind {
    TORCHRUN,
    JSRUN,
    OPEN_MPI,
    HYDRA,
    FLUX,
    SLURM,
    PALS,
    ANY_PMIX,
    ANY_PMI,
    LAUNCHER_KINDS
};

/* Launchers nest, and the outer ones' variables are inherited. The nearest daemon among the
 * ancestors tells which is innermost; failing that, this order does. */
static const struct launcher {
    const char *name, *sign, *rank, *ranks;
    const char *daemons[6]; /* how their names start */
    const char *run[4];     /* together they tell one launch from every other */
} launchers[LAUNCHER_KINDS] = {
    /* clang-format off */
    /* Its agent is any Python, so it has no name to be found by. It starts no other launcher. */
    [TORCHRUN] = {"torchrun", "TORCHELASTIC_RUN_ID", "RANK", "WORLD_SIZE", {NULL}, {NULL}},
    /* It sets Open MPI's variables too, but its namespace is only a step's number in the job. */
    [JSRUN] = {"jsrun", "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE",
               {"jsmd"}, {"PMIX_NAMESPACE", "LSB_JOBID"}},
    /* Version 4's namespace has only 16 bits that vary, but its key is random. */
    [OPEN_MPI] = {"ompi", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                  {"orte", "prte", "mpirun", "mpiexec", "oshrun"},
                  {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    /* Only Intel's has an id. Others set PMI_RANK too, but not this sign. */
    [HYDRA] = {"hydra", "MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE",
               {"hydra_pmi_proxy", "pmi_proxy"}, {"I_MPI_HYDRA_UUID"}},
    /* Each instance numbers its jobs anew. */
    [FLUX] = {"flux", "FLUX_JOB_ID", "FLUX_TASK_RANK", "FLUX_JOB_SIZE",
              {"flux-shell"}, {"FLUX_JOB_ID", "SLURM_JOB_ID", "SLURM_STEP_ID", "FLUX_JOB_ID_PATH"}},
    /* A batch script has SLURM_PROCID and SLURM_NTASKS too, but is no step. */
    [SLURM] = {"slurm", "SLURM_STEP_ID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS",
               {"slurmstepd"}, {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
    /* On Crays, Slurm and Flux set these as well. */
    [PALS] = {"pals", "PALS_APID", "PALS_RANKID", "PMI_SIZE", {"palsd"}, {"PALS_APID"}},
    /* Only a call to PMIx would tell the rank count. */
    [ANY_PMIX] = {"pmix", "PMIX_NAMESPACE", "PMIX_RANK", NULL,
                  {"prte"}, {"PMIX_NAMESPACE", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"}},
    /* Its run has to come from `lapse run`. */
    [ANY_PMI] = {"", "PMI_RANK", "PMI_RANK", "PMI_SIZE", {NULL}, {NULL}},
    /* clang-format on */
};

static const char *variable(const char *name) {
    const char *value = name ? getenv(name) : NULL;
    return value ? value : "";
}

/* Negative for anything else. */
static int32_t whole_number(const char *name) {
    const char *text = variable(name);
    char *end = NULL;
    long long number = strtoll(text, &end, 10);
    return end > text && !*end && number >= 0 && number <= INT32_MAX ? (int32_t)number : -1;
}

static int32_t rank_under(enum launcher_kind kind) {
    int32_t rank = whole_number(launchers[kind].rank);
    return rank < 0 && kind == HYDRA ? whole_number("PMI_ID") : rank; /* mpiexec -pmi-port */
}

/* The shell of `salloc` has a step id near 2^32. That of `srun --pty` has an ordinary one, but what
 * it starts shares its terminal, which the tasks of a further srun do not. */
static bool is_in_slurm_shell(void) {
    if (whole_number("SLURM_STEP_ID") < 0)
        return true;
    if (!*variable("SLURM_PTY_PORT") || whole_number("SLURM_TASK_PID") == getpid())
        return false;
    int terminal = file_open("/dev/tty", O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

/* Of the launchers in the set `kinds`. Returns LAUNCHER_KINDS if none is in sight. */
static enum launcher_kind nearest_daemon(unsigned kinds, struct proc_status *daemon) {
    *daemon = (struct proc_status){.parent = getppid()};
    for (int depth = 0; depth < MOST_ANCESTORS && daemon->parent > 0; depth++) {
        *daemon = proc_status(daemon->parent);
        for (enum launcher_kind kind = 0; kind < LAUNCHER_KINDS; kind++)
            for (const char *const *name = launchers[kind].daemons; kinds >> kind & 1 && *name;
                 name++)
                if (strncmp(daemon->name, *name, strlen(*name)) == 0)
                    return kind;
    }
    return LAUNCHER_KINDS;
}

/* Open MPI 4 gives a namespace to a program that starts without a launcher. A batch script inherits
 * that of the Slurm step which submitted it. */
static bool is_namespace_of_no_launch(void) {
    return strcmp(variable("OMPI_MCA_ess"), "singleton") == 0 ||
           strncmp(variable("PMIX_NAMESPACE"), "slurm.", strlen("slurm.")) == 0;
}

static bool has_left_signs(enum launcher_kind kind) {
    return *variable(launchers[kind].sign) && rank_under(kind) >= 0 &&
           !(kind == ANY_PMIX && is_namespace_of_no_launch());
}

static enum launcher_kind innermost_launcher(void) {
    if (has_left_signs(TORCHRUN))
        return TORCHRUN;
    unsigned kinds = 0;
    for (enum launcher_kind kind = 0; kind < LAUNCHER_KINDS; kind++)
        kinds |= (unsigned)has_left_signs(kind) << kind;
    if (!kinds)
        return LAUNCHER_KINDS;
    struct proc_status daemon;
    enum launcher_kind kind = kinds & (kinds - 1) ? nearest_daemon(kinds, &daemon) : LAUNCHER_KINDS;
    return kind < LAUNCHER_KINDS ? kind : (enum launcher_kind)__builtin_ctz(kinds);
}

static void append(struct identity *identity, const char *part) {
    size_t length = strlen(identity->run), room = sizeof identity->run - length;
    if (*part)
        snprintf(identity->run + length, room, "%s%.*s", length ? "-" : "", (int)room, part);
}

static void append_batch_job(struct identity *identity) {
    static const char *const jobs[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        append(identity, variable(jobs[i]));
}

/* MPICH gives a launch no id. On one host its proxy will do. Across hosts, all proxies are told the
 * address at which mpiexec listens. */
static void name_run_by_proxy(struct identity *identity) {
    struct proc_status proxy;
    if (nearest_daemon(1U << HYDRA, &proxy) != HYDRA)
        return;
    char text[2048];
    if (whole_number("MPI_LOCALNRANKS") == identity->ranks) {
        snprintf(text, sizeof text, "hydra-%d-%" PRIu64 "-%.8s", proxy.pid, proxy.birth,
                 identity->pid_space);
        append(identity, text);
        return;
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/cmdline", proxy.pid);
    long size = file_read_start(path, text, sizeof text);
    for (const char *word = text, *last = ""; word < text + size;
         last = word, word += strlen(word) + 1) {
        append(identity, strcmp(last, "--control-port") == 0 ? "hydra" : "");
        if (strcmp(last, "--control-port") == 0 || (*identity->run && strcmp(last, "--pgid") == 0))
            append(identity, word);
    }
    /* Ports are used again, sooner or later. */
    if (*identity->run)
        append_batch_job(identity);
}

/* torchrun's own id is "none" by default. On one host its log folder will do, which has a random
 * name. Across hosts, workers share only the address at which they meet. */
static void name_torch_run(struct identity *identity) {
    static const char *const shared[] = {"TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT",
                                         "MASTER_ADDR", "MASTER_PORT"};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        hash = hash_text(variable(shared[i]), hash);
    const char *log = variable("TORCHELASTIC_ERROR_FILE");
    const char *log_end = strstr(log, "/attempt_");
    int32_t hosts = whole_number("GROUP_WORLD_SIZE");
    if (hosts == 1 && log_end)
        hash = hash_bytes(log, (size_t)(log_end - log), hash);
    else if (hosts == whole_number("SLURM_STEP_NUM_TASKS")) /* one srun started every agent */
        hash = hash_text(variable("SLURM_STEP_ID"), hash);
    snprintf(identity->run, sizeof identity->run, "torchrun-%016" PRIx64, hash);
    append_batch_job(identity);
}

void launcher_find(struct identity *identity) {
    enum launcher_kind kind = innermost_launcher();
    if (kind == LAUNCHER_KINDS || (kind == SLURM && is_in_slurm_shell()))
        return;
    const struct launcher *launcher = &launchers[kind];
    int32_t ranks = whole_number(launcher->ranks);
    identity->rank = ranks == 1 ? 0 : rank_under(kind);
    identity->ranks = ranks > identity->rank ? ranks : 0;
    if (*variable(launcher->run[0]) || (kind == OPEN_MPI && *variable(launcher->run[1]))) {
        append(identity, launcher->name);
        for (size_t i = 0; i < COUNT_OF(launcher->run); i++)
            append(identity, variable(launcher->run[i]));
    } else if (kind == HYDRA) {
        name_run_by_proxy(identity);
    } else if (kind == TORCHRUN) {
        name_torch_run(identity);
    }
}
