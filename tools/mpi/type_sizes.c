#include "mpi/type_sizes.h"

uint64_t type_slots[1 << TYPE_SLOT_BITS];

uint64_t type_size_by_asking(mpi_word type, uint64_t *slot) {
    int64_t size = 0;
    if (!type || type == abi.null_type || abi.type_size(type, &size) != 0 || size < 0)
        return 0;
    if (!LOAD(*slot) && size < 1 << TYPE_SIZE_BITS && abi_is_predefined(type))
        STORE(*slot, type << TYPE_SIZE_BITS | (uint64_t)size);
    return (uint64_t)size;
}
