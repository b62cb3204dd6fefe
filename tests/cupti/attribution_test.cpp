// What GPU work is charged to, and how reports show it.
#include "scripted.hpp"

using Attribution = Scripted;

TEST_F(Attribution, WorkBelongsToWhereItWasLaunchedAndNothingIsFenced) {
    Outcome outcome = play("push=A kernel=k=100 pop push=B wait pop waits");
    EXPECT_EQ(outcome.out, "0 waits\n");
    Json nodes = report()["gpu_nodes"];
    ASSERT_EQ(nodes.size(), 1U);
    EXPECT_EQ(nodes[0]["name"], "A");
    EXPECT_EQ(nodes[0]["kernels"], 1);
    EXPECT_EQ(microseconds(nodes[0]["total_s"]), 100);
}

TEST_F(Attribution, RegionsIncludeTheirChildren) {
    Json nodes =
        profile_of("kernel=k=1 push=step kernel=k=20 push=idle pop push=solve kernel=k=300 "
                   "copy=4096 pop pop")["gpu_nodes"];
    ASSERT_EQ(nodes.size(), 3U);
    Json step = named(nodes, "step");
    EXPECT_EQ(step["kernels"], 2);
    EXPECT_EQ(step["copies"], 1);
    EXPECT_EQ(step["bytes"], 4096);
    EXPECT_EQ(microseconds(step["total_s"]), 324);
    EXPECT_EQ(microseconds(step["self_s"]), 20);
    EXPECT_EQ(microseconds(step["copy_s"]), 4);
    EXPECT_EQ(nodes[named(nodes, "solve")["parent"].get<size_t>()], step);
    EXPECT_EQ(microseconds(named(nodes, "(no region)")["total_s"]), 1);
}

TEST_F(Attribution, OverlappingAndRepeatedSectionsEachCountOnce) {
    Json sections = profile_of("start=A kernel=k=1 start=B kernel=k=20 start=B kernel=k=300 stop=A "
                               "stop=B kernel=k=4000 stop=B kernel=k=50000 start=A kernel=k=600000 "
                               "stop=A")["gpu_sections"];
    EXPECT_EQ(microseconds(named(sections, "A")["total_s"]), 600321);
    EXPECT_EQ(microseconds(named(sections, "B")["total_s"]), 4320);
    EXPECT_EQ(named(sections, "B")["kernels"], 3);
}

TEST_F(Attribution, OnlyTheLaunchingThreadCounts) {
    Json profile = profile_of("push=main start=S threads=1 kernel=k=1 end kernel=k=20 threads=1 "
                              "stop=S end kernel=k=300 pop");
    EXPECT_EQ(microseconds(named(profile["gpu_sections"], "S")["total_s"]), 20);
    EXPECT_EQ(microseconds(named(profile["gpu_nodes"], "main")["total_s"]), 320);
}

TEST_F(Attribution, ThreadsGiveExactCounts) {
    Json profile = profile_of("threads=8 repeat=20 repeat=100 push=R start=S kernel=k=2 stop=S pop "
                              "end wait end end");
    EXPECT_EQ(named(profile["gpu_sections"], "S")["kernels"], 16000);
    EXPECT_EQ(microseconds(named(profile["gpu_nodes"], "R")["total_s"]), 32000);
    EXPECT_FALSE(profile.contains("gpu_losses"));
}

TEST_F(Attribution, AGraphsKernelsAllCount) {
    Json profile = profile_of("push=build capture kernel=first captured pop push=run repeat=10 "
                              "graph=3 end pop");
    ASSERT_EQ(profile["gpu_nodes"].size(), 1U);
    EXPECT_EQ(named(profile["gpu_nodes"], "run")["kernels"], 30);
    EXPECT_EQ(named(profile["gpu_kernels"], "first")["calls"], 10);
}

TEST_F(Attribution, CopiesAndFillsAreToldApart) {
    Json kernels = profile_of("copy=100 copy=20 peer=3 fill=4")["gpu_kernels"];
    EXPECT_EQ(named(kernels, "copy to device")["bytes"], 120);
    EXPECT_EQ(named(kernels, "copy between devices")["bytes"], 3);
    EXPECT_EQ(named(kernels, "fill")["kind"], "gpu_copy");
}

TEST_F(Attribution, UntimedDroppedAndStrayRecordsAreCountedApart) {
    Outcome outcome =
        play("backwards push=A untimed=k kernel=k=30 kernel=k=10 stray=s=5 drop=17 pop");
    Json profile = report();
    Json kernel = named(profile["gpu_kernels"], "k");
    EXPECT_EQ(kernel["calls"], 3);
    EXPECT_EQ(kernel["untimed"], 1);
    EXPECT_EQ(microseconds(kernel["min_s"]), 10);
    EXPECT_EQ(microseconds(kernel["max_s"]), 30);
    EXPECT_EQ(microseconds(named(profile["gpu_nodes"], "A")["total_s"]), 40);
    EXPECT_EQ(named(profile["gpu_losses"], "dropped_records")["count"], 17);
    EXPECT_EQ(named(profile["gpu_losses"], "unattributed_records")["count"], 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("without a time: 1."), HasSubstr("dropped: 17."),
                                   HasSubstr("no known launch: 1.")));
}

