/* A plugin with the fault that the build names. */
#include <lapse/tool.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void no_such_function(void);
void MPI_Barrier(void);

__attribute__((constructor)) static void construct(void) {
    puts("constructed");
    fflush(stdout);
#if defined FAULT_CRASH
    abort();
#elif defined FAULT_HANG
    signal(SIGALRM, SIG_IGN);
    for (;;)
        pause();
#endif
}

#ifndef FAULT_NO_HOOK
LAPSE_HOOK(push_profile_region)(const char *name) {
    printf("push %s\n", name);
#if defined FAULT_UNDEFINED
    no_such_function();
#elif defined FAULT_MPI
    MPI_Barrier();
#endif
}
#endif
