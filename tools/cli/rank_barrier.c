#include "cli/rank_barrier.h"

#include "format/launcher.h"
#include "support/clock.h"
#include "support/display.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/message.h"
#include "support/options.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

/* Open MPI follows its SIGTERM with a SIGKILL a second later. */
static const double HURRIED_S = 0.4;
/* A short wait for when the number of ranks is unknown, as it then always runs out. */
static const double UNCOUNTED_S = 2;

struct entry {
    char path[PATH_MAX + sizeof(struct cell)];
};

static struct entry entry(const struct rank_barrier *barrier, const char *name) {
    struct entry entry;
    snprintf(entry.path, sizeof entry.path, "%s/%s", barrier->folder, name);
    return entry;
}

static bool has(const struct rank_barrier *barrier, const char *name) {
    return access(entry(barrier, name).path, F_OK) == 0;
}

/* True if this process created the file. */
static bool create(const struct rank_barrier *barrier, const char *name) {
    int fd = file_open(entry(barrier, name).path, O_WRONLY | O_CREAT | O_EXCL);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

static double now_s(void) {
    return (double)clock_nanoseconds(CLOCK_MONOTONIC) * 1e-9;
}

/* Sleeps, and backs off as the wait goes on. False once `limit_s` have passed. */
static bool wait_on(double since_s, double limit_s) {
    double waited_s = now_s() - since_s;
    if (waited_s < limit_s)
        usleep((useconds_t)(1e6 * fmin(0.002 + waited_s / 10, 0.1)));
    return waited_s < limit_s;
}

static bool have_all_arrived(const struct rank_barrier *barrier) {
    return barrier->ranks && barrier->arrived == barrier->ranks;
}

/* Each arrival restarts the timeout. Rank 0 stops early if a rank that failed takes over. */
static void await_ranks(struct rank_barrier *barrier, double limit_s, bool is_printer) {
    for (double since_s = now_s(); !have_all_arrived(barrier);) {
        if (has(barrier, display_format("%d", barrier->arrived).text)) {
            barrier->arrived++;
            since_s = now_s();
        } else if ((!is_printer && (has(barrier, "printing") || !has(barrier, "."))) ||
                   !wait_on(since_s, limit_s)) {
            return;
        }
    }
}

bool rank_barrier_open(struct rank_barrier *barrier, const char *directory,
                       const struct identity *self, double patience_s) {
    /* Several launches can have one LAPSE_RUN, and each needs a barrier of its own. */
    struct identity launch = *self;
    *launch.run = '\0';
    launcher_find(&launch);
    if (self->ranks == 1 || (!*launch.run && !option_text(OPTION_RUN)))
        return false;
    *barrier =
        (struct rank_barrier){.rank = self->rank, .ranks = self->ranks, .patience_s = patience_s};
    snprintf(barrier->folder, sizeof barrier->folder, "%s/.ranks-%016" PRIx64, directory,
             hash_text(launch.run, hash_text(self->run, 0)));
    return make_directories(barrier->folder);
}

bool rank_barrier_attend(struct rank_barrier *barrier, bool has_failed) {
    /* A launcher kills every rank as soon as one leaves with a failure, so the first to fail
     * prints. It says so before it arrives, since the folder is removed once all have. */
    bool prints = has_failed && create(barrier, "printing");
    create(barrier, display_format("%d", barrier->rank).text);
    if (prints) {
        await_ranks(barrier, fmin(HURRIED_S, barrier->patience_s), true);
    } else if (has_failed) {
        for (double since_s = now_s(); has(barrier, "printing") && !has(barrier, "printed");)
            if (!wait_on(since_s, barrier->patience_s))
                break;
    } else if (barrier->rank == 0) {
        await_ranks(barrier, fmin(barrier->ranks ? INFINITY : UNCOUNTED_S, barrier->patience_s),
                    false);
        /* If the disk is too full even for an empty file, print anyway. */
        prints = create(barrier, "printing") || (errno != EEXIST && errno != ENOENT);
        if (prints && barrier->arrived < barrier->ranks)
            message("rank %d has not ended after a wait of %g s, or writes to a folder that rank 0 "
                    "does not share. Raise --wait, or use `lapse report` afterwards",
                    barrier->arrived, barrier->patience_s);
    }
    return prints;
}

void rank_barrier_close(const struct rank_barrier *barrier) {
    /* A rank that comes late must still find that the report is out. */
    if (!have_all_arrived(barrier)) {
        create(barrier, "printed");
        return;
    }
    for (int32_t rank = 0; rank < barrier->ranks; rank++)
        unlink(entry(barrier, display_format("%d", rank).text).path);
    /* Rename the folder first, or rank 0 could find it empty and print again. */
    struct rank_barrier moved = *barrier;
    moved.folder[strlen(moved.folder) - 1] = '~';
    if (rename(barrier->folder, moved.folder) == 0 && unlink(entry(&moved, "printing").path) == 0)
        rmdir(moved.folder);
}
