// An ordinary Kokkos program. With CALLS_LAPSE it calls liblapse too: inside Kokkos's regions,
// after Kokkos::finalize and, given the argument "early", before Kokkos::initialize.
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>
#include <cstdio>
#include <cstring>

#ifdef CALLS_LAPSE
#include <lapse/lapse.h>
#else
#define LAPSE_REGION(name) (void)(name)
#endif

static double work() {
    const int size = 1000;
    Kokkos::View<double *> values("values", size), copy("copy", size);
    Kokkos::Profiling::ProfilingSection section("section");
    double sum = 0;
    for (int step = 0; step < 3; step++) {
        Kokkos::Profiling::pushRegion("step");
        section.start();
        {
            LAPSE_REGION("lapse inside");
            Kokkos::parallel_for(
                "fill", size, KOKKOS_LAMBDA(int i) { values(i) = i; });
        }
        Kokkos::parallel_reduce(
            "sum", size, KOKKOS_LAMBDA(int i, double &part) { part += values(i); }, sum);
        Kokkos::parallel_scan(
            "prefix", size, KOKKOS_LAMBDA(int i, double &part, bool) { part += values(i); });
        section.stop();
        Kokkos::Profiling::popRegion();
    }
    Kokkos::deep_copy(copy, values);
    Kokkos::Profiling::markEvent("done");
    return sum;
}

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
    if (argc > 1 && std::strcmp(argv[1], "early") == 0) {
        LAPSE_REGION("lapse before");
    }
    Kokkos::initialize(argc, argv);
    std::printf("sum %g\n", work());
    std::fflush(stdout);
    Kokkos::finalize();
    LAPSE_REGION("lapse after");
    return 0;
}
