#include "format/identity.h"

#include "format/ancestors.h"
#include "format/launcher.h"
#include "format/proc.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/options.h"
#include "support/origin.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    LAUNCH_SUFFIX_BYTES = sizeof "+0123456789abcdef",
    KEPT_OF_OUTER = sizeof((struct identity *)0)->run - LAUNCH_SUFFIX_BYTES,
};

static void find_pid_space(struct identity *identity) {
    char boot[37];
    char link[24] = "";
    file_read_start("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    if (readlink("/proc/self/ns/pid", link, sizeof link - 1) < 0)
        link[0] = '\0';
    snprintf(identity->pid_space, sizeof identity->pid_space, "%s %s", boot, link);
}

/* Each launch under one LAPSE_RUN is a run of its own. `lapse run` inside the launcher hands down
 * an id that names the launch already. */
static void put_under(struct identity *identity, const char *outer) {
    char launch[LAUNCH_SUFFIX_BYTES] = "";
    if (*identity->run && strcmp(identity->run, outer) != 0)
        snprintf(launch, sizeof launch, "+%016" PRIx64, hash_text(identity->run, 0));
    if (strstr(outer, launch))
        snprintf(identity->run, sizeof identity->run, "%s", outer);
    else
        snprintf(identity->run, sizeof identity->run, "%.*s%s", KEPT_OF_OUTER, outer, launch);
}

bool identity_run_is_within(const char *run, const char *outer) {
    size_t kept = strnlen(outer, KEPT_OF_OUTER);
    return strcmp(run, outer) == 0 || (strncmp(run, outer, kept) == 0 && run[kept] == '+');
}

/* After the moment at which the library was loaded, since containers repeat all else. A child that
 * was forked before any event agrees. */
static void name_run_by_origin(struct identity *identity) {
    snprintf(identity->run, sizeof identity->run, "%s-%d-%" PRIx64 "-%.8s", identity->host,
             origin()->pid, origin()->monotonic_ns, identity->pid_space);
}

static void find_run(struct identity *identity, const char *output_directory) {
    identity->ranks = 1;
    launcher_find(identity);
    if (option_text(OPTION_RUN)) {
        put_under(identity, option_text(OPTION_RUN));
        return;
    }
    /* A launch of one is often a shell or a script, and what that starts are runs of their own. */
    if (identity->ranks == 1) {
        *identity->run = '\0';
        if (output_directory && ancestors_give_run(identity, output_directory))
            return;
    }
    if (!*identity->run)
        name_run_by_origin(identity);
}

void identity_find(struct identity *identity, const char *output_directory) {
    gethostname(identity->host, sizeof identity->host - 1);
    snprintf(identity->program, sizeof identity->program, "%s", program_invocation_short_name);
    find_pid_space(identity);
    identity->pid = getpid();
    identity->birth = proc_status(0).birth;
    identity->forked = *identity->run || origin()->pid != identity->pid;
    if (!*identity->run)
        find_run(identity, output_directory);
}

enum liveness identity_liveness(const struct identity *identity) {
    struct identity here;
    find_pid_space(&here);
    if (!identity->birth || strcmp(here.pid_space, identity->pid_space) != 0)
        return LIVENESS_UNKNOWN;
    return identity->pid > 0 && proc_status(identity->pid).birth == identity->birth ? LIVENESS_ALIVE
                                                                                    : LIVENESS_DEAD;
}
