#include "record/identity.h"

#include "record/launcher.h"
#include "record/proc.h"
#include "support/files.h"
#include "support/options.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static void find_pid_space(struct identity *identity) {
    char boot[37];
    char link[24] = "";
    file_read_start("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    if (readlink("/proc/self/ns/pid", link, sizeof link - 1) < 0)
        link[0] = '\0';
    snprintf(identity->pid_space, sizeof identity->pid_space, "%s %s", boot, link);
}

static void find_run(struct identity *identity) {
    identity->ranks = 1;
    launcher_find(identity);
    if (option_text(OPTION_RUN))
        snprintf(identity->run, sizeof identity->run, "%s", option_text(OPTION_RUN));
    else if (!*identity->run)
        snprintf(identity->run, sizeof identity->run, "%s-%d-%" PRIu64 "-%.8s", identity->host,
                 identity->pid, identity->birth, identity->pid_space);
}

void identity_find(struct identity *identity, const char *output_directory) {
    (void)output_directory;
    gethostname(identity->host, sizeof identity->host - 1);
    snprintf(identity->program, sizeof identity->program, "%s", program_invocation_short_name);
    find_pid_space(identity);
    identity->pid = getpid();
    identity->birth = proc_status(0).birth;
    identity->forked = identity->run[0] != '\0';
    if (!identity->forked)
        find_run(identity);
}

enum liveness identity_liveness(const struct identity *identity) {
    struct identity here;
    find_pid_space(&here);
    if (!identity->birth || strcmp(here.pid_space, identity->pid_space) != 0)
        return LIVENESS_UNKNOWN;
    return identity->pid > 0 && proc_status(identity->pid).birth == identity->birth ? LIVENESS_ALIVE
                                                                                    : LIVENESS_DEAD;
}
