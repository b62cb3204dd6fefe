/* A library of Lapse's that is loaded late cannot tell a file that the program has opened on
 * descriptor 2 from one that a shell has put there. This one is there from the start. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

__attribute__((visibility("default"))) bool lapse_began_without_stderr;

__attribute__((constructor)) static void look(void) {
    int saved_errno = errno;
    lapse_began_without_stderr = fcntl(STDERR_FILENO, F_GETFD) < 0;
    errno = saved_errno;
}
