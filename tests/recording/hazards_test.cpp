// Whatever a program does to its process, it runs on unharmed and the results are right.
#include "recording.hpp"

#include <unistd.h>

using testing::HasSubstr;

namespace {

const int half = 5000;

} // namespace

#define SURVIVES(Name, scenario, precondition)                                                     \
    TEST_P(Recording, SurvivesAProgramThat##Name) {                                                \
        precondition;                                                                              \
        run(command("hazards", {scenario, std::to_string(half)}));                                 \
        EXPECT_EQ(outcome.out, "");                                                                \
        EXPECT_EQ(node("work")["calls"], 2 * half);                                                \
        EXPECT_EQ(spans("work").size(), 2 * half);                                                 \
        EXPECT_EQ(sandbox.file(".profile.json").parent_path(), sandbox.directory / "lapse-out");   \
        EXPECT_TRUE(sandbox.files(".spool").empty());                                              \
    }

SURVIVES(RunsCommands, "runs_commands", )
SURVIVES(ReusesDescriptors, "reuses_descriptors", SKIP_IF_EMULATED("it has descriptors of its own"))
SURVIVES(RunsOutOfDescriptors, "runs_out_of_descriptors",
         SKIP_IF_EMULATED("it has descriptors of its own"))
SURVIVES(HasNoStandardStreams, "has_no_standard_streams", )
SURVIVES(HasABrokenStderr, "has_a_broken_stderr", )
SURVIVES(ChangesDirectory, "changes_directory", )
SURVIVES(RemovesTheOutput, "removes_the_output", )
SURVIVES(TrapsFloatingPoint, "traps_floating_point", )
SURVIVES(ReliesOnErrno, "keeps_errno", )
SURVIVES(CancelsAThread, "cancels_a_thread", )
SURVIVES(HasASmallStack, "has_a_small_stack", SKIP_IF_SANITIZED("it needs more stack"))
SURVIVES(LeavesByPthreadExit, "leaves_by_pthread_exit",
         SKIP_IF_SANITIZED("it has a thread of its own"))
SURVIVES(RecordsInASignalHandler, "records_in_a_signal_handler",
         SKIP_IF_EMULATED("its handlers take longer than the timer's interval"))

TEST_P(Recording, AnExitFromASignalHandlerLeavesTheWholeResult) {
    SKIP_IF_SANITIZED("it forbids that");
    for (const char *scenario : {"exits_in_a_signal_handler", "exits_while_in_malloc"}) {
        for (int round = 0; round < 5; round++) {
            std::filesystem::remove_all(sandbox.directory / "lapse-out");
            run(command("hazards", {scenario, "100"}));
            bool has_spool = !sandbox.files(".spool").empty();
            EXPECT_THAT(outcome.err, HasSubstr(has_spool ? "lapse report '" : "Lapse profile"));
            EXPECT_EQ(report()["complete"], true);
            EXPECT_EQ(named(report()["nodes"], "work")["calls"], 200);
        }
        EXPECT_EQ(occurrences(read_file(exported()), R"("name":"work")"), 200);
    }
}

TEST_P(Recording, NumbersKeepTheirPointInAnyLocale) {
    SKIP_IF_EMULATED("it has no locales");
    if (sandbox.run({"sh", "-c", "localedef -i de_DE -f ISO-8859-1 ./commas"}).status)
        GTEST_SKIP() << "needs localedef and the locale sources";
    run(command("hazards", {"uses_decimal_commas", "1"}),
        {{"LOCPATH", sandbox.directory}, {"LC_ALL", "commas"}, {"LSAN_OPTIONS", "detect_leaks=0"}});
    EXPECT_GT(node("work")["total_s"], 0);
    EXPECT_EQ(spans("work").size(), 2);
    EXPECT_THAT(outcome.err, testing::Not(testing::ContainsRegex("[0-9],[0-9]%")));
}

TEST_P(Recording, EightThreadsGiveExactCounts) {
    run(command("hazards", {"eight_threads", "2000"}));
    expect_no_message();
    EXPECT_EQ(section("shared")["calls"], 16000);
    EXPECT_EQ(section("shared").value("cross_thread", 0), 0);
    EXPECT_EQ(node("inner")["calls"], 16000);
    EXPECT_EQ(read_spans(sandbox.file(".trace.json")).size(), 32000);
}

TEST_P(Recording, StopsThatRaceWithStartsOnOtherThreadsAllPair) {
    run(command("hazards", {"hand_offs", "3000"}));
    expect_no_message();
    EXPECT_EQ(section("shared")["calls"], 6000);
    EXPECT_EQ(section("shared")["cross_thread"], 6000);
    EXPECT_EQ(section("shared")["unfinished"], 0);
    std::vector<Span> traced = spans("shared");
    EXPECT_EQ(std::count_if(traced.begin(), traced.end(),
                            [](const Span &span) { return span.args.contains("cross_thread"); }),
              6000);
}

