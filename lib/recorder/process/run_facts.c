#include "recorder/process/run_facts.h"

#include "format/fact_keys.h"
#include "format/proc.h"
#include "recorder/store/facts.h"
#include "recorder/store/header.h"
#include "support/clock.h"
#include "support/elf_file.h"
#include "support/files.h"
#include "support/message.h"
#include "support/options.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

enum {
    LONGEST_LABEL = 1024,
    TIMED_MULTIPLICATIONS = 4000,
    TIMINGS = 3
};

/* Whole names, as no prefix is safe: Open MPI keeps a job's secret key in OMPI_MCA_*. */
static const char *const settings[] = {
    "OMP_NUM_THREADS",
    "OMP_PROC_BIND",
    "OMP_PLACES",
    "OMP_SCHEDULE",
    "OMP_DYNAMIC",
    "OMP_WAIT_POLICY",
    "OMP_STACKSIZE",
    "OMP_THREAD_LIMIT",
    "OMP_MAX_ACTIVE_LEVELS",
    "OMP_NESTED",
    "OMP_TARGET_OFFLOAD",
    "GOMP_CPU_AFFINITY",
    "GOMP_SPINCOUNT",
    "KMP_AFFINITY",
    "KMP_BLOCKTIME",
    "KMP_HW_SUBSET",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "KOKKOS_NUM_THREADS",
    "KOKKOS_MAP_DEVICE_ID_BY",
    "KOKKOS_DEVICE_ID",
    "KOKKOS_NUM_DEVICES",
    "KOKKOS_TUNE_INTERNALS",
    "CUDA_LAUNCH_BLOCKING",
    "OMPI_MCA_pml",
    "OMPI_MCA_btl",
    "OMPI_MCA_mtl",
    "OMPI_MCA_osc",
    "OMPI_MCA_coll",
    "OMPI_MCA_io",
    "OMPI_MCA_mpi_yield_when_idle",
    "OMPI_MCA_hwloc_base_binding_policy",
    "OMPI_MCA_rmaps_base_mapping_policy",
    "MPICH_ASYNC_PROGRESS",
    "MPIR_CVAR_ASYNC_PROGRESS",
    "MPICH_GPU_SUPPORT_ENABLED",
    "MPICH_RANK_REORDER_METHOD",
    "I_MPI_FABRICS",
    "I_MPI_PIN",
    "I_MPI_PIN_DOMAIN",
    "I_MPI_ASYNC_PROGRESS",
    "FI_PROVIDER",
    "UCX_TLS",
    "UCX_RNDV_THRESH",
};

static void note(const char *key, const char *value) {
    if (value && *value)
        fact_set(RECORD_METADATA, 0, key, 0, value);
}

/* Not from /proc/cpuinfo, which some kernels take 10 ms to open. */
static void note_cpu_model(void) {
    char model[64] = "";
#ifdef __x86_64__
    for (size_t part = 0; part < 3; part++) {
        unsigned words[4];
        __cpuid(0x80000002 + part, words[0], words[1], words[2], words[3]);
        memcpy(model + part * sizeof words, words, sizeof words);
    }
#else
    file_read_start("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", model,
                    sizeof model);
#endif
    for (size_t length = strlen(model); length && strchr(" \n", model[length - 1]);)
        model[--length] = '\0';
    note(FACT_CPU_MODEL, model + strspn(model, " "));
}

/* From the program's own image in memory, so with no file opened and no call to the loader. */
static void note_build_id(void) {
    const Elf64_Phdr *segments = (const Elf64_Phdr *)getauxval(AT_PHDR);
    const Elf64_Phdr *end = segments + getauxval(AT_PHNUM);
    if (segments == end || segments->p_type != PT_PHDR)
        return;
    uintptr_t base = (uintptr_t)segments - segments->p_vaddr;
    char id[BUILD_ID_SIZE] = "";
    for (const Elf64_Phdr *segment = segments; segment < end; segment++)
        if (segment->p_type == PT_NOTE)
            elf_notes_build_id((void *)(base + segment->p_vaddr), segment->p_memsz,
                               segment->p_align, id);
    note(FACT_BUILD_ID, id);
}

/* KEY=VALUE;KEY=VALUE, where a backslash takes the next character as it is. */
static void note_labels(const char *at) {
    while (at && *at) {
        char label[LONGEST_LABEL + 1];
        size_t length = 0;
        for (; *at && *at != ';'; at++) {
            at += *at == '\\' && at[1];
            label[length] = *at;
            length += length < LONGEST_LABEL;
        }
        at += *at == ';';
        label[length] = '\0';
        char *value = strchr(label, '=');
        if (value && value > label) {
            *value = '\0';
            fact_set(RECORD_METADATA, 0, label, 0, value + 1);
        } else if (length) {
            message_once("LAPSE_LABELS has \"%.80s\", which is not KEY=VALUE; it is ignored",
                         label);
        }
    }
}

void run_facts_note_start(void) {
    /* A forked child inherits them. */
    static bool is_noted;
    if (is_noted)
        return;
    is_noted = true;
    note_cpu_model();
    note_build_id();
    for (size_t at = 0; at < COUNT_OF(settings); at++)
        note(settings[at], getenv(settings[at]));
    note_labels(option_text(OPTION_LABELS));
}

/* Each multiplication waits for the last, so their rate follows the CPU's clock and nothing else.
 */
static uint64_t multiplications_per_second(void) {
    uint64_t least_ns = UINT64_MAX;
    uint64_t product = 3;
    for (int timing = 0; timing < TIMINGS; timing++) {
        uint64_t start_ns = (uint64_t)clock_nanoseconds(CLOCK_MONOTONIC);
        for (int at = 0; at < TIMED_MULTIPLICATIONS; at++) {
            product *= product;
            __asm__ volatile("" : "+r"(product));
        }
        uint64_t taken_ns = (uint64_t)clock_nanoseconds(CLOCK_MONOTONIC) - start_ns;
        least_ns = taken_ns < least_ns ? taken_ns : least_ns;
    }
    return least_ns ? TIMED_MULTIPLICATIONS * UINT64_C(1000000000) / least_ns : 0;
}

void run_facts_note_end(void) {
    struct proc_times times;
    if (!proc_times(0, &times))
        return;
    SPOOL_SET(spool_head->cpu_wait_ns, times.queued_ns);
    /* The clock says nothing about a program that mostly slept. */
    int64_t lived_ns = (int64_t)clock_nanoseconds(CLOCK_REALTIME) - spool_head->start_unix_ns;
    if ((int64_t)(times.running_ns + times.queued_ns) > lived_ns / 2)
        SPOOL_SET(spool_head->cpu_speed, multiplications_per_second());
}
