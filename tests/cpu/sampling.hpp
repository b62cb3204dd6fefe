#ifndef LAPSE_TESTS_SAMPLING_HPP
#define LAPSE_TESTS_SAMPLING_HPP

#include "report/made_spool.hpp"

#include <cstring>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

using testing::AllOf, testing::ContainsRegex, testing::ElementsAre, testing::HasSubstr,
    testing::IsEmpty, testing::Not;

// 0 if the kernel lets a thread sample itself, else its errno.
inline int sampling_refusal() {
    perf_event_attr event{};
    event.size = sizeof event;
    event.type = PERF_TYPE_SOFTWARE;
    event.exclude_kernel = event.exclude_hv = 1;
    long fd = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    return fd < 0 ? errno : close(static_cast<int>(fd));
}

#define REQUIRE_SAMPLING()                                                                         \
    SKIP_IF_EMULATED("it has no perf events");                                                     \
    if (int refusal = sampling_refusal())                                                          \
    GTEST_SKIP() << "the kernel refuses perf_event_open: " << strerror(refusal)

#define REQUIRE_PRELOADING()                                                                       \
    SKIP_IF_EMULATED("the tool cannot be preloaded into the machine's own programs");              \
    SKIP_IF_SANITIZED("the tool cannot be preloaded into programs that lack the sanitizer")

inline const Environment WITH_CPU = {{"KOKKOS_TOOLS_LIBS", "cpu"}, {"LAPSE_TABLE", "0"}};

// The CPU time of a function under the node of this name: "" for none, "*" for any.
inline double cpu_of(const Json &profile, const std::string &function,
                     const std::string &node = "*") {
    double seconds = 0;
    for (const Json &row : profile.value("functions", Json::array())) {
        std::string under =
            row["node"].is_null() ? "" : profile["nodes"][row["node"].get<size_t>()]["name"];
        if (row["name"] == function && (node == "*" || node == under))
            seconds += row["cpu_s"].get<double>();
    }
    return seconds;
}

// A virtual machine's clock goes on while its host has taken the CPU, which adds samples.
MATCHER_P(IsAboutSeconds, expected, "") {
    return arg > 0.6 * expected && arg < 3 * expected;
}

// Waits until a running job's report has a sample of this function.
inline void await_function(const Sandbox &box, const std::string &function) {
    for (int tries = 0; tries < 3000 && cpu_of(report_of(box), function) == 0; tries++)
        usleep(20000);
}

#endif
