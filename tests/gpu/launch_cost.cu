// Prints the nanoseconds that an empty kernel takes, announced as Kokkos would announce it. The
// timer fences around each, and so is the fence-and-time baseline.
#include "check.hpp"

#include <algorithm>
#include <chrono>
#include <lapse/lapse.h>

constexpr int launches = 20000;
constexpr int rounds = 7;
constexpr unsigned cuda_device_type = 2;

__global__ void empty() {}

static double time_a_round() {
    auto start = std::chrono::steady_clock::now();
    for (int launch = 0; launch < launches; launch++) {
        lapse_kernel kernel =
            lapse_kernel_begin(LAPSE_PARALLEL_FOR, "empty", LAPSE_DEVICE(cuda_device_type, 0));
        empty<<<1, 1>>>();
        lapse_kernel_end(kernel);
    }
    CHECK(cudaDeviceSynchronize());
    std::chrono::duration<double, std::nano> length = std::chrono::steady_clock::now() - start;
    return length.count() / launches;
}

int main(int argc, char **argv) {
    lapse_init(&argc, argv);
    lapse_set_fence([](uint32_t) { CHECK(cudaDeviceSynchronize()); });
    double best = time_a_round();
    for (int round = 1; round < rounds; round++)
        best = std::min(best, time_a_round());
    std::printf("%.0f\n", best);
}
