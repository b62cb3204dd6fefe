// Which processes make one run, and how their times add up.
#include "support/sandbox.hpp"

#include <csignal>
#include <unistd.h>

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

namespace {

std::string family() {
    return test_program("family");
}

Environment recording(const char *tools = "timer;trace") {
    return {{"KOKKOS_TOOLS_LIBS", tools}, {"LAPSE_SPOOL", "map"}};
}

Json only_run(const Sandbox &box) {
    EXPECT_EQ(occurrences(box.lapse({"report", "--runs"}).out, "\n"), 1);
    return Json::parse(box.lapse({"report", "-f", "json"}).out);
}

std::string launches(int count, int ranks) {
    return "for job in $(seq " + std::to_string(count) + "); do for rank in $(seq 0 " +
           std::to_string(ranks - 1) +
           "); do FLUX_JOB_ID=f$job FLUX_TASK_RANK=$rank FLUX_JOB_SIZE=" + std::to_string(ranks) +
           " \"$0\" job$job; done; done";
}

} // namespace

TEST(Family, WorkersForkedBeforeTheFirstEventShareTheRun) {
    Sandbox box;
    box.run({family(), "prefork"}, recording());
    Json profile = only_run(box);
    EXPECT_EQ(profile["processes"].size(), 3);
    EXPECT_EQ(named(profile["nodes"], "worker")["calls"], 2);
}

TEST(Family, AProgramThatAnotherStartsJoinsItsRun) {
    SKIP_IF_EMULATED("it starts a program by itself");
    for (const char *tools : {"timer", "timer;trace"}) {
        Sandbox box;
        box.run({family(), "system"}, recording(tools));
        Json profile = only_run(box);
        EXPECT_EQ(named(profile["nodes"], "system")["calls"], 1);
        EXPECT_EQ(named(profile["nodes"], "child")["calls"], 1);
        EXPECT_NEAR(profile["wall_s"], profile["processes"][0]["wall_s"], 1e-3);
        box.run({family(), "child"}, recording(tools));
        EXPECT_EQ(occurrences(box.lapse({"report", "--runs"}).out, "\n"), 2);
    }
}

TEST(Family, BothImagesOfAnExecAreReadAndOnlyTheNewOneRuns) {
    SKIP_IF_EMULATED("it starts a program by itself");
    Sandbox box;
    Child child = box.start({family(), "exec", "wait"}, recording());
    child.await_output("ready");
    Json profile = only_run(box);
    EXPECT_EQ(named(profile["nodes"], "exec")["calls"], 1);
    EXPECT_EQ(named(profile["nodes"], "wait")["calls"], 1);
    EXPECT_EQ(profile["processes"][0]["state"], "replaced");
    EXPECT_EQ(profile["processes"][0]["wall_s"], only_run(box)["processes"][0]["wall_s"]);
    EXPECT_EQ(occurrences(box.lapse({"export", "-o", "-"}).out, R"("state":"running")"), 1);
    EXPECT_THAT(box.lapse({"status"}).out,
                AllOf(HasSubstr("Alive: 1 process."), HasSubstr("Replaced by exec: 1 process.")));
}

TEST(Family, EachLaunchUnderOneLapseRunIsARun) {
    for (int ranks : {1, 2}) {
        Sandbox box;
        Outcome outcome = box.lapse({"run", "sh", "-c", launches(2, ranks), family()});
        EXPECT_EQ(occurrences(outcome.err, "Lapse profile of"), 2);
        EXPECT_EQ(occurrences(outcome.err, "processes"), 0);
        EXPECT_LT(outcome.err.find("job1"), outcome.err.find("job2"));
        EXPECT_EQ(occurrences(box.lapse({"report", "--runs"}).out, "\n"), 2);
    }
    Outcome many = Sandbox().lapse({"run", "sh", "-c", launches(6, 1), family()});
    EXPECT_EQ(occurrences(many.err, "Lapse profile of"), 4);
    EXPECT_EQ(occurrences(many.err, "lapse report --run"), 6);
}

TEST(Family, ProgramsInTurnLastFromTheFirstStartToTheLastEnd) {
    Sandbox box;
    box.lapse({"run", "sh", "-c", "\"$0\" a; sleep 0.1; \"$0\" a", family()});
    Json profile = only_run(box);
    double busy = named(profile["nodes"], "a")["total_s"];
    EXPECT_GE(profile["wall_s"], busy + 0.09);
    EXPECT_EQ(profile["summed_wall_s"], profile["wall_s"]);
    EXPECT_GE(profile["uninstrumented_min_s"], 0.09);
}

TEST(Family, StatusPrefersARunThatIsAlive) {
    Sandbox box;
    Child child = box.start({family(), "wait"}, recording());
    child.await_output("ready");
    box.run({family(), "child"}, recording());
    EXPECT_THAT(box.lapse({"status"}).out, HasSubstr("Alive: 1 process."));
    EXPECT_THAT(box.lapse({"report", "--runs"}).out,
                AllOf(HasSubstr(", finished\n"), testing::EndsWith(", running\n")));
    child.signal(SIGKILL);
    child.wait();
    EXPECT_THAT(box.lapse({"status"}).out, HasSubstr("Finished: 1 process."));
    EXPECT_THAT(box.lapse({"report", "--runs"}).out, testing::EndsWith(", killed\n"));
}

TEST(Family, AReportInMidRunIsNoFault) {
    Outcome outcome = Sandbox().run({family(), "report"}, recording("timer"));
    EXPECT_THAT(outcome.out + outcome.err,
                AllOf(HasSubstr("of wall time so far"), Not(HasSubstr("Unfinished"))));
}
