#include "recorder/store/mapping.h"

#include "recorder/store/header.h"
#include "support/message.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

enum {
    MOST_HANDLERS = 8
};

static struct mapping *newest;
static bool has_failed;
/* What the program had set before each time that ours was installed. */
static struct sigaction earlier[MOST_HANDLERS];
static unsigned earlier_count;

static bool cover(const struct mapping *mapping) {
    return mmap(mapping->start, mapping->size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

static bool cover_at(const char *address) {
    for (const struct mapping *at = LOAD_ACQUIRE(newest); at; at = at->older) {
        struct mapping seen = {.start = LOAD_ACQUIRE(at->start), .size = LOAD(at->size)};
        if (seen.start && address >= seen.start && address < seen.start + seen.size)
            return cover(&seen);
    }
    return false;
}

static void pass_on(const struct sigaction *action, siginfo_t *info, void *context) {
    bool is_fault = info->si_code > 0;
    if (action->sa_handler == SIG_IGN && !is_fault)
        return;
    bool has_handler = action->sa_handler != SIG_IGN && action->sa_handler != SIG_DFL;
    if (!has_handler || (unsigned)action->sa_flags & SA_RESETHAND)
        sigaction(SIGBUS, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (!has_handler) {
        /* A fault comes again when this returns. */
        if (!is_fault)
            raise(SIGBUS);
        return;
    }
    sigset_t held_off = action->sa_mask;
    if (!(action->sa_flags & SA_NODEFER))
        sigaddset(&held_off, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &held_off, NULL);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(SIGBUS, info, context);
    else
        action->sa_handler(SIGBUS);
}

static void on_bus_error(unsigned turn, siginfo_t *info, void *context) {
    int saved_errno = errno;
    bool is_ours = info && info->si_code > 0 && cover_at(info->si_addr);
    if (is_ours && !__atomic_exchange_n(&has_failed, true, __ATOMIC_RELAXED)) {
        SPOOL_SET(spool_head->stalled, 1);
        message_once("the spool was cut short, or its disk is full. The program runs on and the "
                     "profile is kept in memory, but a kill would lose it, and the trace stops");
    }
    errno = saved_errno;
    if (!is_ours)
        pass_on(&earlier[turn], info ? info : &(siginfo_t){0}, context);
}

/* One for each turn, so that a handler of the program's which calls the one before it, or puts it
 * back, reaches an earlier one and never itself. */
#define EACH_TURN(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define DEFINE_HANDLER(turn)                                                                       \
    static void handler_##turn(int signal_number, siginfo_t *info, void *context) {                \
        (void)signal_number;                                                                       \
        on_bus_error(turn, info, context);                                                         \
    }
#define NAME_HANDLER(turn) handler_##turn,
EACH_TURN(DEFINE_HANDLER)
static void (*const handlers[MOST_HANDLERS])(int, siginfo_t *, void *) = {EACH_TURN(NAME_HANDLER)};

void mappings_guard(void) {
    struct sigaction present;
    if (!newest || earlier_count == MOST_HANDLERS || sigaction(SIGBUS, NULL, &present) != 0)
        return;
    for (unsigned turn = 0; turn < earlier_count; turn++)
        if (present.sa_sigaction == handlers[turn])
            return;
    /* Stored twice, as another thread may install one in between. */
    struct sigaction *replaced = &earlier[earlier_count];
    *replaced = present;
    /* Not deferred, as the handler's own store to the header may fault. */
    sigaction(SIGBUS,
              &(struct sigaction){.sa_sigaction = handlers[earlier_count++],
                                  .sa_flags = SA_SIGINFO | SA_NODEFER |
                                              (present.sa_flags & (SA_ONSTACK | SA_RESTART))},
              replaced);
}

char *mapping_open(struct mapping *mapping, char *place, size_t size, int fd, uint64_t offset) {
    char *start = mmap(place, size, PROT_READ | PROT_WRITE, MAP_SHARED | (place ? MAP_FIXED : 0),
                       fd, (off_t)offset);
    if (start == MAP_FAILED)
        return NULL;
    STORE(mapping->size, size);
    STORE_RELEASE(mapping->start, start);
    if (!mapping->is_listed) {
        mapping->is_listed = true;
        mapping->older = newest;
        STORE_RELEASE(newest, mapping);
    }
    mappings_guard();
    return start;
}

void mapping_close(struct mapping *mapping) {
    char *start = mapping->start;
    STORE(mapping->start, NULL);
    if (start)
        munmap(start, mapping->size);
}

bool mappings_have_failed(void) {
    return LOAD(has_failed);
}

void mappings_cover_all(void) {
    for (struct mapping *mapping = newest; mapping; mapping = mapping->older) {
        if (mapping->start)
            cover(mapping);
        mapping->start = NULL;
    }
    has_failed = false;
}
