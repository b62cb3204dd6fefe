/* lapse._native: liblapse's calls for Python, on the stable ABI. Arguments are checked alike
 * whether or not a tool listens, so profiling never changes what a program does. */
#include "native.h"

int to_text(PyObject *object, void *result) {
    struct text *text = result;
    text->utf8 = PyUnicode_AsUTF8AndSize(object, NULL);
    if (text->utf8)
        return 1;
    PyErr_Clear();
    if (!PyUnicode_Check(object)) {
        PyErr_Format(PyExc_TypeError, "lapse needs a str, not %R", (PyObject *)Py_TYPE(object));
        return 0;
    }
    text->owner = PyUnicode_AsEncodedString(object, "utf-8", "backslashreplace");
    text->utf8 = text->owner ? PyBytes_AsString(text->owner) : NULL;
    return text->utf8 != NULL;
}

/* The signature (name, /, category=0). */
static bool parse_event(PyObject *arguments, PyObject *keywords, struct text *name,
                        lapse_attributes *attributes) {
    static char *names[] = {"", "category", NULL};
    *attributes = (lapse_attributes){.size = sizeof *attributes};
    return PyArg_ParseTupleAndKeywords(arguments, keywords, "O&|I", names, to_text, name,
                                       &attributes->category);
}

#define FUNCTION(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *arguments)
#define KEYWORD_FUNCTION(name)                                                                     \
    static PyObject *name(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)

static PyObject *range_push(PyObject *Py_UNUSED(module), PyObject *object) {
    if (!LAPSE_IS_LISTENING(LAPSE_LISTENING) && PyUnicode_CheckExact(object))
        return none();
    TEXT(name);
    if (!to_text(object, &name))
        return NULL;
    lapse_region_push(name.utf8);
    return none();
}

KEYWORD_FUNCTION(range_push_with) {
    TEXT(name);
    lapse_attributes attributes;
    if (!parse_event(arguments, keywords, &name, &attributes))
        return NULL;
    lapse_region_push_with(name.utf8, &attributes);
    return none();
}

/* METH_FASTCALL, because the interpreter has a short path for it and none for METH_NOARGS. */
static PyObject *range_pop(PyObject *Py_UNUSED(module), PyObject *const *Py_UNUSED(arguments),
                           Py_ssize_t count) {
    if (count)
        return PyErr_Format(PyExc_TypeError, "range_pop() takes no arguments");
    lapse_region_pop();
    return none();
}

static PyObject *range_depth(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    return PyLong_FromLong(lapse_region_depth());
}

FUNCTION(lap_push) {
    long long iteration = 0;
    if (!PyArg_ParseTuple(arguments, "L", &iteration))
        return NULL;
    lapse_lap_push(iteration);
    return none();
}

KEYWORD_FUNCTION(range_begin) {
    TEXT(name);
    lapse_attributes attributes;
    if (!parse_event(arguments, keywords, &name, &attributes))
        return NULL;
    return PyLong_FromUnsignedLongLong(lapse_range_begin_with(name.utf8, &attributes));
}

FUNCTION(range_end) {
    unsigned long long range = 0;
    if (!PyArg_ParseTuple(arguments, "K", &range))
        return NULL;
    lapse_range_end(range);
    return none();
}

KEYWORD_FUNCTION(mark) {
    TEXT(name);
    lapse_attributes attributes;
    if (!parse_event(arguments, keywords, &name, &attributes))
        return NULL;
    lapse_mark_with(name.utf8, &attributes);
    return none();
}

static PyObject *send_number(PyObject *arguments, void (*send)(const char *, double)) {
    TEXT(name);
    double value = 0;
    if (!PyArg_ParseTuple(arguments, "O&d", to_text, &name, &value))
        return NULL;
    send(name.utf8, value);
    return none();
}

FUNCTION(counter) {
    return send_number(arguments, lapse_counter);
}

FUNCTION(time_add) {
    return send_number(arguments, lapse_time_add);
}

FUNCTION(metadata) {
    TEXT(key);
    TEXT(value);
    if (!PyArg_ParseTuple(arguments, "O&O&", to_text, &key, to_text, &value))
        return NULL;
    lapse_metadata(key.utf8, value.utf8);
    return none();
}

FUNCTION(thread_name) {
    TEXT(name);
    if (!PyArg_ParseTuple(arguments, "O&", to_text, &name))
        return NULL;
    lapse_thread_name(name.utf8);
    return none();
}

FUNCTION(category) {
    TEXT(name);
    unsigned argb = 0;
    if (!PyArg_ParseTuple(arguments, "O&I", to_text, &name, &argb))
        return NULL;
    return PyLong_FromUnsignedLong(lapse_category(name.utf8, argb));
}

FUNCTION(query) {
    TEXT(name);
    if (!PyArg_ParseTuple(arguments, "O&", to_text, &name))
        return NULL;
    lapse_figures figures = {.size = sizeof figures};
    if (!lapse_query(name.utf8, &figures))
        return none();
    return Py_BuildValue("KKdddddd", (unsigned long long)figures.calls,
                         (unsigned long long)figures.unfinished, figures.total_s, figures.mean_s,
                         figures.min_s, figures.max_s, figures.median_s, figures.p99_s);
}

