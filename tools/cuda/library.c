#include "cuda/library.h"

#include "support/demangle.h"
#include "support/message.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

struct cuda_functions cuda;

static void *cupti;

struct binding {
    const char *name;
    void *slot;
};

/* Through a second macro, so that a name which cuda.h maps to a later version is that one's. */
#define QUOTED(name) #name
#define BINDING(name) {QUOTED(name), &cuda.name},

/* `bindings` end with a NULL name. */
static bool bind(void *library, const struct binding *bindings, const char *outcome) {
    for (const struct binding *binding = bindings; binding->name; binding++) {
        void *function = dlsym(library, binding->name);
        if (!function) {
            message("%s: %s. Use a CUDA as new as the one that Lapse was built with", outcome,
                    dlerror());
            return false;
        }
        memcpy(binding->slot, &function, sizeof function);
    }
    return true;
}

bool cuda_load_tracing(const char *outcome) {
    static const struct binding bindings[] = {TRACING_FUNCTIONS(BINDING){0}};
    /* First by name: that finds a copy which the program has loaded, and two would collide. */
    if (!cupti && !(cupti = dlopen(CUPTI_SONAME, RTLD_LAZY | RTLD_NODELETE)) &&
        !(cupti = dlopen(CUPTI_FOLDER "/" CUPTI_SONAME, RTLD_LAZY | RTLD_NODELETE))) {
        message("%s: cannot load %s. Put the folder that holds " CUPTI_SONAME " in LD_LIBRARY_PATH",
                outcome, dlerror());
        return false;
    }
    /* A C program can launch C++ kernels. */
    demangle_load();
    return bind(cupti, bindings, outcome);
}

bool cuda_load_driver(const char *outcome) {
    static const struct binding bindings[] = {DRIVER_FUNCTIONS(BINDING){0}};
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NODELETE);
    if (driver && !bind(driver, bindings, outcome))
        return false;
    /* The toolkit's stub loads, and fails at every call. */
    bool is_there = driver && cuda.cuDriverGetVersion(&(int){0}) == CUDA_SUCCESS;
    if (!is_there)
        message("%s: there is no NVIDIA driver here (libcuda.so.1 %s). Run on a GPU node, or start "
                "the container with its GPUs",
                outcome, driver ? "is a stub" : "does not load");
    return is_there;
}

/* CUPTI asks for its helpers by bare name, and has no run path that leads to its own folder. */
static void load_beside_cupti(const char *helper) {
    Dl_info found;
    const char *slash = dladdr(dlsym(cupti, "cuptiGetVersion"), &found) && found.dli_fname
                            ? strrchr(found.dli_fname, '/')
                            : NULL;
    char path[PATH_MAX];
    if (slash && (size_t)snprintf(path, sizeof path, "%.*s/%s", (int)(slash - found.dli_fname),
                                  found.dli_fname, helper) < sizeof path)
        dlopen(path, RTLD_LAZY | RTLD_NODELETE);
}

bool cuda_load_counters(const char *outcome) {
    static const struct binding bindings[] = {COUNTER_FUNCTIONS(BINDING){0}};
    load_beside_cupti("libnvperf_host.so");
    load_beside_cupti("libnvperf_target.so");
    return bind(cupti, bindings, outcome);
}

static const char *advice_for(CUptiResult result) {
    enum {
        MIG_DEVICE_NOT_SUPPORTED = 43 /* which older headers lack */
    };
    switch ((int)result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
        return "Only administrators may read counters here. Run as root or with CAP_SYS_ADMIN "
               "(CAP_PERFMON from driver 565), or have the nvidia module loaded with "
               "NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_HARDWARE_BUSY:
        return "Another client holds the GPU's counters. End it, or pause DCGM with `dcgmi profile "
               "--pause`; ranks that share a GPU cannot all count";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return "CUPTI takes one client at a time. Run without nsys, ncu, cuda-gdb or the other "
               "profiler, or use nvtx_tool under them";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return "This is a virtual GPU. Have profiling enabled for it, or use a physical one";
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
        return "The GPU is in confidential computing mode. Use one that is not";
    case MIG_DEVICE_NOT_SUPPORTED:
        return "The GPU is a MIG instance. Use a whole GPU";
    case CUPTI_ERROR_OUT_OF_MEMORY:
        return "Leave more memory free on the GPU and the host";
    default:
        return "Check with nvidia-smi that there is a GPU, and that its driver is as new as this "
               "CUDA; and that libnvperf_host.so lies beside " CUPTI_SONAME;
    }
}

bool cuda_check(CUptiResult result, const char *function, const char *outcome) {
    if (result == CUPTI_SUCCESS)
        return true;
    const char *name = NULL;
    cuda.cuptiGetResultString(result, &name);
    message("%s: %s gave %s (%d). %s", outcome, function, name ? name : "an error", (int)result,
            advice_for(result));
    return false;
}
