// What each sequence of calls means, sensible or not, in the profile and in the trace.
#include "recording.hpp"

using testing::HasSubstr;

TEST_P(Recording, StartAndStopMakeOneCall) {
    play("init; create 1 A; start 1; sleep 2000; stop 1; destroy 1; finalize");
    expect_no_message();
    EXPECT_EQ(profile()["complete"], true);
    EXPECT_EQ(section("A")["calls"], 1);
    EXPECT_EQ(section("A")["unfinished"], 0);
    for (const char *figure : {"total_s", "min_s", "max_s"})
        EXPECT_THAT(section("A")[figure].get<double>(), Within(between(2, 4)));
    ASSERT_EQ(spans("A").size(), 1);
    EXPECT_THAT(spans("A")[0].length_s, Within(between(2, 4)));
    EXPECT_EQ(sandbox.files().size(), 3) << "the script, the profile and the trace";
}

TEST_P(Recording, TheSystemClockGivesTheSameTimes) {
    play("push A; sleep 2000; pop", {{"LAPSE_CLOCK", "monotonic"}});
    EXPECT_THAT(node("A")["total_s"].get<double>(), Within(between(0, 2)));
    EXPECT_THAT(spans("A").at(0).length_s, Within(between(0, 2)));
}

TEST_P(Recording, RecursionCountsItsTimeOnce) {
    play("create 1 A; start 1; sleep 1000; start 1; sleep 1000; stop 1; sleep 1000; stop 1");
    EXPECT_EQ(section("A")["calls"], 2);
    for (const char *figure : {"total_s", "min_s", "max_s"})
        EXPECT_THAT(section("A")[figure].get<double>(), Within(between(1, 7)));
    ASSERT_EQ(spans("A").size(), 2);
    EXPECT_THAT(spans("A")[1].length_s, Within(between(3, 5)));
}

TEST_P(Recording, RecursionThroughNewHandlesCountsItsTimeOnce) {
    play("create 1 A; start 1; create 2 A; start 2; sleep 2000; stop 2; destroy 2; stop 1");
    EXPECT_EQ(section("A")["calls"], 2);
    EXPECT_EQ(section("A")["unfinished"], 0);
    EXPECT_THAT(section("A")["total_s"].get<double>(), Within(between(1, 7)));
}

TEST_P(Recording, OverlappingSectionsKeepTheirTimes) {
    REQUIRE_PERFETTO();
    play("create 1 A; create 2 B; start 1; sleep 3000; start 2; sleep 2000; stop 1; sleep 2000;"
         "stop 2");
    Trace trace = sound_trace(sandbox.file(".trace.json"));
    ASSERT_EQ(trace.slices.size(), 2);
    EXPECT_THAT(section("A")["total_s"].get<double>(), Within(between(2, 6)));
    EXPECT_THAT(section("B")["total_s"].get<double>(), Within(between(4, 8)));
    EXPECT_THAT(named(trace.slices, "A")["dur"].get<double>() * 1e-9, Within(between(2, 6)));
    EXPECT_THAT(named(trace.slices, "B")["dur"].get<double>() * 1e-9, Within(between(4, 8)));
}

TEST_P(Recording, OnlySectionsThatDoNotNestLeaveTheirThread) {
    play("create 1 nests; create 2 outlasts; push R; start 1; stop 1; start 2; pop; stop 2");
    EXPECT_FALSE(spans("R").at(0).async);
    EXPECT_FALSE(spans("nests").at(0).async);
    EXPECT_TRUE(spans("outlasts").at(0).async);
}

TEST_P(Recording, AStopElsewhereClosesTheOldestStart) {
    play("create 1 A; 1 start 1; sleep 2000; 2 start 1; sleep 1000; stop 1; sleep 3000; 2 stop 1");
    expect_no_message();
    Bounds total = between(1, 5);
    total += between(3, 7);
    EXPECT_EQ(section("A")["calls"], 2);
    EXPECT_EQ(section("A")["cross_thread"], 1);
    EXPECT_THAT(section("A")["total_s"].get<double>(), Within(total));
    EXPECT_THAT(spans("A").at(0).length_s, Within(between(1, 5)));
    EXPECT_EQ(spans("A").at(0).args["cross_thread"], true);
}

