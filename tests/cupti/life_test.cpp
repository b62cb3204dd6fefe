// Start-up, exit, kills, forks and limits.
#include "scripted.hpp"

#include <dlfcn.h>
#include <random>

using Life = Scripted;

TEST_F(Life, WithoutADriverThereIsOneMessageAndOtherToolsGoOn) {
    if (dlopen("libcuda.so.1", RTLD_LAZY))
        GTEST_SKIP() << "this machine has a driver";
    Outcome outcome =
        run({test_program("without_gpu")}, {{"KOKKOS_TOOLS_LIBS", "cupti;timer"},
                                            {"LAPSE_TABLE", "0"},
                                            {"CUPTI_PROFILER_METRICS", "kineto__cuda_core_flops"}});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "done\n");
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("no NVIDIA driver"), HasSubstr("Run on a GPU node")));
    EXPECT_EQ(occurrences(outcome.err, "\n"), 1U);
    ASSERT_EQ(files().size(), 1U);
    EXPECT_EQ(named(report()["nodes"], "work")["calls"], 1);
}

TEST_F(Life, AnotherClientGivesOneMessageAndOtherToolsGoOn) {
    Outcome outcome = play("push=A kernel=k pop", {{"KOKKOS_TOOLS_LIBS", "cupti;timer"},
                                                   {"LAPSE_TABLE", "0"},
                                                   {"MOCK_FAIL", "cuptiSubscribe:39"}});
    EXPECT_THAT(outcome.err, HasSubstr("one client at a time. Run without nsys"));
    EXPECT_EQ(occurrences(outcome.err, "\n"), 1U);
    ASSERT_EQ(files().size(), 1U);
    EXPECT_EQ(named(report()["nodes"], "A")["calls"], 1);
}

TEST_F(Life, AFailureAtAnyStepOfTheStartLeavesTheToolIdle) {
    for (std::string function : {"cuptiEnableCallback", "cuptiGetTimestamp",
                                 "cuptiActivityRegisterCallbacks", "cuptiActivityEnable"}) {
        Outcome outcome = play("push=A kernel=k pop", {{"MOCK_FAIL", function + ":43"}});
        EXPECT_THAT(outcome.err, AllOf(HasSubstr(function), HasSubstr("MIG")));
        EXPECT_EQ(occurrences(outcome.err, "\n"), 1U);
        EXPECT_THAT(files(), IsEmpty());
    }
}

TEST_F(Life, AProgramWithNoGpuWorkLeavesNoFiles) {
    EXPECT_THAT(play("push=A pop").err, HasSubstr("saw no CUDA kernel"));
    EXPECT_THAT(files(), IsEmpty());
}

// The mock aborts at any call after its own exit handler.
TEST_F(Life, WorkInFlightOnEveryDeviceIsAwaitedBeforeCudaShutsDown) {
    Json profile = profile_of("push=A late=k=1 device=1 late=k=20 device=2 late=k=300 destroy");
    EXPECT_EQ(microseconds(named(profile["gpu_nodes"], "A")["total_s"]), 321);
    EXPECT_EQ(profile["complete"], true);
    EXPECT_THAT(files(".spool"), IsEmpty());
}

TEST_F(Life, WorkAfterFinalizeIsLeftAlone) {
    Json profile = profile_of("late=k=5 finalize kernel=k=60 wait finalize");
    EXPECT_EQ(microseconds(named(profile["gpu_kernels"], "k")["total_s"]), 5);
}

TEST_F(Life, AKernelThatNeverEndsDoesNotHangTheExit) {
    Outcome outcome = play("kernel=k=5 endless=spin");
    EXPECT_THAT(outcome.err, HasSubstr("still busy"));
    Json kernels = report()["gpu_kernels"];
    EXPECT_EQ(named(kernels, "spin")["untimed"], 1);
    EXPECT_EQ(microseconds(named(kernels, "k")["total_s"]), 5);
}

TEST_F(Life, AFatalErrorKeepsWhatCameBefore) {
    Outcome outcome = play("kernel=k=5 wait report fatal kernel=k");
    EXPECT_THAT(outcome.err, HasSubstr("fell off the bus"));
    EXPECT_EQ(named(report()["gpu_kernels"], "k")["calls"], 1);
}

