// Ends the program at a failed CUDA call.
#ifndef LAPSE_TESTS_CHECK_HPP
#define LAPSE_TESTS_CHECK_HPP

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CHECK(call) check(call, #call)

inline void check(cudaError_t result, const char *call) {
    if (result != cudaSuccess) {
        std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(result));
        std::exit(1);
    }
}

#endif
