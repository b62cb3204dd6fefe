#include "mpi/binding.h"

#include "support/loaded_object.h"
#include "support/message.h"
#include "support/vector.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

struct binding *bindings[FUNCTION_COUNT][FORM_COUNT];

/* Arrays in place of pointers, which the loader would have to relocate in every process. */
static const struct {
    char name[32], roles[15];
    uint8_t action;
} functions[] = {
#define CALL(Name, name, count, action, roles) {#Name, roles, action},
#define DATA CALL
#define FREQUENT(row, ...) CALL(__VA_ARGS__)
#include "mpi/functions.h"
};

struct object_list {
    uintptr_t caller, callers_start, callers_size;
    VECTOR(char *) paths; /* the caller's first */
};

static int list_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct object_list *list = context;
    char **added = VECTOR_PUSH(list->paths);
    if (!added)
        return 1;
    char *path = *added = strdup(object->dlpi_name);
    const ElfW(Phdr) *segment = object_segment_at(object, list->caller);
    if (segment) {
        list->callers_start = object->dlpi_addr + segment->p_vaddr;
        list->callers_size = segment->p_memsz;
        *added = *list->paths.items;
        *list->paths.items = path;
    }
    return 0;
}

/* RTLD_NEXT does not see a library that was opened with RTLD_LOCAL. The caller's own dependencies
 * come first; a call through a pointer, as from ctypes, takes any library's. The handle stays open,
 * so that the function stays. */
static void find_in_local_library(struct binding *binding, const char *symbol, const void *caller) {
    struct object_list list = {(uintptr_t)caller, (uintptr_t)caller, 1, {0}};
    dl_iterate_phdr(list_object, &list);
    VECTOR_EACH (path, list.paths) {
        void *scope =
            !binding->next && *path && **path ? dlopen(*path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        void *next = scope ? dlsym(scope, symbol) : NULL;
        if (next && !is_own_code((uintptr_t)next)) {
            binding->next = (mpi_function)next;
            binding->scope = scope;
        } else if (scope) {
            dlclose(scope);
        }
        free(*path);
    }
    VECTOR_FREE(list.paths);
    binding->callers_start = list.callers_start;
    binding->callers_size = list.callers_size;
}

/* A stub such as MUMPS's may stand before a real MPI's Fortran functions, with handles of its own.
 * So these go by what their own library links. */
static void *library_of(mpi_function function) {
    Dl_info found;
    return dladdr((void *)function, &found) ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                                            : NULL;
}

static void describe(struct binding *binding, enum function function, enum form form) {
    const char *name = functions[function].name;
    const char *roles = functions[function].roles;
    for (size_t at = 0; roles[at]; at++)
        if (roles[at] != '.')
            binding->positions[strchr(ROLE_LETTERS, roles[at]) - ROLE_LETTERS] = (uint8_t)(at + 1);
    binding->argument_count = (uint8_t)strlen(roles);
    binding->action = functions[function].action;
    binding->form = (uint8_t)form;
    binding->object_kind = strncmp(name, "Win_", 4) == 0    ? HANDLE_WINDOW
                           : strncmp(name, "File_", 5) == 0 ? HANDLE_FILE
                                                            : HANDLE_COMMUNICATOR;
    snprintf(binding->text, sizeof binding->text, "MPI_%s", name);
}

static bool find_next(struct binding *binding, const void *caller) {
    static const char endings[FORM_COUNT][8] = {"", "_c", "_", "_f08_"};
    char symbol[sizeof binding->text + sizeof *endings];
    snprintf(symbol, sizeof symbol, "%s%s", binding->text, endings[binding->form]);
    for (char *at = symbol; binding->form >= FORM_FORTRAN && *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    binding->next = (mpi_function)dlsym(RTLD_NEXT, symbol);
    binding->scope = RTLD_NEXT;
    binding->callers_size = UINTPTR_MAX;
    if (!binding->next)
        find_in_local_library(binding, symbol, caller);
    void *library =
        binding->next && binding->form >= FORM_FORTRAN ? library_of(binding->next) : NULL;
    binding->scope = library ? library : binding->scope;
    if (!binding->next)
        message_once("%s was called, but no MPI library in this process has it. Leave mpi out of "
                     "the tools, as in `lapse run -t timer`",
                     symbol);
    return binding->next;
}

/* It takes no lock, as it calls the loader. Threads that race each add a binding. */
struct binding *binding_make(enum function function, enum form form, const void *caller) {
    int saved_errno = errno;
    struct binding *binding = calloc(1, sizeof *binding);
    if (binding)
        describe(binding, function, form);
    if (binding && find_next(binding, caller)) {
        struct binding **first = &bindings[function][form];
        while (!__atomic_compare_exchange_n(first, &binding->other, binding, false,
                                            __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            ;
    } else {
        free(binding);
        binding = NULL;
    }
    dlerror();
    errno = saved_errno;
    return binding;
}