TEST_P(Recording, ASectionOutlivesItsThreadButARegionDoesNot) {
    play("create 1 A; 1 start 1; 1 push R; 1 exit; sleep 2000; stop 1");
    EXPECT_EQ(section("A")["unfinished"], 0);
    EXPECT_THAT(section("A")["total_s"].get<double>(), Within(between(1, 5)));
    EXPECT_EQ(node("R")["unfinished"], 1);
    EXPECT_THAT(node("R")["total_s"].get<double>(), Within(between(2, 3)));
    EXPECT_THAT(spans("R").at(0).length_s, Within(between(2, 3)));
    EXPECT_EQ(spans("R").at(0).args["unfinished"], true);
}

TEST_P(Recording, AStopWithNoStartIsCounted) {
    play("create 1 A; stop 1; start 1; stop 1; stop 1");
    expect_one_message("stopped with no start");
    EXPECT_EQ(section("A")["unmatched"], 2);
    EXPECT_EQ(section("A")["calls"], 1);
    EXPECT_EQ(spans("A").size(), 1);
}

TEST_P(Recording, ASurplusPopIsCountedAndLaterRegionsAreRecorded) {
    play("push A; pop; pop; pop; push B; pop");
    expect_one_message("with none open");
    EXPECT_EQ(profile()["process"]["unmatched_ends"], 2);
    for (const char *name : {"A", "B"}) {
        EXPECT_EQ(node(name)["calls"], 1);
        EXPECT_EQ(node(name)["parent"], nullptr);
        EXPECT_EQ(spans(name).size(), 1);
    }
}

TEST_P(Recording, WhatIsOpenAtADestroyOrTheEndIsUnfinished) {
    play("create 1 A; create 2 B; start 1; 1 start 1; destroy 1; start 2; push R; sleep 1000");
    expect_no_message();
    EXPECT_EQ(section("A")["unfinished"], 2);
    EXPECT_THAT(spans("A").at(0).length_s, Within(between(2, 4)));
    EXPECT_EQ(section("B")["unfinished"], 1);
    EXPECT_EQ(node("R")["unfinished"], 1);
    EXPECT_GE(node("R")["total_s"], 0.001);
    for (const char *name : {"A", "B", "R"})
        EXPECT_EQ(spans(name).at(0).args["unfinished"], true);
}

TEST_P(Recording, AStaleHandleLeavesItsSuccessorAlone) {
    play("create 1 A; destroy 1; create 2 B; start 2; destroy 1; stop 1; start 1; stop 2");
    expect_one_message("\nlapse: a section");
    EXPECT_EQ(section("B")["calls"], 1);
    EXPECT_EQ(section("B")["unfinished"], 0);
    EXPECT_THAT(section("B")["total_s"].get<double>(), Within(between(3, 7)));
}

TEST_P(Recording, AnInventedIdIsIgnored) {
    play("create 1 A; invent 2 0x100000001; invent 3 0x7654321076543210; start 2; stop 3;"
         "destroy 2; start 1; stop 1");
    expect_one_message("\nlapse: a section");
    EXPECT_EQ(profile()["sections"].size(), 1);
    EXPECT_EQ(section("A")["calls"], 1);
}

TEST_P(Recording, EveryKindOfSpanJoinsTheTree) {
    REQUIRE_PERFETTO();
    play("push step; kernel 1 f 0; end_kernel 1; kernel 1 r 1; end_kernel 1; kernel 1 s 2;"
         "end_kernel 1; copy Host Cuda 4096; fence 1 wait; end_fence 1; end_copy; mark m; pop");
    expect_no_message();
    Trace trace = sound_trace(sandbox.file(".trace.json"));
    EXPECT_EQ(trace.slices.size(), 7);
    Json nodes = profile()["nodes"];
    for (auto [name, kind, parent] : {std::tuple{"f", "parallel_for", "step"},
                                      {"r", "parallel_reduce", "step"},
                                      {"s", "parallel_scan", "step"},
                                      {"Host -> Cuda", "copy", "step"},
                                      {"wait", "fence", "Host -> Cuda"}}) {
        EXPECT_EQ(node(name)["kind"], kind);
        EXPECT_EQ(nodes[node(name)["parent"].get<size_t>()]["name"], parent);
        EXPECT_EQ(named(trace.slices, name)["category"], kind);
        EXPECT_EQ(named(trace.slices, name)["parent"], parent);
    }
    EXPECT_EQ(node("Host -> Cuda")["bytes"], 4096);
    EXPECT_EQ(spans("Host -> Cuda").at(0).args["bytes"], 4096);
    EXPECT_EQ(named(profile()["marks"], "m")["count"], 1);
}