TEST_F(Attribution, AResetLeavesOutWorkLaunchedBeforeIt) {
    Json profile = profile_of("push=A kernel=k=1 wait report late=k=20 reset kernel=k=300 pop");
    EXPECT_EQ(microseconds(named(profile["gpu_nodes"], "A")["total_s"]), 300);
    EXPECT_EQ(named(profile["gpu_kernels"], "k")["calls"], 1);
}

TEST_F(Attribution, TheProgramCanAskForATableSoFar) {
    Outcome outcome = play("push=A kernel=k=25 wait report pop", {{"LAPSE_TABLE", "0"}});
    EXPECT_THAT(outcome.err, ContainsRegex("A +1 +25.0us"));
}

TEST_F(Attribution, KokkosLabelsAreRegions) {
    Outcome outcome = run(command("host=" + tool_path("cupti") +
                                  " push=step start=S for=axpy kernel=k=40 rof stop=S pop waits "
                                  "finalize"));
    EXPECT_EQ(outcome.out, "0 waits\n");
    Json profile = report();
    EXPECT_EQ(named(profile["gpu_nodes"], "axpy")["kind"], "launch");
    EXPECT_EQ(microseconds(named(profile["gpu_nodes"], "step")["total_s"]), 40);
    EXPECT_EQ(named(profile["gpu_sections"], "S")["kernels"], 1);
}

TEST_F(Attribution, AnUnmodifiedKokkosProgramIsCharged) {
    if (!std::filesystem::exists(test_program("kokkos_launches")))
        GTEST_SKIP() << "Kokkos was not found";
    Outcome outcome =
        run({test_program("kokkos_launches")}, {{"KOKKOS_PROFILE_LIBRARY", tool_path("cupti")}});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Json nodes = report()["gpu_nodes"];
    EXPECT_EQ(microseconds(named(nodes, "step")["total_s"]), 40);
    EXPECT_EQ(microseconds(named(nodes, "axpy")["self_s"]), 40);
}

TEST_F(Attribution, KernelNamesAreDemangledAndStayText) {
    Outcome outcome = play("kernel=_Z5saxpyifPfS_ kernel=f kernel=\x1b[2J\xff\"");
    Json kernels = report()["gpu_kernels"];
    EXPECT_EQ(named(kernels, "saxpy(int, float, float*, float*)")["calls"], 1);
    EXPECT_EQ(named(kernels, "f")["calls"], 1);
    EXPECT_EQ(named(kernels, "\x1b[2J\\xff\"")["calls"], 1);
    EXPECT_THAT(outcome.err, Not(HasSubstr("\x1b")));
}

TEST_F(Attribution, TheReportJoinsTheTimersFiguresInEveryFormat) {
    play("start=S push=A kernel=saxpy=250 copy=2048 pop stop=S",
         {{"KOKKOS_TOOLS_LIBS", "timer;cupti"}});
    Json profile = report();
    EXPECT_EQ(profile["complete"], true);
    EXPECT_TRUE(profile.contains("process"));
    EXPECT_EQ(named(profile["sections"], "S")["calls"], 1);
    EXPECT_EQ(named(profile["gpu_sections"], "S")["kernels"], 1);
    EXPECT_THAT(lapse({"report"}).out,
                AllOf(HasSubstr("Call tree"), ContainsRegex("GPU by section.*\nS +1 +254us"),
                      ContainsRegex("GPU by region.*\nA +1 +254us"),
                      ContainsRegex("\nsaxpy +1 +250us"), HasSubstr("2.00KiB")));
    EXPECT_THAT(lapse({"report", "--format", "csv"}).out,
                AllOf(HasSubstr("\ngpu_sections,S,section,0,,1,0.000254,"),
                      HasSubstr("\ngpu_kernels,saxpy,gpu_kernel,0,,1,0.00025,")));
}

TEST_F(Attribution, ADiffShowsASlowerKernel) {
    play("kernel=saxpy=1000000", {{"LAPSE_OUTPUT_DIR", "old"}});
    play("kernel=saxpy=3000000", {{"LAPSE_OUTPUT_DIR", "new"}});
    Outcome outcome = lapse({"diff", "--fail-above", "10", "old", "new"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, ContainsRegex("saxpy .gpu. +1.00s +3.00s .*FAIL"));
}

TEST_F(Attribution, RanksAreMerged) {
    for (const char *rank : {"0", "1"})
        play(std::string("start=S kernel=k=") + rank + "50 stop=S drop=1", as_rank(rank));
    Json profile = report();
    Json section = named(profile["gpu_sections"], "S");
    EXPECT_EQ(microseconds(section["total_s"]), 200);
    EXPECT_EQ(section["ranks"]["max_rank"], 1);
    EXPECT_EQ(named(profile["gpu_losses"], "dropped_records")["count"], 2);
    EXPECT_THAT(lapse({"report"}).out, ContainsRegex("\nS .* 100us +50.0us +150us +1 +2\n"));
}
