// The `lapse` command on what liblapse and the tools really leave.
#include "report/made_spool.hpp"

#include <csignal>

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

namespace {

// A mapped spool is up to date at once, so no test has to wait for it.
Environment rank_of(int rank, int ranks) {
    return {{"KOKKOS_TOOLS_LIBS", "timer"},
            {"LAPSE_SPOOL", "map"},
            {"PMIX_NAMESPACE", "job"},
            {"OMPI_COMM_WORLD_RANK", std::to_string(rank)},
            {"OMPI_COMM_WORLD_SIZE", std::to_string(ranks)}};
}

class HungJob : public testing::TestWithParam<const char *> {};

} // namespace

TEST(RealRun, TheTableAtExitIsTheOneThatReportPrints) {
    Sandbox box;
    Outcome outcome =
        box.run({test_program("report_job"), "3", "2"}, {{"KOKKOS_TOOLS_LIBS", "timer"}});
    ASSERT_EQ(outcome.status, 0);
    std::string table = output_of(box, {"report"});
    // The file's times are rounded to the nanosecond, so only the names and calls must agree.
    for (const char *name : {"solve", "step", "force", "output"})
        EXPECT_EQ(line_of(outcome.err, name).at(1), line_of(table, name).at(1));
    EXPECT_THAT(table, AllOf(HasSubstr("Laps of"), Not(HasSubstr("Unfinished"))));
    EXPECT_EQ(report_of(box), read_json(box.file(".profile.json")));
}

TEST(RealRun, FinishedAndKilledRanksMerge) {
    SKIP_IF_EMULATED("it makes up /proc/self/stat");
    Sandbox box;
    ASSERT_EQ(box.run({test_program("report_job"), "2", "1"}, rank_of(0, 3)).status, 0);
    Child child = box.start({test_program("report_job"), "3", "1", "hang"}, rank_of(2, 3));
    child.await_output("hung");
    EXPECT_THAT(output_of(box, {"report"}), HasSubstr("rank 2 had not ended"));
    child.signal(SIGKILL);
    child.wait();
    Json profile = report_of(box);
    EXPECT_EQ(profile["complete"], false);
    EXPECT_EQ(named(profile["sections"], "solve")["calls"], 5);
    EXPECT_EQ(named(profile["sections"], "solve")["unfinished"], 1);
    EXPECT_THAT(output_of(box, {"report"}),
                AllOf(HasSubstr("rank 2 died"), HasSubstr("nothing was read for rank 1"),
                      HasSubstr("allreduce")));
}

TEST(RealRun, TwoRunsInOneFolderStayApartAndCanBeCompared) {
    Sandbox box;
    for (const char *steps : {"1", "4"})
        ASSERT_EQ(
            box.run({test_program("report_job"), steps, "5"}, {{"LAPSE_PROFILING", "1"}}).status,
            0);
    EXPECT_EQ(named(report_of(box)["sections"], "solve")["calls"], 4);
    std::string older = lines_of(output_of(box, {"report", "--runs"})).at(1);
    older.resize(older.find(' '));
    EXPECT_THAT(output_of(box, {"diff", "--old-run", older, "lapse-out", "lapse-out"}),
                HasSubstr("steps: 1 -> 4"));
}

TEST_P(HungJob, ShowsItsStacksAliveAndDead) {
    SKIP_IF_EMULATED("it makes up /proc/self/stat");
    Sandbox box;
    Child child = box.start({test_program("report_job"), "2", "1", "hang"},
                            {{"KOKKOS_TOOLS_LIBS", GetParam()}, {"LAPSE_SPOOL", "map"}});
    child.await_output("hung");
    auto stacks =
        AllOf(ContainsRegex("Open on thread 1 [^\n]*\n[^\n]*  step\n[^\n]*    lap[^\n]*\n"
                            "[^\n]*      allreduce\n[^\n]*  solve \\[section]\n"),
              ContainsRegex("Open on threads 2-4 [^\n]*\n[^\n]*  pool\n[^\n]*    wait for task\n"));
    EXPECT_THAT(output_of(box, {"status"}), AllOf(HasSubstr("Alive: 1 process."), stacks));
    child.signal(SIGKILL);
    child.wait();
    EXPECT_THAT(output_of(box, {"status"}), AllOf(HasSubstr("Dead, without finishing"), stacks));
}

TEST_P(HungJob, IsToldFromOneThatFinished) {
    Sandbox box;
    ASSERT_EQ(
        box.run({test_program("report_job"), "1", "1"}, {{"KOKKOS_TOOLS_LIBS", GetParam()}}).status,
        0);
    EXPECT_THAT(output_of(box, {"status"}),
                AllOf(HasSubstr("Finished: 1 process."), Not(HasSubstr("pen"))));
}

INSTANTIATE_TEST_SUITE_P(Tools, HungJob, testing::Values("timer", "trace", "timer;trace"));
