#include "dispatch/pages.h"

#include <sys/mman.h>

/* There in a program built with LeakSanitizer, which would take for lost the heap memory that only
 * these pages point to, and fail the program. */
extern void register_roots(const void *pages, size_t size) __asm__("__lsan_register_root_region")
    __attribute__((weak, visibility("default")));

void *pages_map(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (register_roots)
        register_roots(pages, size);
    return pages;
}
