// Hardware counters. For each microsecond, the mock counts 2001 flops and 7 of other sums.
#include "scripted.hpp"

namespace {

const std::string flops = "kineto__cuda_core_flops";
const std::string kineto_example =
    flops + ",sm__inst_executed.sum,l1tex__data_bank_conflicts_pipe_lsu.sum";

class Counters : public Scripted {
  protected:
    void SetUp() override {
        REQUIRE_COUNTERS();
    }

    static Environment by_section(const std::string &metrics, Environment more = {}) {
        more["CUPTI_PROFILER_METRICS"] = metrics;
        return more;
    }

    static Environment by_kernel(const std::string &metrics, Environment more = {}) {
        more["CUPTI_PROFILER_ENABLE_PER_KERNEL"] = "true";
        return by_section(metrics, more);
    }

    // The metrics of a section or kernel, in the profile's order.
    static Json under(const Json &profile, const std::string &subject) {
        const Json &rows = profile.at("gpu_metrics");
        Json found = Json::array();
        for (const Json &row : rows)
            if (!row["parent"].is_null() && rows[row["parent"].get<size_t>()]["name"] == subject)
                found.push_back(row);
        return found;
    }

    static Json flops_of(const Json &profile, const std::string &subject) {
        return named(under(profile, subject), "flops");
    }
};

} // namespace

TEST_F(Counters, ASectionGetsItsFlopsWithTheFormula) {
    Outcome outcome = play("kernel=k=1 repeat=2 start=S kernel=k=20 graph stop=S kernel=k=3 end",
                           by_section(flops));
    Json profile = report();
    EXPECT_EQ(flops_of(profile, "S")["sum"], 100 * 2001);
    EXPECT_EQ(flops_of(profile, "S")["ranges"], 2);
    EXPECT_EQ(under(profile, "S").size(), 10U);
    EXPECT_EQ(named(profile["gpu_sections"], "S")["kernels"], 8);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("GPU flops: 200100"), HasSubstr("2 x fma")));
    EXPECT_THAT(lapse({"report", "--format", "csv"}).out,
                ContainsRegex("\ngpu_metrics,flops,metric,[0-9]+,[0-9]+,2,200100,"));
}

TEST_F(Counters, NestedAndOverlappingSectionsAreExact) {
    Json profile = profile_of("start=A kernel=k=1 start=B kernel=k=20 stop=B kernel=k=300 start=C "
                              "kernel=k=4000 stop=A kernel=k=50000",
                              by_section(flops));
    EXPECT_EQ(flops_of(profile, "A")["sum"], 4321 * 2001);
    EXPECT_EQ(flops_of(profile, "B")["sum"], 20 * 2001);
    EXPECT_EQ(flops_of(profile, "C")["sum"], 54000 * 2001);
    EXPECT_EQ(flops_of(profile, "(all ranges)")["sum"], 54321 * 2001);
}

TEST_F(Counters, ThreadsAndDevicesKeepTheirRangesApart) {
    Json profile = profile_of("threads=4 repeat=20 start=A kernel=k=1 stop=A kernel=k=9 end end "
                              "start=B kernel=k=2 device=1 kernel=k=30 devicereset kernel=k=400 "
                              "threads=1 stop=B end",
                              by_section(flops, {{"CUPTI_PROFILER_MAX_RANGES", "1000"}}));
    EXPECT_EQ(flops_of(profile, "A")["sum"], 80 * 2001);
    EXPECT_EQ(flops_of(profile, "B")["sum"], 432 * 2001);
}

TEST_F(Counters, ACaptureIsNotDisturbed) {
    for (const Environment &mode : {by_section(flops), by_kernel(flops)}) {
        Json profile =
            profile_of("start=A kernel=k=1 capture kernel=k=20 stop=A start=B kernel=k=20 "
                       "captured graph stop=B",
                       mode);
        EXPECT_EQ(flops_of(profile, "A")["sum"], 2001);
        EXPECT_EQ(flops_of(profile, "B")["sum"], 30 * 2001);
        std::filesystem::remove_all(directory / "lapse-out");
    }
}

TEST_F(Counters, ACaptureBeforeTheFirstEventIsNotDisturbed) {
    Json profile = profile_of("capture start=A kernel=k captured graph stop=A", by_section(flops));
    EXPECT_EQ(flops_of(profile, "A")["sum"], 30 * 2001);
}

TEST_F(Counters, EachKernelGetsItsMetricsInTheOrderGiven) {
    Json profile = profile_of("start=S kernel=_Z1av=2 kernel=b=30 stop=S kernel=_Z1av=400",
                              by_kernel(kineto_example));
    Json metrics = under(profile, "a()");
    ASSERT_EQ(metrics.size(), 12U);
    EXPECT_EQ(metrics[0]["sum"], 402 * 2001);
    EXPECT_EQ(metrics[1]["name"], "smsp__sass_thread_inst_executed_op_dadd_pred_on.sum");
    EXPECT_EQ(metrics[10]["name"], "sm__inst_executed.sum");
    EXPECT_EQ(metrics[11]["name"], "l1tex__data_bank_conflicts_pipe_lsu.sum");
    EXPECT_EQ(metrics[11]["min"], 14);
    EXPECT_EQ(metrics[11]["max"], 2800);
    EXPECT_EQ(flops_of(profile, "S")["sum"], 32 * 2001);
}