TEST_P(Recording, AKernelsEndClosesThatKernelAndNoOtherSpan) {
    play("push outer; kernel 1 K; push inner; end_kernel 1; push next; pop; sleep 1000; pop; sleep "
         "1000; pop");
    expect_no_message();
    EXPECT_EQ(node("inner")["unfinished"], 0);
    EXPECT_EQ(node("next")["parent"], 0);
    for (auto [name, first, last] : {std::tuple{"outer", 0, 9}, {"K", 1, 3}, {"inner", 2, 7}}) {
        EXPECT_THAT(node(name)["total_s"].get<double>(), Within(between(first, last))) << name;
        EXPECT_THAT(spans(name).at(0).length_s, Within(between(first, last))) << name;
    }
}

TEST_P(Recording, TimeAfterAParentsEndIsNoPartOfTheParent) {
    for (bool ends : {true, false}) {
        std::filesystem::remove_all(sandbox.directory / "lapse-out");
        play(std::string("kernel 1 K; sleep 9000; push inner; end_kernel 1; sleep 3000") +
             (ends ? "; pop" : ""));
        double total_s = node("K")["total_s"], outlasting_s = node("inner")["outlasting_s"];
        EXPECT_GE(outlasting_s, 0.0029);
        EXPECT_THAT(node("K")["self_s"].get<double>(), Within(between(0, 2)));
        EXPECT_NEAR(profile()["uninstrumented_min_s"],
                    profile()["wall_s"].get<double>() - total_s - outlasting_s, 1e-8);
    }
}

TEST_P(Recording, OnlyTheTimerFencesAndOnlyGpuKernels) {
    play("set_fence; kernel 1 cpu 0 0x1000001; end_kernel 1; kernel 1 gpu 0 0x2000001; end_kernel "
         "1");
    EXPECT_EQ(occurrences(outcome.err, "fenced\n"), 2);
    EXPECT_EQ(profile()["process"]["fenced"], true);
    EXPECT_EQ(profile()["nodes"].size(), 2) << "the fences are hidden";
    EXPECT_EQ(node("gpu")["kind"], "parallel_for");
    EXPECT_EQ(read_spans(sandbox.file(".trace.json")).size(), 2);
    EXPECT_EQ(spans("gpu").at(0).kind, "parallel_for");

    std::filesystem::remove_all(sandbox.directory / "lapse-out");
    play("set_fence; kernel 1 gpu 0 0x2000001; end_kernel 1", {{"TOOL", "trace"}});
    EXPECT_EQ(occurrences(outcome.err, "fenced\n"), 0);
    EXPECT_EQ(spans("gpu").at(0).kind, "launch");
}

TEST_P(Recording, AGpuKernelWithNoFenceIsALaunch) {
    play("kernel 1 gpu 0 0x2000001; end_kernel 1");
    EXPECT_EQ(profile()["process"]["fenced"], false);
    EXPECT_EQ(node("gpu")["kind"], "launch");
}

TEST_P(Recording, MemoryPeaksKeepTheLabelsLiveThen) {
    play("allocate Host a 16 100; allocate Host b 32 50; free Host a 16 100; allocate Host c 48 70;"
         "allocate Odd d 16 7; allocate Host null 0 0; free Host unknown 64 9; kernel 1 %00;"
         "end_kernel 1");
    expect_no_message();
    Json memory = profile()["memory"];
    EXPECT_EQ(memory.size(), 5) << memory;
    EXPECT_EQ(named(memory, "Host")["peak_bytes"], 150);
    EXPECT_EQ(named(memory, "a")["peak_bytes"], 100);
    EXPECT_EQ(named(memory, "b")["peak_bytes"], 50);
    EXPECT_EQ(named(memory, "Odd")["peak_bytes"], 7);
    std::vector<int> live;
    for (const Span &sample : spans("Host"))
        live.push_back(sample.args["bytes"]);
    EXPECT_THAT(live, testing::ElementsAre(100, 150, 50, 120));
}

TEST_P(Recording, CallsOutsideInitAndFinalizeMakeOneReport) {
    play("push A; pop; init; push A; pop; finalize; finalize; push A; pop; 1 push B; 1 pop");
    EXPECT_EQ(occurrences(outcome.err, "Lapse profile"), 1);
    EXPECT_EQ(node("A")["calls"], 2);
    EXPECT_EQ(spans("A").size(), 2);
}

