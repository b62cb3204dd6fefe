// cupti_tool on a real GPU, against known_answers.cu.
#include "support/sandbox.hpp"

#include <csignal>
#include <unistd.h>

namespace {

constexpr int elements = 1 << 20;

class Gpu : public testing::Test, public Sandbox {
  protected:
    void SetUp() override {
        Outcome probe = run({program, "probe"});
        if (probe.status != 0)
            GTEST_SKIP() << "no GPU: " << probe.err;
    }

    Json report() const {
        return Json::parse(lapse({"report", "--format", "json"}).out);
    }

    Json profile_of(const std::string &scenario, Environment environment = {}) {
        environment.emplace("KOKKOS_TOOLS_LIBS", "cupti");
        outcome = run({program, scenario}, environment);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(files(".spool"), testing::IsEmpty());
        Json profile = report();
        EXPECT_FALSE(profile.contains("gpu_losses")) << outcome.err;
        return profile;
    }

    std::vector<Json> events_of(const std::string &category) const {
        std::vector<Json> events;
        for (const Json &event : read_json(file(".gpu.trace.json")))
            if (event.value("cat", "") == category)
                events.push_back(event);
        return events;
    }

    bool may_not_count() const {
        return outcome.err.find("Only administrators") != std::string::npos ||
               outcome.err.find("built without CUPTI's range profiler") != std::string::npos;
    }

    const std::string program = test_program("known_answers");
    Outcome outcome;
};

void expect_spun(const Json &row, int kernels, double seconds) {
    EXPECT_EQ(row["kernels"], kernels) << row;
    EXPECT_NEAR(row["total_s"].get<double>(), seconds, 0.05 * seconds) << row;
}

Json flops_of(const Json &profile, const std::string &subject) {
    const Json &rows = profile.at("gpu_metrics");
    for (const Json &row : rows)
        if (row["name"] == "flops" && rows[row["parent"].get<size_t>()]["name"] == subject)
            return row["sum"];
    return nullptr;
}

} // namespace

TEST_F(Gpu, AKernelLaunchedInAAndAwaitedInBIsAs) {
    Json nodes = profile_of("late")["gpu_nodes"];
    EXPECT_EQ(outcome.out, "still running\n");
    ASSERT_EQ(nodes.size(), 1U);
    expect_spun(named(nodes, "A"), 1, 0.2);
    Json kernel = events_of("gpu_kernel").at(0);
    Json call = events_of("gpu_call").at(0);
    EXPECT_EQ(kernel["name"], "spin(unsigned long long)");
    EXPECT_EQ(kernel["bind_id"], call["bind_id"]);
    // On the host's clock, it starts within moments of its launch.
    EXPECT_NEAR(kernel["ts"].get<double>(), call["ts"].get<double>() + call["dur"].get<double>(),
                50000);
}

TEST_F(Gpu, TwoStreamsOverlapOnTracksOfTheirOwn) {
    Json sections = profile_of("streams")["gpu_sections"];
    expect_spun(named(sections, "left"), 1, 0.2);
    expect_spun(named(sections, "right"), 1, 0.2);
    std::vector<Json> kernels = events_of("gpu_kernel");
    ASSERT_EQ(kernels.size(), 2U);
    EXPECT_NE(kernels[0]["tid"], kernels[1]["tid"]);
    EXPECT_LT(kernels[1]["ts"], kernels[0]["ts"].get<double>() + kernels[0]["dur"].get<double>());
}

TEST_F(Gpu, AGraphOfThreeLaunchedTenTimesIsThirtyKernels) {
    expect_spun(named(profile_of("graph")["gpu_nodes"], "replay"), 30, 0.03);
}

TEST_F(Gpu, CopiesHaveTheirBytes) {
    Json upload = named(profile_of("saxpy")["gpu_nodes"], "upload");
    EXPECT_EQ(upload["copies"], 2);
    EXPECT_EQ(upload["bytes"], 2 * sizeof(float) * elements);
}

TEST_F(Gpu, WorkInFlightAtExitIsTimed) {
    expect_spun(named(profile_of("exit")["gpu_nodes"], "A"), 1, 0.2);
}

TEST_F(Gpu, ADeviceResetLosesNothing) {
    expect_spun(named(profile_of("reset")["gpu_nodes"], "A"), 2, 0.2);
}

TEST_F(Gpu, AKilledJobKeepsItsKernel) {
    Child child = start({program, "hang"}, {{"KOKKOS_TOOLS_LIBS", "cupti"}});
    child.await_output("hanging");
    for (int tries = 0; tries < 30 && !report().contains("gpu_nodes"); tries++)
        sleep(1);
    child.signal(SIGKILL);
    child.wait();
    expect_spun(named(report()["gpu_nodes"], "A"), 1, 0.2);
}

TEST_F(Gpu, SaxpyIsTwoFlopsAnElementBySection) {
    Json profile = profile_of("saxpy", {{"CUPTI_PROFILER_METRICS", "kineto__cuda_core_flops"}});
    if (may_not_count())
        GTEST_SKIP() << outcome.err;
    EXPECT_EQ(flops_of(profile, "once"), 2 * elements) << outcome.err;
    EXPECT_EQ(flops_of(profile, "twice"), 4 * elements);
    EXPECT_EQ(flops_of(profile, "both"), 6 * elements);
}

TEST_F(Gpu, SaxpyIsTwoFlopsAnElementByKernelInSeveralPasses) {
    Json profile =
        profile_of("saxpy", {{"CUPTI_PROFILER_METRICS", "kineto__cuda_core_flops,sm__inst_executed."
                                                        "sum,dram__bytes_read.sum"},
                             {"CUPTI_PROFILER_ENABLE_PER_KERNEL", "true"}});
    if (may_not_count())
        GTEST_SKIP() << outcome.err;
    EXPECT_EQ(flops_of(profile, "saxpy(int, float, float const*, float*)"), 6 * elements)
        << outcome.err;
    EXPECT_EQ(flops_of(profile, "once"), 2 * elements);
    EXPECT_EQ(named(profile["gpu_sections"], "both")["kernels"], 3);
}

TEST_F(Gpu, CountersLeaveACaptureIntact) {
    Json profile = profile_of("graph", {{"CUPTI_PROFILER_METRICS", "sm__inst_executed.sum"}});
    if (may_not_count())
        GTEST_SKIP() << outcome.err;
    EXPECT_EQ(named(profile["gpu_metrics"], "graph")["ranges"], 1) << outcome.err;
}
