// `lapse run` without a real launcher.
#include "support/sandbox.hpp"

#include <csignal>
#include <unistd.h>

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

namespace {

std::string program() {
    return test_program("rank_program");
}

Words run_words(Words arguments) {
    arguments.insert(arguments.begin(), {lapse_path(), "run"});
    return arguments;
}

Environment rank_of_two(const char *rank) {
    return {{"FLUX_TASK_RANK", rank}, {"FLUX_JOB_SIZE", "2"}, {"FLUX_JOB_ID", "f1"}};
}

} // namespace

TEST(Run, PrintsOneReportOnStandardError) {
    Sandbox box;
    Outcome outcome = box.lapse({"run", "--", program()});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(outcome.err, box.lapse({"report"}).out);
    EXPECT_THAT(outcome.err, HasSubstr("work"));
}

TEST(Run, SetsWhatAnyHostNeeds) {
    Sandbox box;
    std::string script = "cd /; echo $KOKKOS_TOOLS_LIBS $LAPSE_OUTPUT_DIR $LAPSE_TABLE";
    auto real = [](const Path &path) { return std::filesystem::canonical(path).string(); };
    std::string timer = real(tool_path("timer"));
    std::string all = real(tool_path("multi")) + ";" + timer + ";" + real(tool_path("trace"));
    std::string rest = " " + real(box.directory) + "/a/b 0\n";
    EXPECT_EQ(box.lapse({"run", "-o", "a/b", "sh", "-c", script}).out, timer + rest);
    std::string expected = all + rest;
    for (const std::string &tools :
         {std::string("timer,trace"), "timer; multi,," + timer + ",trace_tool.so"})
        EXPECT_EQ(box.lapse({"run", "-t", tools, "-o", "a/b", "sh", "-c", script}).out, expected);
    EXPECT_EQ(box.lapse({"run", "sh", "-c", script},
                        {{"KOKKOS_TOOLS_LIBS", "timer;trace"}, {"LAPSE_OUTPUT_DIR", "a/b"}})
                  .out,
              expected);
}

TEST(Run, ReportsItsOwnRunAndPointsToTheTrace) {
    Sandbox box;
    box.lapse({"run", program(), "earlier"});
    Outcome outcome = box.lapse({"run", "-t", "timer,trace", program(), "later"});
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("later"), Not(HasSubstr("earlier")), HasSubstr("lapse export")));
    outcome = box.lapse({"run", "-t", "trace", program()});
    EXPECT_EQ(occurrences(outcome.err, "\n"), 1);
    EXPECT_THAT(outcome.err, HasSubstr("lapse export"));
}

TEST(Run, ChecksToolsAndTheFolderBeforeItStarts) {
    Sandbox box;
    box.write("file", "");
    const std::vector<std::pair<Words, std::string>> cases = {
        {{"-t", "timer,timr"}, "cannot load the tool timr"},
        {{"-t", ","}, "no tool is named"},
        {{"-t", test_program("plugin_crash.so")}, "ends the process that loads it"},
        {{"-t", test_program("plugin_undefined.so")}, "no_such_function"},
        {{"-t", test_program("plugin_no_hook.so")}, "exports no hook"},
        {{"-o", "file"}, "cannot write to the folder file"},
        {{"--wait", "soon"}, "--wait takes a number"},
    };
    for (auto [words, complaint] : cases) {
        words.insert(words.end(), {"echo", "started"});
        Outcome outcome = box.run(run_words(words));
        EXPECT_EQ(outcome.status, 2);
        EXPECT_EQ(outcome.out, "");
        EXPECT_THAT(outcome.err, HasSubstr(complaint));
    }
}

TEST(Run, GoesOnWithAToolThatItCannotJudge) {
    for (const char *plugin : {"plugin_mpi.so", "plugin_hang.so"})
        EXPECT_EQ(Sandbox().lapse({"run", "-t", test_program(plugin), "echo", "started"}).out,
                  "started\n");
}

TEST(Run, ExpectsNoFilesOfAForeignTool) {
    Sandbox box;
    Outcome outcome = box.lapse({"run", "-t", test_program("plugin_none.so"), program()});
    EXPECT_THAT(outcome.out, testing::StartsWith("constructed\npush work\n"));
    EXPECT_EQ(outcome.err, "");
    EXPECT_FALSE(exists(box.directory / "lapse-out"));
}

TEST(Run, PassesTheExitStatusOn) {
    Sandbox box;
    EXPECT_EQ(box.lapse({"run", program(), "fail"}).status, 3);
    Outcome absent = box.lapse({"run", "no-such-program"});
    EXPECT_EQ(absent.status, 127);
    EXPECT_EQ(absent.err, "lapse: cannot run no-such-program: No such file or directory\n");
    EXPECT_EQ(box.lapse({"run", box.write("data", "")}).status, 126);
    EXPECT_EQ(
        box.run({"sh", "-c", "\"$0\" run \"$1\" fail 2>/dev/full", lapse_path(), program()}).status,
        3);
}

