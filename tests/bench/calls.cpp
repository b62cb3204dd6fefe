// The C++ program under test: bench_cpp section|region
#include "sampler.h"

#include <lapse/lapse.hpp>
#include <string_view>

static void run_section(long pairs) {
    static lapse::Section solve("solve");
    for (long i = 0; i < pairs; i++)
        lapse::Interval solving(solve);
}

static void run_region(long pairs) {
    for (long i = 0; i < pairs; i++)
        lapse::Region region("time step");
}

int main(int argc, char **argv) {
    bench_measure(std::string_view(argv[argc - 1]) == "section" ? run_section : run_region);
}
