// One test for each rule of CUPTI's that is easy to break. The stand-in names their sources.
#include "scripted.hpp"

namespace {

const Environment by_section{{"CUPTI_PROFILER_METRICS", "sm__inst_executed.sum"}};

class Rules : public Scripted {
  protected:
    Json event_named(const std::string &name) const {
        return named(read_json(file(".gpu.trace.json")), name);
    }

    // In the section's measured ranges. The stand-in counts 7 for each.
    static int counted_microseconds(const Json &profile, const std::string &section) {
        const Json &rows = profile.at("gpu_metrics");
        for (const Json &row : rows)
            if (!row["parent"].is_null() && rows[row["parent"].get<size_t>()]["name"] == section)
                return row["sum"].get<int>() / 7;
        return 0;
    }

    static int lost(const Json &profile, const std::string &loss) {
        return named(profile.at("gpu_losses"), loss)["count"];
    }

    // From the call to the start of its work.
    double delay_s(const std::string &call, const std::string &work) const {
        return 1e-6 *
               (event_named(work)["ts"].get<double>() - event_named(call)["ts"].get<double>());
    }
};

} // namespace

TEST_F(Rules, KernelsHaveTimesAsNoTimestampCallbackIsRegistered) {
    Json kernel = named(profile_of("kernel=k=25")["gpu_kernels"], "k");
    EXPECT_EQ(kernel["untimed"], 0);
    EXPECT_EQ(microseconds(kernel["total_s"]), 25);
}

// The copy waits 1000 s behind the kernel, so no correction could put it there by chance.
TEST_F(Rules, CuptisOwnClockIsConvertedWhicheverItIs) {
    for (const Environment &machine : {Environment{}, Environment{{"MOCK_WSL", "1"}}}) {
        play("kernel=k=1000000000 copy=8", machine);
        EXPECT_NEAR(delay_s("cuLaunchKernel", "copy to device"), 1000, 100);
        std::filesystem::remove_all(directory / "lapse-out");
    }
}

TEST_F(Rules, WorkWithATimeOfAnotherClockIsShownAtItsLaunch) {
    play("foreign=k=25");
    EXPECT_NEAR(delay_s("cuLaunchKernel", "k"), 0, 1e-6);
    EXPECT_NEAR(event_named("k")["dur"].get<double>(), 25, 0.01);
}

TEST_F(Rules, TheTwoVersionsOfTheApiAreNotMixed) {
    EXPECT_THAT(play("kernel=k").err, AllOf(HasSubstr("in 1 kernel"), Not(HasSubstr("lapse: "))));
}

TEST_F(Rules, CuptiIsNotCalledWithoutADriver) {
    Outcome outcome =
        run({test_program("gpu_script"), "init"}, with_tool({{"MOCK_STUB_DRIVER", "1"}}));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("no NVIDIA driver here (libcuda.so.1 is a stub)"));
}

TEST_F(Rules, ATotalSaysHowManyOfItsKernelsCountersLeftUntimed) {
    REQUIRE_COUNTERS();
    Outcome outcome = play("push=R repeat=14 start=S kernel=k=5 stop=S end pop", by_section);
    Json profile = report();
    for (const Json &row :
         {named(profile["gpu_sections"], "S"), named(profile["gpu_nodes"], "R")}) {
        EXPECT_EQ(row["kernels"], 14);
        EXPECT_EQ(row["untimed"], 10);
        EXPECT_EQ(microseconds(row["total_s"]), 20);
    }
    EXPECT_THAT(outcome.err, ContainsRegex("GPU by section.* untimed\nS +14 +20.0us .* 10\n"));
}

TEST_F(Rules, ALaunchOnAnotherDeviceChangesNoContext) {
    REQUIRE_COUNTERS();
    Json profile =
        profile_of("start=A kernel=k=1 device=1 kernel=k=20 device=0 kernel=k=300 stop=A "
                   "start=B kernel=k=4000 device=1 kernel=k=50000 stop=B",
                   by_section);
    EXPECT_EQ(counted_microseconds(profile, "A"), 321);
    EXPECT_EQ(counted_microseconds(profile, "B"), 54000);
}