/* These may write files, so other Python threads go on meanwhile. */
#define CONTROL(name)                                                                              \
    static PyObject *control_##name(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {   \
        PyThreadState *state = PyEval_SaveThread();                                                \
        lapse_##name();                                                                            \
        PyEval_RestoreThread(state);                                                               \
        return none();                                                                             \
    }
CONTROL(pause)
CONTROL(resume)
CONTROL(report)
CONTROL(reset)
CONTROL(finalize)

struct section {
    PyObject base;
    lapse_section *handle;
};

static int section_init(PyObject *self, PyObject *arguments, PyObject *keywords) {
    TEXT(name);
    lapse_attributes attributes;
    if (!parse_event(arguments, keywords, &name, &attributes))
        return -1;
    struct section *section = (struct section *)self;
    if (section->handle)
        lapse_section_destroy(section->handle);
    section->handle = lapse_section_create_with(name.utf8, &attributes);
    return 0;
}

static PyObject *section_start(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    lapse_section_start(((struct section *)self)->handle);
    return none();
}

static PyObject *section_stop(PyObject *self, PyObject *Py_UNUSED(ignored)) {
    lapse_section_stop(((struct section *)self)->handle);
    return none();
}

static PyObject *section_enter(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    lapse_section_start(((struct section *)self)->handle);
    return Py_NewRef(self);
}

static void section_free(PyObject *self) {
    lapse_section *handle = ((struct section *)self)->handle;
    if (handle)
        lapse_section_destroy(handle);
    free_object(self);
}

#define WITH_KEYWORDS (METH_VARARGS | METH_KEYWORDS)

static PyMethodDef section_methods[] = {
    METHOD("start", section_start, METH_NOARGS, "$self, /", "Starts an interval on this thread."),
    METHOD("stop", section_stop, METH_NOARGS, "$self, /", "Ends the latest interval."),
    METHOD("__enter__", section_enter, METH_NOARGS, "$self, /", ""),
    METHOD("__exit__", section_stop, METH_VARARGS, "$self, /, *exception", ""),
    {0}};

static PyType_Slot section_slots[] = {{Py_tp_new, PyType_GenericNew},
                                      {Py_tp_init, section_init},
                                      {Py_tp_dealloc, section_free},
                                      {Py_tp_methods, section_methods},
                                      {0}};

static PyType_Spec section_type = {"lapse._native.Section", sizeof(struct section), 0,
                                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, section_slots};

static PyMethodDef functions[] = {
    METHOD("range_push", range_push, METH_O, "name, /", "Opens a region on this thread."),
    METHOD("range_push_with", range_push_with, WITH_KEYWORDS, "name, /, category=0",
           "Opens a region that has a category."),
    METHOD("lap_push", lap_push, METH_VARARGS, "iteration, /",
           "Opens a region that is one iteration of its parent."),
    METHOD("range_pop", range_pop, METH_FASTCALL, "", "Closes this thread's latest region or lap."),
    METHOD("range_depth", range_depth, METH_NOARGS, "",
           "Regions and laps open on this thread; 0 while profiling is off."),
    METHOD("range_begin", range_begin, WITH_KEYWORDS, "name, /, category=0",
           "Begins an interval that any thread or task may pass to range_end."),
    METHOD("range_end", range_end, METH_VARARGS, "range, /", "Ends what range_begin returned."),
    METHOD("mark", mark, WITH_KEYWORDS, "name, /, category=0", "Records an instant."),
    METHOD("counter", counter, METH_VARARGS, "name, value, /", "Records a counter's value."),
    METHOD("time_add", time_add, METH_VARARGS, "name, seconds, /",
           "Adds a time that was measured elsewhere."),
    METHOD("metadata", metadata, METH_VARARGS, "key, value, /", "Records a fact about the run."),
    METHOD("thread_name", thread_name, METH_VARARGS, "name, /", "Names this thread in results."),
    METHOD("category", category, METH_VARARGS, "name, argb, /",
           "The number of a named category with this colour."),
    METHOD("query", query, METH_VARARGS, "name, /", "A name's figures as a tuple, or None."),
    METHOD("pause", control_pause, METH_NOARGS, "", "Drops new begins, with their ends. Nests."),
    METHOD("resume", control_resume, METH_NOARGS, "", "Undoes one pause."),
    METHOD("report", control_report, METH_NOARGS, "", "Prints the results so far."),
    METHOD("reset", control_reset, METH_NOARGS, "", "Forgets the results so far."),
    METHOD("finalize", control_finalize, METH_NOARGS, "", "Writes the results now, not at exit."),
    {0}};

static int add_types(PyObject *module) {
    PyType_Spec *const specs[] = {&section_type, &region_type, &lap_type};
    int status = 0;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(specs) && !status; i++) {
        PyObject *type = PyType_FromSpec(specs[i]);
        status = type ? PyModule_AddType(module, (PyTypeObject *)type) : -1;
        Py_XDECREF(type);
    }
    return status;
}

PyMODINIT_FUNC PyInit__native(void); /* NOLINT(bugprone-reserved-identifier): Python's rule */
PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, add_types}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "lapse._native",
                                 .m_methods = functions, .m_slots = slots};
    return PyModuleDef_Init(&module);
}