TEST(Run, ReportsAKilledJob) {
    Outcome outcome = Sandbox().lapse({"run", program(), "die"}, {{"LAPSE_SPOOL", "map"}});
    EXPECT_EQ(outcome.status, 128 + SIGKILL);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("killed"), HasSubstr("work"), HasSubstr("die")));
}

TEST(Run, PassesSignalsOnAndStillReports) {
    for (int number : {SIGTERM, SIGINT, SIGHUP, SIGUSR1}) {
        Sandbox box;
        Child child = box.start(run_words({program(), "hang"}), {{"LAPSE_SPOOL", "map"}});
        child.await_output("ready");
        kill(child.pid(), number);
        Outcome outcome = child.wait();
        EXPECT_EQ(outcome.status, 128 + number);
        EXPECT_THAT(outcome.err, HasSubstr("hang"));
    }
}

TEST(Run, DeliversASignalOnceWhoeverGotIt) {
    SKIP_IF_EMULATED("it renumbers real-time signals");
    for (int whole_group : {1, -1}) {
        Sandbox box;
        Child child = box.start(run_words({test_program("count_signals")}));
        child.await_output("ready");
        kill(whole_group * child.pid(), SIGRTMIN);
        kill(child.pid(), SIGRTMIN + 1);
        EXPECT_EQ(child.wait().out, "ready\nsignal\n");
    }
}

TEST(Run, LeavesNoJobBehindWhenItIsKilled) {
    Sandbox box;
    Child child = box.start(run_words({program(), "hang"}), {{"LAPSE_SPOOL", "map"}});
    child.await_output("ready");
    kill(child.pid(), SIGKILL);
    bool is_dead = false;
    for (int tries = 0; tries < 1000 && !is_dead; tries++, usleep(10000))
        is_dead = box.lapse({"status"}).out.find("killed") != std::string::npos;
    EXPECT_TRUE(is_dead);
}

TEST(Run, SaysWhyNothingWasRecorded) {
    Sandbox box;
    box.lapse({"run", program()});
    EXPECT_THAT(box.lapse({"run", "true"}).err,
                AllOf(HasSubstr("nothing was recorded"), HasSubstr("neither Lapse nor Kokkos"),
                      Not(HasSubstr("status"))));
    EXPECT_THAT(box.lapse({"run", "false"}).err, HasSubstr("failed (status 1)"));
    EXPECT_THAT(box.lapse({"run", program()}, {{"LAPSE_PROFILING", "0"}}).err,
                HasSubstr("LAPSE_PROFILING is off"));
}

TEST(Run, WidensWhatSlurmExports) {
    auto exported = [](const char *list) {
        return Sandbox()
            .lapse({"run", "-t", "timer", "printenv", "SLURM_EXPORT_ENV"},
                   {{"SLURM_EXPORT_ENV", list}})
            .out;
    };
    std::string ours = std::string("KOKKOS_TOOLS_LIBS,LAPSE_OUTPUT_DIR,LAPSE_RUN,LAPSE_TABLE,") +
                       (SANITIZED || EMULATED ? "KOKKOS_PROFILE_LIBRARY\n"
                                              : "PYTHONPATH,LD_PRELOAD,ASAN_OPTIONS\n");
    EXPECT_EQ(exported("NONE"), ours);
    EXPECT_EQ(exported("PATH"), "PATH," + ours);
    EXPECT_EQ(exported("ALL"), "ALL\n");
}

TEST(Run, RankZeroWaitsForTheOthersResults) {
    Sandbox box;
    Child first =
        box.start(run_words({"sh", "-c", "\"$0\"; echo ready", program()}), rank_of_two("0"));
    first.await_output("ready");
    EXPECT_EQ(box.run(run_words({program(), "late"}), rank_of_two("1")).err, "");
    EXPECT_THAT(first.wait().err, AllOf(HasSubstr("2 ranks"), HasSubstr("late")));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(box.directory / "lapse-out"), {}),
              2);
}

TEST(Run, TheWaitIsBoundedAndTheReportIsNotRepeated) {
    Sandbox box;
    Outcome first = box.run(run_words({"--wait", "0.1", program()}), rank_of_two("0"));
    EXPECT_THAT(first.err, AllOf(HasSubstr("rank 1 has not ended"), HasSubstr("work")));
    EXPECT_EQ(box.run(run_words({program(), "fail"}), rank_of_two("1")).err, "");
}

TEST(Run, TheFirstRankToFailPrints) {
    Sandbox box;
    Outcome failed = box.run(run_words({program(), "fail"}), rank_of_two("1"));
    EXPECT_EQ(failed.status, 3);
    EXPECT_THAT(failed.err, HasSubstr("work"));
    EXPECT_EQ(box.run(run_words({program()}), rank_of_two("0")).err, "");
}
