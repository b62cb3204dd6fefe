#include "mpi/abi.h"

#include "support/loaded_object.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

struct abi abi;
mpi_word abi_kept_handles[HANDLE_KINDS][KEPT_FORTRAN_HANDLES];

static const struct abi standard_abi = {
    .world = 0x101,
    .null_communicator = 0x100,
    .null_type = 0x200,
    .null_request = 0x180,
    .no_operation = 0x3d,
    .in_place = 1,
    .any_source = -1,
    .any_tag = -2,
    .no_process = -3,
    .root = -4,
    .thread_multiple = 4096,
    .cartesian = 211,
    .graph = 212,
    .predefined = {{0, 0x400}},
};

static const struct abi mpich_abi = {
    .has_int_handles = true,
    .world = 0x44000000,
    .null_communicator = 0x04000000,
    .null_type = 0x0c000000,
    .null_request = 0x2c000000,
    .no_operation = 0x5800000e,
    .in_place = (mpi_word)-1,
    .any_source = -2,
    .any_tag = -1,
    .no_process = -1,
    .root = -3,
    .thread_multiple = 3,
    .cartesian = 2,
    .graph = 1,
    .predefined = {{0x4c000000, 0x1000000}},
};

static const struct abi open_mpi_abi = {
    .in_place = 1,
    .any_source = -1,
    .any_tag = -1,
    .no_process = -2,
    .root = -4,
    .thread_multiple = 3,
    .cartesian = 1,
    .graph = 2,
};

#define FIND(place, scope, name) ((place) = (__typeof__(place))dlsym(scope, name))

/* The program may hold the copy of a library's variable that everybody uses. */
static mpi_word address_of(void *scope, const char *variable) {
    void *found = dlsym(RTLD_DEFAULT, variable);
    return (mpi_word)(found ? found : dlsym(scope, variable));
}

/* Widens an address to the loaded segment that it lies in. */
static int widen_to_segment(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct handle_range *range = context;
    const ElfW(Phdr) *segment = object_segment_at(object, range->start);
    if (segment)
        *range = (struct handle_range){object->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    return segment != NULL;
}

static bool is_standard(void *scope) {
    int (*get_version)(int *, int *) = NULL;
    int major = 0;
    int minor = 0;
    return FIND(get_version, scope, "PMPI_Abi_get_version") && get_version(&major, &minor) == 0 &&
           major == 1;
}

static bool find_constants(struct abi *found, void *scope) {
    static const char *const converters[HANDLE_KINDS] = {"PMPI_Comm_f2c",    "PMPI_Win_f2c",
                                                         "PMPI_File_f2c",    "PMPI_Type_f2c",
                                                         "PMPI_Request_f2c", "PMPI_Op_f2c"};
    static const char *const standard_converters[HANDLE_KINDS] = {
        "PMPI_Comm_fromint", "PMPI_Win_fromint",     "PMPI_File_fromint",
        "PMPI_Type_fromint", "PMPI_Request_fromint", "PMPI_Op_fromint"};
    bool is_standard_abi = is_standard(scope);
    if (is_standard_abi) {
        *found = standard_abi;
    } else if (dlsym(scope, "ompi_mpi_comm_world")) {
        *found = open_mpi_abi;
        found->world = address_of(scope, "ompi_mpi_comm_world");
        found->null_communicator = address_of(scope, "ompi_mpi_comm_null");
        found->null_type = address_of(scope, "ompi_mpi_datatype_null");
        found->null_request = address_of(scope, "ompi_request_null");
        found->no_operation = address_of(scope, "ompi_mpi_op_no_op");
        /* Predefined types are variables, and derived ones are on the heap. */
        found->predefined[0].start = found->world;
        found->predefined[1].start = address_of(scope, "ompi_mpi_2dblcplex");
        for (size_t at = 0; at < COUNT_OF(found->predefined); at++)
            dl_iterate_phdr(widen_to_segment, &found->predefined[at]);
    } else if (dlsym(scope, "MPIR_Dup_fn")) {
        *found = mpich_abi;
    } else {
        return false;
    }
    /* MPICH's is the second integer of a common block. */
    mpi_word place =
        address_of(scope, found->has_int_handles ? "mpipriv1_" : "mpi_fortran_in_place_");
    found->fortran_in_place[false] = place + (found->has_int_handles ? sizeof(int32_t) : 0);
    found->fortran_in_place[true] = place + (found->has_int_handles ? sizeof(int64_t) : 0);
    for (enum handle_kind kind = 0; kind < HANDLE_KINDS; kind++)
        if (!found->has_int_handles || kind == HANDLE_FILE)
            FIND(found->from_fortran[kind], scope,
                 is_standard_abi ? standard_converters[kind] : converters[kind]);
    return true;
}

bool abi_detect(void *scope) {
    struct abi found;
    int is_initialized = 0;
    if (!find_constants(&found, scope) || !FIND(found.initialized, scope, "PMPI_Initialized") ||
        !FIND(found.query_thread, scope, "PMPI_Query_thread") ||
        !FIND(found.type_size, scope, "PMPI_Type_size_x") ||
        !FIND(found.comm_rank, scope, "PMPI_Comm_rank") ||
        !FIND(found.comm_size, scope, "PMPI_Comm_size") ||
        !FIND(found.comm_remote_size, scope, "PMPI_Comm_remote_size") ||
        !FIND(found.comm_test_inter, scope, "PMPI_Comm_test_inter") ||
        !FIND(found.comm_group, scope, "PMPI_Comm_group") ||
        !FIND(found.comm_remote_group, scope, "PMPI_Comm_remote_group") ||
        !FIND(found.win_get_group, scope, "PMPI_Win_get_group") ||
        !FIND(found.group_size, scope, "PMPI_Group_size") ||
        !FIND(found.group_translate_ranks, scope, "PMPI_Group_translate_ranks") ||
        !FIND(found.group_free, scope, "PMPI_Group_free") ||
        !FIND(found.topo_test, scope, "PMPI_Topo_test") ||
        !FIND(found.cartdim_get, scope, "PMPI_Cartdim_get") ||
        !FIND(found.graph_neighbors_count, scope, "PMPI_Graph_neighbors_count") ||
        !FIND(found.dist_graph_neighbors_count, scope, "PMPI_Dist_graph_neighbors_count") ||
        found.initialized(&is_initialized) != 0 || !is_initialized)
        return false;
    abi = found;
    memset(abi_kept_handles, 0, sizeof abi_kept_handles);
    return true;
}

bool abi_serves(void *scope) {
    return abi.initialized && dlsym(scope, "PMPI_Initialized") == (void *)abi.initialized;
}

/* Not by the size of MPI_INTEGER: Intel's wide bindings lie on top of its ordinary library. */
bool abi_has_wide_fortran(void *scope) {
    void (*get_version)(int64_t *, int64_t *, int64_t *) =
        (__typeof__(get_version))address_of(scope, "mpi_get_version_");
    int64_t version = -1;
    if (get_version)
        get_version(&version, &(int64_t){0}, &(int64_t){0});
    return version >= 0;
}
