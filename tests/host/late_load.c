/* Opens a file of its own, and only then loads a library that has something to say on stderr.
 * Usage: late_load LIBLAPSE fopen|cloexec|later */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    const char *way = argv[argc - 1];
    void *library = strcmp(way, "later") == 0 ? dlopen(argv[1], RTLD_NOW) : NULL;
    FILE *stream = strcmp(way, "fopen") == 0 ? fopen("data", "w") : NULL;
    int fd = stream ? fileno(stream)
                    : open("data", O_WRONLY | O_CREAT | (library ? 0 : O_CLOEXEC), 0600);
    library = dlopen(argv[1], RTLD_NOW);
    ((void (*)(const char *))dlsym(library, "lapse_mark"))("mark");
    dprintf(fd, "descriptor %d", fd);
    return stream ? fclose(stream) : 0;
}
