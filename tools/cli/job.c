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
    WITNESS_PATIENCE_NS = 50 * 1000 * 1000,
};

/* A terminal, a launcher or a batch system signals all of a job's processes, and then the command
 * has the signal already; a second one makes mpirun abort at once. Nothing in a signal says who
 * else got it, so an idle child stands beside the command, to be asked. */
struct witness {
    pid_t pid;
    int socket;
};

static void die_with_parent(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        raise(SIGKILL);
}

/* Lest what picks out the parent by its name or its words pick out the witness too. */
static void hide_name(char **words) {
    while (words[1])
        words++;
    prctl(PR_SET_NAME, "witness");
    for (char *at = program_invocation_name, *end = *words + strlen(*words); at < end; at++)
        *at = '\0';
}

static void bear_witness(int socket) {
    for (int number = 0; read(socket, &number, sizeof number) == sizeof number;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool has_it = sigtimedwait(&asked, NULL, &(struct timespec){0, WITNESS_PATIENCE_NS}) > 0;
        send(socket, &has_it, sizeof has_it, MSG_NOSIGNAL);
    }
}

static struct witness start_witness(char **own_words) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct witness){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        hide_name(own_words);
        bear_witness(ends[1]);
        _exit(0);
    }
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

static bool has_reached(const struct witness *witness, pid_t child, int number) {
    bool has_it = false;
    return send(witness->socket, &number, sizeof number, MSG_NOSIGNAL) == sizeof number &&
           read(witness->socket, &has_it, sizeof has_it) == sizeof has_it && has_it &&
           getpgid(child) == getpgrp();
}

static void stop_witness(const struct witness *witness) {
    if (witness->socket >= 0)
        close(witness->socket);
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
}

/* The witness comes after the child, so that it has no signal that the child lacks, and before the
 * command is executed. Returns -1, with errno set, if that cannot be. */
static pid_t start(char **command, const sigset_t *mask, struct witness *witness,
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
        *witness = start_witness(own_words);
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
                  const struct witness *witness) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(passed, NULL);
        job->was_told_to_end |= number == SIGTERM || number == SIGINT || number == SIGHUP;
        if (number > 0 && number != SIGCHLD && !has_reached(witness, child, number))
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
    sigset_t before;
    sigfillset(&passed);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        sigdelset(&passed, kept[i]);
    sigprocmask(SIG_BLOCK, &passed, &before);
    struct witness witness = {-1, -1};
    pid_t child = start(command, &before, &witness, own_words);
    struct job job = {.has_started = child > 0};
    if (job.has_started) {
        await(&job, child, &passed, &witness);
    } else {
        job.status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
        message("cannot run %s: %m%s", command[0],
                !strchr(command[0], '/') && access(command[0], X_OK) == 0
                    ? ". For a program in this folder, put ./ before its name"
                    : "");
    }
    stop_witness(&witness);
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
