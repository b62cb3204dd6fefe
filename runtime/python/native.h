/* What the files of lapse._native share. */
#ifndef LAPSE_PYTHON_NATIVE_H
#define LAPSE_PYTHON_NATIVE_H

#include <Python.h>

#include <lapse/lapse.h>
#include <stdbool.h>

/* Not Py_RETURN_NONE: from 3.12 on it adds no reference, which older interpreters need. */
static inline PyObject *none(void) {
    return Py_NewRef(Py_None);
}

/* A str as UTF-8. */
struct text {
    const char *utf8;
    PyObject *owner;
};

static inline void release_text(struct text *text) {
    Py_XDECREF(text->owner);
}

#define TEXT(variable) struct text variable __attribute__((cleanup(release_text))) = {NULL, NULL}

/* An "O&" converter. Lone surrogates, as in a file name that is not UTF-8, become escapes. */
int to_text(PyObject *object, void *result);

static inline void free_object(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

/* The first line of a docstring gives `inspect` the signature. */
#define METHOD(name, function, flags, parameters, help)                                            \
    { name, (PyCFunction)(void (*)(void))(function), flags, name "(" parameters ")\n--\n\n" help }

extern PyType_Spec region_type, lap_type;

#endif