TEST_F(Rules, ARangeEndsBeforeADeviceResetAndNotInTheResourceCallback) {
    REQUIRE_COUNTERS();
    Json profile = profile_of(
        "start=A kernel=k=1 devicereset kernel=k=20 destroy kernel=k=300 stop=A", by_section);
    EXPECT_EQ(counted_microseconds(profile, "A"), 301);
    EXPECT_EQ(lost(profile, "ranges_without_values"), 1);
}

TEST_F(Rules, NoWaitHoldsALockThatAHostFunctionNeeds) {
    REQUIRE_COUNTERS();
    const std::string host = " hostfunction push=H pop start=I stop=I end ";
    Json profile = profile_of("start=A kernel=k=1" + host + "reset start=B kernel=k=20" + host +
                                  "threads=1 stop=B end stop=A start=C kernel=k=300 "
                                  "hostfunction stop=C end wait start=D kernel=k=4000" +
                                  host + "stop=D",
                              by_section);
    EXPECT_EQ(counted_microseconds(profile, "A"), 20);
    EXPECT_EQ(counted_microseconds(profile, "C"), 300);
    EXPECT_EQ(counted_microseconds(profile, "D"), 4000);
}

TEST_F(Rules, RecordsAreFlushedOnEntryToADeviceReset) {
    Outcome outcome = play("kernel=k=1 wait late=k=20 devicereset waits");
    EXPECT_EQ(outcome.out, "0 waits\n");
    EXPECT_EQ(microseconds(named(report()["gpu_kernels"], "k")["total_s"]), 21);
}

TEST_F(Rules, TheLastRangeEndsOnItsLaunchingThread) {
    REQUIRE_COUNTERS();
    EXPECT_EQ(counted_microseconds(profile_of("start=S late=k=30", by_section), "S"), 30);
}

TEST_F(Rules, ARangeThatNoLaunchingThreadCanEndIsCounted) {
    REQUIRE_COUNTERS();
    Json profile = profile_of("threads=1 start=S kernel=k end", by_section);
    EXPECT_EQ(lost(profile, "ranges_without_values"), 1);
}

TEST_F(Rules, WhatFollowsAnIncompleteRecordIsCounted) {
    Json profile = profile_of("kernel=k late=k incomplete=k repeat=5 kernel=k end");
    EXPECT_EQ(named(profile["gpu_kernels"], "k")["calls"], 2);
    EXPECT_EQ(lost(profile, "dropped_records"), 6);
}

TEST_F(Rules, CopiesAfterAnIncompleteRecordAreCountedByTheirSize) {
    EXPECT_EQ(lost(profile_of("copy=1 incomplete=k repeat=5 copy=1 end"), "dropped_records"), 6);
}

TEST_F(Rules, KernelsWhoseRecordsNeverComeAreCounted) {
    const std::string uncounted = "capture kernel=k captured ";
    EXPECT_EQ(lost(profile_of(uncounted + "repeat=3 kernel=k end",
                              {{"MOCK_FAIL", "cuptiActivityFlushAll:999"}}),
                   "dropped_records"),
              3);
    std::filesystem::remove_all(directory / "lapse-out");
    EXPECT_EQ(lost(profile_of("kernel=k wait report late=k late=k fatal"), "dropped_records"), 2);
}

TEST_F(Rules, ADevicesCountersCanBeCollected) {
    REQUIRE_COUNTERS();
    REQUIRE_HOST_API();
    Json profile =
        profile_of("start=S kernel=k=3 stop=S", {{"CUPTI_PROFILER_METRICS", "nvltx__bytes.sum"}});
    EXPECT_EQ(counted_microseconds(profile, "S"), 3);
}

TEST_F(Rules, ADevicesCountersDoNotMixWithAContexts) {
    REQUIRE_COUNTERS();
    REQUIRE_HOST_API();
    Outcome outcome = lapse(
        {"metrics", "--chip", "GH100", "nvltx__bytes.sum,nvlrx__bytes.sum,sm__inst_executed.sum"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(
        outcome.err,
        HasSubstr(
            "\"nvltx__bytes.sum\" and \"sm__inst_executed.sum\" cannot be collected together"));
}