TEST_P(Recording, AForkedChildHasOnlyItsOwnEvents) {
    SKIP_IF_SANITIZED("it cannot follow a fork in a threaded program");
    SKIP_IF_EMULATED("it aborts when the child of a threaded program starts a thread");
    run(command("hazards", {"forks", "10"}));
    expect_no_message();
    int children = 0;
    for (const Path &path : sandbox.files(".profile.json")) {
        Json recorded = read_json(path);
        std::string stem = path.string().substr(0, path.string().rfind(".profile.json"));
        size_t traced = read_spans(stem + ".trace.json").size();
        if (recorded["process"].value("forked", 0)) {
            children++;
            EXPECT_EQ(named(recorded["metadata"], "mesh")["value"], "coarse");
            EXPECT_EQ(recorded["nodes"].size(), 1);
            EXPECT_EQ(named(recorded["sections"], "shared")["calls"], 3);
            EXPECT_EQ(traced, 6);
        } else {
            EXPECT_TRUE(recorded["sections"].empty());
            EXPECT_EQ(named(recorded["nodes"], "around fork")["unfinished"], 0);
            size_t calls = 0;
            for (const Json &row : recorded["nodes"])
                calls += row["calls"].get<size_t>();
            EXPECT_EQ(traced, calls);
        }
    }
    EXPECT_EQ(children, 10);
    EXPECT_EQ(sandbox.files().size(), 22);
}

TEST_P(Recording, ThreadsMayStillRecordAtExit) {
    run(command("hazards", {"exits_while_threads_record", "100"}));
    EXPECT_EQ(node("work")["calls"], 100);
    EXPECT_EQ(spans("work").size(), 100);
}

TEST_P(Recording, AnUnwritableFolderIsSaidAtOnceAndTheTableIsStillPrinted) {
    sandbox.write("taken", "a file where the folder should be");
    write_script("push A; pop; raise 9");
    Environment blocked = {{"LAPSE_OUTPUT_DIR", "taken/out"}};
    outcome = sandbox.run(command("play"), environment(blocked));
    expect_one_message("cannot write to");
    play("push some_region; pop", blocked);
    EXPECT_THAT(outcome.err, HasSubstr("some_region"));
}

TEST_P(Recording, AFileSizeLimitLeavesWhatWasRecordedReadable) {
    SKIP_IF_SANITIZED("it writes a file of its own");
    for (const std::string blocks : {"0", "8", "200"}) {
        // The emulator writes /proc/self/cmdline to a file of its own.
        if (EMULATED && blocks == "0")
            continue;
        std::filesystem::remove_all(sandbox.directory / "lapse-out");
        // stderr goes through a pipe, since the limit would apply to it as well.
        run({"bash", "-o", "pipefail", "-c",
             R"((ulimit -f $1; exec "$0" grows 100000) 2>&1 | cat >&2)", command("hazards")[0],
             blocks});
        EXPECT_THAT(outcome.err, HasSubstr("File too large"));
        EXPECT_THAT(outcome.err, testing::ContainsRegex("work +200,?000")) << "the table is whole";
    }
    std::vector<Span> kept = read_spans(exported());
    EXPECT_GT(kept.size(), 1000);
    size_t at = outcome.err.find("the trace lacks ");
    ASSERT_NE(at, std::string::npos) << outcome.err;
    EXPECT_NEAR(2 * double(kept.size()) + std::stod(outcome.err.substr(at + 16)), 2 * 200200, 1);
}

TEST_P(Recording, TheTraceStopsAtItsLimitAndCountsTheRest) {
    run(command("hazards", {"grows", "100000"}),
        {{"LAPSE_TRACE_LIMIT", "200K"}, {"TOOL", "trace"}});
    EXPECT_THAT(outcome.err, HasSubstr("reached its limit of 200K"));
    Json process = read_json(sandbox.file(".trace.json"))[0]["args"];
    double kept = double(read_spans(sandbox.file(".trace.json")).size());
    EXPECT_GT(kept, 1000);
    EXPECT_NEAR(2 * kept + process["dropped_events"].get<double>(), 2 * 200200, 1);
}

TEST_P(Recording, AFullDiskHarmsNothing) {
    Words own_mounts = {"unshare", geteuid() ? "-rm" : "-m", "sh", "-ec"};
    auto in_own_mounts = [&](const std::string &script) {
        Words words = own_mounts;
        words.insert(words.end(),
                     {"mkdir -p small; mount -t tmpfs -o size=512k none small;" + script,
                      command("hazards")[0]});
        return words;
    };
    if (sandbox.run(in_own_mounts("true")).status)
        GTEST_SKIP() << "needs a mount namespace";
    run(in_own_mounts(R"("$0" grows 100000; echo room >small/own; cp -r small/out lapse-out)"),
        {{"LAPSE_OUTPUT_DIR", "small/out"}});
    EXPECT_THAT(outcome.err, HasSubstr("No space left"));
    EXPECT_EQ(named(report()["nodes"], "work")["calls"], 200000);
    EXPECT_GT(read_spans(exported()).size(), 1000);
}

TEST_P(Recording, FailedAllocationsAreSaidAndCounted) {
    SKIP_IF_SANITIZED("it needs address space");
    SKIP_IF_EMULATED("it ignores the limit");
    run(command("hazards", {"runs_out_of_memory", "100"}));
    EXPECT_THAT(outcome.err, HasSubstr("memory"));
    EXPECT_EQ(named(report()["nodes"], "work")["calls"], 200);
    std::filesystem::remove_all(sandbox.directory / "lapse-out");
    run(command("hazards", {"runs_out_of_memory", "100"}), {{"RECOVER", "1"}});
    EXPECT_EQ(node("work")["calls"], 200);
    EXPECT_GT(profile()["process"]["dropped_events"], 0);
    EXPECT_EQ(spans("work").size(), 200);
}
