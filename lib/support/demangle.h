/* Turns the names that a C++ compiler mangled back into the program's own. */
#ifndef LAPSE_SUPPORT_DEMANGLE_H
#define LAPSE_SUPPORT_DEMANGLE_H

/* Demangles a symbol ("_Z..."), or the "functor" or "functor/tag" by which Kokkos names an
 * unlabelled kernel. The caller frees it. NULL for any other text, or if the process has no C++
 * library. Never calls the loader. */
char *demangle_kernel_name(const char *text);
/* Loads a C++ library, for a process that may lack one. Call it at start-up, holding no lock. */
void demangle_load(void);

#endif
