/* Opens the library of constructor.c before any call to Lapse. A second argument is a list of tools
 * to put in the environment first. */
#include <dlfcn.h>
#include <lapse/lapse.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    alarm(30);
    if (argc > 2)
        setenv("KOKKOS_TOOLS_LIBS", argv[2], 1);
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library)
        return 1;
    ((void (*)(void))dlsym(library, "constructor_finish"))();
    return lapse_region_depth();
}