TEST_F(Counters, ARateIsShownAsAMeanAndNeverSummed) {
    Outcome outcome = play("repeat=3 kernel=k end", by_kernel("lts__t_sector_hit_rate.pct"));
    EXPECT_THAT(outcome.err, ContainsRegex("lts__t_sector_hit_rate.pct +50\n"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("flops")));
}

TEST_F(Counters, RangesPastTheLimitAreCounted) {
    const std::string metric = "sm__inst_executed.sum";
    const Environment given{{"CUPTI_PROFILER_MAX_RANGES", "42"}};
    const std::vector<std::pair<Environment, int>> cases{{by_section(metric), 10},
                                                         {by_kernel(metric), 1500},
                                                         {by_section(metric, given), 42},
                                                         {by_kernel(metric, given), 42}};
    for (const auto &[environment, limit] : cases) {
        Outcome outcome = play("repeat=1600 start=S kernel=k=1 stop=S end", environment);
        Json profile = report();
        EXPECT_EQ(named(profile["metadata"], "CUPTI_PROFILER_MAX_RANGES")["value"],
                  std::to_string(limit));
        EXPECT_EQ(named(under(profile, "S"), metric)["sum"], 7 * limit);
        EXPECT_EQ(named(profile["gpu_losses"], "ranges_past_limit")["count"], 1600 - limit);
        EXPECT_EQ(occurrences(outcome.err, "lapse: "), 1U);
        EXPECT_THAT(outcome.err, HasSubstr("past the limit: " + std::to_string(1600 - limit)));
    }
}

TEST_F(Counters, RangesThatCuptiDropsAreCounted) {
    Json profile = profile_of("graph=300", by_kernel(flops));
    EXPECT_EQ(flops_of(profile, "(graph)")["ranges"], 256);
    EXPECT_EQ(named(profile["gpu_losses"], "ranges_without_values")["count"], 44);
}

TEST_F(Counters, AResetStartsTheLimitAfresh) {
    Json profile =
        profile_of("repeat=12 start=S kernel=k=1 stop=S end reset start=S kernel=k=5 stop=S",
                   by_section(flops));
    EXPECT_EQ(flops_of(profile, "S")["sum"], 5 * 2001);
    EXPECT_FALSE(profile.contains("gpu_losses"));
}

TEST_F(Counters, AKinetoConfigFileIsRead) {
    write("kineto.conf", "# counters\r\nCUPTI_PROFILER_METRICS = kineto__tensor_core_insts , "
                         "dram__bytes_read.sum\r\nCUPTI_PROFILER_ENABLE_PER_KERNEL=True\r\n"
                         "CUPTI_PROFILER_MAX_RANGES = 42\r\n");
    Json profile = profile_of("kernel=k=1", {{"LAPSE_CONFIG", "kineto.conf"}});
    Json metrics = under(profile, "k");
    ASSERT_EQ(metrics.size(), 2U);
    EXPECT_EQ(metrics[0]["name"], "sm__inst_executed_pipe_tensor.sum");
    EXPECT_EQ(metrics[1]["name"], "dram__bytes_read.sum");
    EXPECT_EQ(named(profile["metadata"], "CUPTI_PROFILER_MAX_RANGES")["value"], "42");
}

TEST_F(Counters, EachRefusalIsOneMessageWithTheCureAndTracingGoesOn) {
    REQUIRE_HOST_API();
    const std::vector<std::pair<Environment, std::string>> cases{
        {by_section(kineto_example), "passes on GH100.*Set CUPTI_PROFILER_ENABLE_PER_KERNEL=true"},
        {by_section("dram__bytes_read.sum,bogus.sum"), "no metric \"bogus.sum\"\\. `lapse metrics"},
        {by_section(flops, {{"MOCK_FAIL", "cuptiProfilerInitialize:35"}}), "CAP_SYS_ADMIN"},
        {by_kernel(flops, {{"MOCK_FAIL", "cuptiProfilerGetCounterAvailability:35"}}), "as root"},
        {by_section(flops, {{"MOCK_FAIL", "cuptiRangeProfilerEnable:26"}}), "DCGM"},
        {by_section(flops, {{"MOCK_FAIL", "cuptiRangeProfilerStart:26"}}), "DCGM"},
        {by_kernel(flops, {{"MOCK_FAIL", "cuptiRangeProfilerDecodeData:999"}}), "nvidia-smi"},
    };
    for (const auto &[environment, cure] : cases) {
        Outcome outcome = play("repeat=3 start=S kernel=k stop=S end", environment);
        EXPECT_THAT(outcome.err, ContainsRegex(cure));
        EXPECT_EQ(occurrences(outcome.err, "lapse: "), 1U) << outcome.err;
        Json profile = report();
        EXPECT_EQ(named(profile["gpu_sections"], "S")["kernels"], 3);
        EXPECT_FALSE(profile.contains("gpu_metrics"));
    }
}

TEST_F(Counters, TooManyPassesAreRefusedBeforeAnySection) {
    REQUIRE_HOST_API();
    EXPECT_THAT(play("kernel=k", by_section(kineto_example)).err, HasSubstr("passes on GH100"));
}

TEST_F(Counters, AProgramWithNoSectionsIsToldWhatToDo) {
    EXPECT_THAT(play("push=A kernel=k pop", by_section(flops)).err,
                HasSubstr("no kernel was launched inside a section"));
}

TEST_F(Counters, AKilledJobKeepsItsEndedRanges) {
    kill_after("start=S kernel=k=3 stop=S hang", 1, by_section(flops));
    EXPECT_EQ(flops_of(report(), "S")["sum"], 3 * 2001);
}
