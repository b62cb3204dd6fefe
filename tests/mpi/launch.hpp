// Starts real MPI jobs, on shared memory and loopback.
#ifndef LAPSE_TESTS_MPI_LAUNCH_HPP
#define LAPSE_TESTS_MPI_LAUNCH_HPP

#include "report/made_spool.hpp"

#define REQUIRE_MPI()                                                                              \
    if (!HAS_MPI)                                                                                  \
    GTEST_SKIP() << "this build has no MPI library, or is sanitized or emulated, as MPI is not"

inline Words operator+(Words first, const Words &second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline Words launcher(const std::string &mpi, int ranks) {
    Words words = mpi == "mpich"
                      ? Words{HYDRA, "-localhost", "127.0.0.1", "-genv", "UCX_TLS", "self,sm"}
                      : Words{OPEN_MPI,
                              "--allow-run-as-root",
                              "--oversubscribe",
                              "--bind-to",
                              "none",
                              "--mca",
                              "btl",
                              "self,vader",
                              "--mca",
                              "pml",
                              "ob1",
                              "--mca",
                              "osc",
                              "sm",
                              "--mca",
                              "oob_tcp_if_include",
                              "lo",
                              "--mca",
                              "mpi_yield_when_idle",
                              "1"};
    return words + Words{"-n", std::to_string(ranks)};
}

inline Words lapse_run(const std::string &tools = "mpi") {
    return {lapse_path(), "run", "-t", tools, "--"};
}

inline Json status_of(const Sandbox &box) {
    return Json::parse(output_of(box, {"status", "--format", "json"}));
}

#endif
