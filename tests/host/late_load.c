/* Opens a file of its own, and only then loads a library that has something to say on stderr.
 * Usage: late_load LIBLAPSE fopen|cloexec|open|later */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    const char *way = argv[argc - 1];
    if (strcmp(way, "later") == 0)
        dlopen(argv[1], RTLD_NOW);
    FILE *stream = strcmp(way, "fopen") == 0 ? fopen("data", "w") : NULL;
    int fd = stream
                 ? fileno(stream)
                 : open("data", O_WRONLY | O_CREAT | (strcmp(way, "cloexec") == 0 ? O_CLOEXEC : 0),
                        0600);
    void *library = dlopen(argv[1], RTLD_NOW);
    ((void (*)(const char *))dlsym(library, "lapse_mark"))("mark");
    ((void (*)(void))dlsym(library, "lapse_report"))();
    dprintf(fd, "descriptor %d", fd);
    return stream ? fclose(stream) : 0;
}