TEST_P(Recording, NamesStayText) {
    REQUIRE_PERFETTO();
    const std::map<std::string, std::string> names = {
        {"%22q%5c", "\"q\\"},
        {"a%0ab", "a\nb"},
        {"%1b[31m", "\x1b[31m"},
        {"%ff", "\\xff"},
        {"計算", "計算"},
        {"</script>", "</script>"},
        {"=1+1", "=1+1"},
        {"%ed%a0%80", "\\xed\\xa0\\x80"},
        {std::string(5000, 'x') + "1", std::string(5000, 'x') + "1"},
        {std::string(5000, 'x') + "2", std::string(5000, 'x') + "2"}};
    std::string script;
    for (const auto &[typed, shown] : names)
        script.append("push ").append(typed).append("; pop;");
    play(script);
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("\x1b")));
    Trace trace = sound_trace(sandbox.file(".trace.json"));
    for (const auto &[typed, shown] : names) {
        EXPECT_EQ(node(shown)["calls"], 1);
        EXPECT_EQ(trace.all(shown).size(), 1) << shown;
    }
}

TEST_P(Recording, AnEarlierRunsFilesAreNeverOverwritten) {
    write_script("push A; pop");
    // exec keeps the pid, as a container does from one run to the next.
    run({"sh", "-c",
         "mkdir lapse-out; for kind in profile trace; do echo old >lapse-out/$(uname "
         "-n)-$$.$kind.json;"
         "done; exec \"$0\"",
         command("play")[0]});
    std::vector<std::string> contents;
    for (const Path &path : sandbox.files(".json"))
        contents.push_back(read_file(path));
    EXPECT_EQ(contents.size(), 4);
    EXPECT_EQ(std::count(contents.begin(), contents.end(), "old\n"), 2);
}

TEST_P(Recording, OnlyRankZeroPrintsItsTable) {
    Environment rank = {{"OMPI_COMM_WORLD_SIZE", "2"}, {"PMIX_NAMESPACE", "job"}};
    for (const char *number : {"0", "1"}) {
        rank["OMPI_COMM_WORLD_RANK"] = number;
        play("push A; pop", rank);
        EXPECT_EQ(occurrences(outcome.err, "rank 0 of 2"), *number == '0') << outcome.err;
        EXPECT_EQ(outcome.err.empty(), *number == '1');
    }
    EXPECT_EQ(named(report()["nodes"], "A")["calls"], 2);
}

TEST_P(Recording, AnIdThatComesRoundAgainIsANewSection) {
    for (int between_them : {1021, 1022, 1023}) {
        std::filesystem::remove_all(sandbox.directory / "lapse-out");
        std::string script = "create 1 A; 1 start 1; 1 stop 1; destroy 1;";
        for (int i = 0; i < between_them; i++)
            script += "create 1 other; destroy 1;";
        play(script + "create 1 B; 1 start 1; 1 stop 1");
        EXPECT_EQ(section("A")["calls"], 1);
        EXPECT_EQ(section("B")["calls"], 1);
    }
}

TEST_P(Recording, WallTimeIncludesWhatCameBeforeTheFirstCall) {
    play("sleep 50000; push A; pop");
    EXPECT_GE(profile()["wall_s"], 0.0499);
    EXPECT_GE(profile()["uninstrumented_min_s"], 0.0499);
}

TEST_P(Recording, ProfilingCanBeSwitchedOff) {
    play("init; create 1 A; start 1; push R; pop; pop; stop 1; finalize",
         {{"LAPSE_PROFILING", "0"}});
    EXPECT_EQ(outcome.err, "");
    EXPECT_EQ(sandbox.files().size(), 1) << "only the script";
}

TEST_P(Recording, RepeatedMetadataKeepsItsLastValueAndTakesNoRoom) {
    std::string script;
    for (int step = 0; step < 2000; step++)
        script += "metadata step " + std::to_string(step) + ";";
    play(script + "metadata step end; metadata steps 2000");
    EXPECT_EQ(named(profile()["metadata"], "step")["value"], "end");
    EXPECT_EQ(named(profile()["metadata"], "steps")["value"], "2000");
    EXPECT_LT(occurrences(read_file(sandbox.file(".trace.json")), "lapse_metadata"), 10);
}
