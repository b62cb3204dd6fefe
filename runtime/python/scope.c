/* lapse._native.Region and Lap: context managers whose exit ends the scope that its own entry
 * began, though threads, tasks and generators share the object and leave it in any order. */
#include "native.h"

struct entry {
    lapse_scope scope;
    const void *frame, *thread;
    struct entry *earlier;
};

struct region {
    PyObject base;
    struct text name; /* none for a lap */
    lapse_attributes attributes;
    long long iteration;
    struct entry *latest; /* of those that are open; the interpreter's lock guards them */
};

static int region_init(PyObject *self, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"name", "category", NULL};
    struct region *region = (struct region *)self;
    PyObject *name = NULL;
    region->attributes.size = sizeof region->attributes;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|OI", names, &name,
                                     &region->attributes.category))
        return -1;
    if (name && PyCallable_Check(name)) {
        PyErr_SetString(PyExc_TypeError, "write @lapse.range(), with the parentheses");
        return -1;
    }
    release_text(&region->name);
    region->name = (struct text){"", NULL};
    if (name && !to_text(name, &region->name))
        return -1;
    region->name.owner = region->name.owner ? region->name.owner : Py_XNewRef(name);
    return 0;
}

static int lap_init(PyObject *self, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"iteration", NULL};
    return PyArg_ParseTupleAndKeywords(arguments, keywords, "L", names,
                                       &((struct region *)self)->iteration)
               ? 0
               : -1;
}

static PyObject *enter(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    struct region *region = (struct region *)self;
    if (!LAPSE_IS_LISTENING(LAPSE_LISTENING))
        return none();
    struct entry *entry = PyMem_Malloc(sizeof *entry);
    if (!entry)
        return PyErr_NoMemory();
    entry->frame = PyEval_GetFrame();
    entry->thread = PyThreadState_Get();
    entry->earlier = region->latest;
    region->latest = entry;
    if (!region->name.utf8)
        lapse_scope_push_lap(&entry->scope, region->iteration);
    else if (region->attributes.category)
        lapse_scope_push_with(&entry->scope, region->name.utf8, &region->attributes);
    else
        lapse_scope_push(&entry->scope, region->name.utf8);
    return none();
}

/* A `with` leaves in the frame that it entered in. An ExitStack does not. */
static struct entry **entry_to_leave(struct region *region) {
    if (!region->latest->earlier)
        return &region->latest;
    const void *frame = PyEval_GetFrame();
    struct entry **on_this_thread = NULL;
    for (struct entry **link = &region->latest; *link; link = &(*link)->earlier) {
        if ((*link)->frame == frame)
            return link;
        if (!on_this_thread && (*link)->thread == PyThreadState_Get())
            on_this_thread = link;
    }
    return on_this_thread ? on_this_thread : &region->latest;
}

static PyObject *leave(PyObject *self, PyObject *const *Py_UNUSED(exception),
                       Py_ssize_t Py_UNUSED(count)) {
    struct region *region = (struct region *)self;
    if (!region->latest)
        return none();
    struct entry **link = entry_to_leave(region);
    struct entry *entry = *link;
    *link = entry->earlier;
    lapse_scope_pop(&entry->scope);
    PyMem_Free(entry);
    return none();
}

static PyObject *get_settings(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    const struct region *region = (struct region *)self;
    return region->name.utf8 ? Py_BuildValue("O(sI)", Py_TYPE(self), region->name.utf8,
                                             region->attributes.category)
                             : Py_BuildValue("O(L)", Py_TYPE(self), region->iteration);
}

/* An entry that is still open stays, for range_pop to end. */
static void region_free(PyObject *self) {
    release_text(&((struct region *)self)->name);
    free_object(self);
}

static PyMethodDef methods[] = {
    METHOD("__enter__", enter, METH_NOARGS, "$self, /", ""),
    METHOD("__exit__", leave, METH_FASTCALL, "$self, /, *exception", ""),
    METHOD("__reduce__", get_settings, METH_NOARGS, "$self, /", ""),
    {0}};

#define SCOPE_TYPE(name, init)                                                                     \
    {                                                                                              \
        name, sizeof(struct region), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,                  \
            (PyType_Slot[]) {                                                                      \
            {Py_tp_new, PyType_GenericNew}, {Py_tp_init, init}, {Py_tp_dealloc, region_free},      \
                {Py_tp_methods, methods}, {                                                        \
                0                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

PyType_Spec region_type = SCOPE_TYPE("lapse._native.Region", region_init);
PyType_Spec lap_type = SCOPE_TYPE("lapse._native.Lap", lap_init);
