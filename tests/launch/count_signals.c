/* Prints a line for each SIGRTMIN, which unlike other signals is never merged with a second, and
 * ends at SIGRTMIN + 1, which comes after them. */
#include <signal.h>
#include <stdio.h>

int main(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGRTMIN);
    sigaddset(&signals, SIGRTMIN + 1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    puts("ready");
    for (int number = 0;
         fflush(stdout) == 0 && sigwait(&signals, &number) == 0 && number == SIGRTMIN;)
        puts("signal");
    return 0;
}
