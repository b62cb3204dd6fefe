#include "cli/job.h"

#include "support/message.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128,
    PROBE_PATIENCE_NS = 50 * 1000 * 1000,
};

/* An idle child that tells whether a signal went to the whole process group, as one from a terminal
 * or a batch system does. If so, the command has it already, and passing it on would make mpirun
 * abort at once. */
struct signal_probe {
    pid_t pid;
    int socket;
};

static void die_with_parent(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        raise(SIGKILL);
}

/* Renames the probe, so that a signal sent to `lapse` by name or command line misses it. */
static void rename_probe(char **words) {
    while (words[1])
        words++;
    prctl(PR_SET_NAME, "signal_probe");
    for (char *at = program_invocation_name, *end = *words + strlen(*words); at < end; at++)
        *at = '\0';
}

static void answer_queries(int socket) {
    for (int number = 0; read(socket, &number, sizeof number) == sizeof number;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool has_it = sigtimedwait(&asked, NULL, &(struct timespec){0, PROBE_PATIENCE_NS}) > 0;
        send(socket, &has_it, sizeof has_it, MSG_NOSIGNAL);
    }
}

static struct signal_probe start_probe(char **own_words) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct signal_probe){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        rename_probe(own_words);
        answer_queries(ends[1]);
        _exit(0);
    }
    close(ends[1]);
    return (struct signal_probe){pid, ends[0]};
}

static bool child_has_signal(const struct signal_probe *probe, pid_t child, int number) {
    bool has_it = false;
    return send(probe->socket, &number, sizeof number, MSG_NOSIGNAL) == sizeof number &&
           read(probe->socket, &has_it, sizeof has_it) == sizeof has_it && has_it &&
           getpgid(child) == getpgrp();
}

static void stop_probe(const struct signal_probe *probe) {
    if (probe->socket >= 0)
        close(probe->socket);
    if (probe->pid > 0 && kill(probe->pid, SIGKILL) == 0)
        waitpid(probe->pid, NULL, 0);
}

/* Forks the command, then the probe, and only then lets the command exec. In this order the probe
 * cannot get a signal that the command missed. Returns -1 with errno set on failure. */
static pid_t start(char **command, const sigset_t *mask, struct signal_probe *probe,
                   char **own_words) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        die_with_parent(parent);
        if (read(ends[1], &(char){0}, 1) == 1 && sigprocmask(SIG_SETMASK, mask, NULL) == 0)
            execvp(command[0], command);
        _exit(write(ends[1], &errno, sizeof errno) < 0);
    }
    int cause = errno;
    close(ends[1]);
    if (child > 0) {
        *probe = start_probe(own_words);
        send(ends[0], "", 1, MSG_NOSIGNAL);
    }
    if (child > 0 && read(ends[0], &cause, sizeof cause) > 0) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(ends[0]);
    errno = cause;
    return child;
}

static void await(struct job *job, pid_t child, const sigset_t *passed,
                  const struct signal_probe *probe) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(passed, NULL);
        job->was_told_to_end |= number == SIGTERM || number == SIGINT || number == SIGHUP;
        if (number > 0 && number != SIGCHLD && !child_has_signal(probe, child, number))
            kill(child, number);
    }
    job->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    job->status = job->fatal_signal ? EXIT_BY_SIGNAL + job->fatal_signal : WEXITSTATUS(status);
}

static void unblock(int number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    sigtimedwait(&one, NULL, &(struct timespec){0});
    sigprocmask(SIG_UNBLOCK, &one, NULL);
}

struct job job_run(char **command, char **own_words) {
    /* Those that stop or continue a process must act on this one, for the shell to see. */
    static const int kept[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t passed;
    /* An earlier job has left signals blocked. */
    static sigset_t before;
    static bool is_first = true;
    sigfillset(&passed);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        sigdelset(&passed, kept[i]);
    sigprocmask(SIG_BLOCK, &passed, is_first ? &before : NULL);
    is_first = false;
    struct signal_probe probe = {-1, -1};
    pid_t child = start(command, &before, &probe, own_words);
    struct job job = {.has_started = child > 0};
    if (job.has_started) {
        await(&job, child, &passed, &probe);
    } else {
        job.status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
        message("cannot run %s: %m%s", command[0],
                !strchr(command[0], '/') && access(command[0], X_OK) == 0
                    ? ". For a program in this folder, put ./ before its name"
                    : "");
    }
    stop_probe(&probe);
    unblock(SIGINT);
    return job;
}

int job_end_likewise(const struct job *job) {
    if (job->fatal_signal) {
        prctl(PR_SET_DUMPABLE, 0); /* a core of this process could replace the command's */
        signal(job->fatal_signal, SIG_DFL);
        unblock(job->fatal_signal);
        raise(job->fatal_signal);
    }
    return job->status;
}
