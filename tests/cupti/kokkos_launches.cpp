// A Kokkos program whose kernel launches work on the mock GPU, as the CUDA back end would.
#include <Kokkos_Core.hpp>

extern "C" void mock_launch(const char *name, uint64_t microseconds);

int main(int argc, char **argv) {
    Kokkos::initialize(argc, argv);
    Kokkos::Profiling::pushRegion("step");
    Kokkos::parallel_for("axpy", 1, [](int) { mock_launch("axpy_on_device", 40); });
    Kokkos::Profiling::popRegion();
    Kokkos::finalize();
}
