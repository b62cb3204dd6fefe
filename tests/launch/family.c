/* family ROLE [NEXT_ROLE]. Works in a region named ROLE; some roles start other processes. */
#include <lapse/lapse.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void work(const char *name) {
    LAPSE_REGION(name);
    usleep(20000);
}

int main(int argc, char **argv) {
    const char *role = argc > 1 ? argv[1] : "";
    if (strcmp(role, "prefork") == 0) {
        for (int i = 0; i < 2; i++) {
            if (fork() == 0) {
                work("worker");
                return 0;
            }
        }
        while (wait(NULL) > 0)
            continue;
    }
    work(role);
    LAPSE_REGION("rest");
    if (strcmp(role, "system") == 0) {
        char *words[] = {"sh", "-c", "\"$0\" child; true", argv[0], NULL};
        if (posix_spawnp(&(pid_t){0}, "sh", NULL, NULL, words, environ) != 0 || wait(NULL) < 0)
            return 1;
    }
    if (strcmp(role, "exec") == 0)
        execl(argv[0], argv[0], argv[2], (char *)NULL);
    if (strcmp(role, "wait") == 0 && puts("ready") >= 0 && fflush(stdout) == 0)
        pause();
    if (strcmp(role, "report") == 0)
        lapse_report();
    return 0;
}
