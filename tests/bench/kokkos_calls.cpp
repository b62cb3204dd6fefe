// An ordinary Kokkos program under test: bench_kokkos section|region|parallel_for
#include "sampler.h"

#include <Kokkos_Core.hpp>
#include <string>

// Made once, so that no case pays for building a string.
static const std::string *name;
static uint32_t section;

static void run_section(long pairs) {
    for (long i = 0; i < pairs; i++) {
        Kokkos::Profiling::startSection(section);
        Kokkos::Profiling::stopSection(section);
    }
}

static void run_region(long pairs) {
    for (long i = 0; i < pairs; i++) {
        Kokkos::Profiling::pushRegion(*name);
        Kokkos::Profiling::popRegion();
    }
}

static void run_kernel(long pairs) {
    for (long i = 0; i < pairs; i++)
        Kokkos::parallel_for(*name, Kokkos::RangePolicy<Kokkos::Serial>(0, 1), [](int) {});
}

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
    const std::string workload = argv[argc - 1], time_step = "time step";
    Kokkos::ScopeGuard kokkos(argc, argv);
    name = &time_step;
    Kokkos::Profiling::createProfileSection("solve", &section);
    bench_measure(workload == "section"  ? run_section
                  : workload == "region" ? run_region
                                         : run_kernel);
    Kokkos::Profiling::destroyProfileSection(section);
    name = nullptr;
}
