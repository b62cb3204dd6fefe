// `lapse metrics`, on the real CUPTI host API.
#include "scripted.hpp"

class Metrics : public Scripted {
  protected:
    void SetUp() override {
        REQUIRE_COUNTERS();
        REQUIRE_HOST_API();
    }

    Outcome check(const std::string &metrics, const Environment &environment = {}) const {
        return lapse({"metrics", "--chip", "GH100", metrics}, environment);
    }
};

TEST_F(Metrics, KinetosNamesExpandInOrderAndOnce) {
    std::string expected = "sm__inst_executed_pipe_tensor.sum\n";
    for (std::string op : {"dadd", "dfma", "dmul", "hadd", "hfma", "hmul", "fadd", "ffma", "fmul"})
        expected += "smsp__sass_thread_inst_executed_op_" + op + "_pred_on.sum\n";
    Outcome outcome =
        lapse({"metrics", "--chip", "h100", "kineto__tensor_core_insts,,kineto__cuda_core_flops",
               "sm__inst_executed_pipe_tensor.sum"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, testing::StartsWith(expected + "\n2 passes on GH100: too many"));
}

TEST_F(Metrics, PassesAreCounted) {
    EXPECT_THAT(check("kineto__cuda_core_flops").out, HasSubstr("1 pass on GH100: fits"));
    EXPECT_THAT(check("sm__throughput.avg.pct_of_peak_sustained_elapsed").out,
                ContainsRegex("[2-9] passes.*ENABLE_PER_KERNEL=true"));
}

TEST_F(Metrics, TheLimitOnRangesReadsBack) {
    const std::string metric = "dram__bytes_read.sum";
    EXPECT_THAT(check(metric).out, HasSubstr("up to 10 ranges"));
    EXPECT_THAT(check(metric, {{"CUPTI_PROFILER_ENABLE_PER_KERNEL", "yes"}}).out,
                HasSubstr("up to 1500 ranges"));
    EXPECT_THAT(check(metric, {{"CUPTI_PROFILER_MAX_RANGES", "42"}}).out,
                HasSubstr("up to 42 ranges"));
}

TEST_F(Metrics, OnlyTheWrongNamesAreNamed) {
    Outcome outcome = check("dram__bytes_read.sum,bogus,sm__inst_executed,dram__bytes_write.sum");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("no metric \"bogus\", \"sm__inst_executed\" (it lacks a "
                                       "suffix such as .sum). "));
}

TEST_F(Metrics, ListedNamesAreAccepted) {
    Outcome listed = lapse({"metrics", "--chip", "GA100"});
    EXPECT_THAT(listed.out, ContainsRegex("\ndram__bytes_read.sum\t[^\n]*bytes"));
    std::istringstream lines(listed.out);
    Words sample{"metrics", "--chip", "GA100"};
    std::string last;
    size_t count = 0;
    for (std::string line; std::getline(lines, line); count++) {
        last = line.substr(0, line.find('\t'));
        if (count % 100 == 0)
            sample.push_back(last);
    }
    sample.push_back(last);
    EXPECT_GT(count, 1000U);
    Outcome checked = lapse(sample);
    EXPECT_EQ(checked.status, 0) << checked.err;
}

TEST_F(Metrics, AMissingOrUnknownChipGetsTheList) {
    for (const Words &words : {Words{"metrics"}, Words{"metrics", "--chip", "RTX9000"}}) {
        Outcome outcome = lapse(words);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("--chip"), HasSubstr(" GH100")));
    }
}

TEST(Linking, NothingNeedsCudaToLoad) {
    for (const std::string &path : {lapse_path(), tool_path("cupti")}) {
        Outcome outcome = Sandbox().run({"readelf", "--dynamic", path});
        EXPECT_THAT(outcome.out, AllOf(HasSubstr("libc.so"), Not(HasSubstr("[libcu"))));
    }
}