TEST_F(Life, AForkedChildLeavesCuptiAlone) {
    Outcome outcome =
        play("push=A kernel=k fork push=child kernel=k reset report pop end kernel=k pop");
    EXPECT_EQ(occurrences(outcome.err, "in a forked child"), 1U);
    EXPECT_EQ(files().size(), 2U);
    Json nodes = report()["gpu_nodes"];
    ASSERT_EQ(nodes.size(), 1U);
    EXPECT_EQ(nodes[0]["kernels"], 2);
}

class Killed : public Scripted, public testing::WithParamInterface<const char *> {};
INSTANTIATE_TEST_SUITE_P(Life, Killed, testing::Values("map", "write"),
                         [](const auto &info) { return info.param; });

TEST_P(Killed, AJobKeepsItsFinishedKernels) {
    kill_after("push=A repeat=3 kernel=_Z4stepv=10 end wait late=k hang", 3,
               {{"KOKKOS_TOOLS_LIBS", "timer;cupti"}, {"LAPSE_SPOOL", GetParam()}});
    Json profile = report();
    EXPECT_EQ(profile["complete"], false);
    EXPECT_EQ(microseconds(named(profile["gpu_nodes"], "A")["total_s"]), 30);
    EXPECT_EQ(named(profile["gpu_kernels"], "step()")["calls"], 3);
    EXPECT_THAT(lapse({"status"}).out, HasSubstr("killed"));
}

TEST_F(Life, ADamagedSpoolNeverCrashesTheReader) {
    kill_after("start=S push=A repeat=20 graph copy=9 end wait hang", 80, {});
    const std::string sound = read_file(file(".spool"));
    std::mt19937 random(1);
    for (int round = 0; round < 60; round++) {
        std::string damaged = sound;
        for (int changes = 0; changes < 8;) {
            size_t at = 4096 + random() % (sound.size() - 4096);
            if (sound[at]) {
                damaged[at] = static_cast<char>(random() % 2 ? random() : random() % 24);
                changes++;
            }
        }
        std::string path = write("damaged.spool", damaged).string();
        EXPECT_THAT(lapse({"report", "--all", path}).status, testing::AnyOf(0, 2));
        EXPECT_THAT(lapse({"export", "-o", "out.json", path}).status, testing::AnyOf(0, 2));
    }
}

TEST_F(Life, MemoryStaysFlatAndFiguresOutlastTheTraceLimit) {
    SKIP_IF_SANITIZED("it holds freed memory back");
    const std::string batch = " repeat=1000 kernel=k=1 end wait end resident ";
    Outcome outcome =
        play("push=A late=slow=7 pop push=B repeat=200" + batch + "repeat=1800" + batch,
             {{"LAPSE_TRACE_LIMIT", "24M"}});
    long early_kb = 0;
    long late_kb = 0;
    std::istringstream(outcome.out) >> early_kb >> late_kb;
    EXPECT_GT(early_kb, 0);
    EXPECT_LT(late_kb - early_kb, 6000);
    EXPECT_THAT(outcome.err, HasSubstr("reached its limit"));
    Json nodes = report()["gpu_nodes"];
    EXPECT_EQ(named(nodes, "B")["kernels"], 2000000);
    EXPECT_EQ(microseconds(named(nodes, "A")["total_s"]), 7);
}

TEST_F(Life, ALaunchTakesNoSlowPath) {
    Outcome outcome =
        play("repeat=50 repeat=1000 push=A start=S kernel=k stop=S pop end wait end masks");
    EXPECT_THAT(std::stoi(outcome.out), AllOf(testing::Gt(0), testing::Lt(2000)));
}

TEST_F(Life, AnUnwritableFolderStillGivesTheTable) {
    write("file", "");
    Outcome outcome = play("push=A kernel=k=25 pop", {{"LAPSE_OUTPUT_DIR", "file/out"}});
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("cannot write to"), ContainsRegex("A +1 +25.0us")));
}
