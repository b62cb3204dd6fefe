#include "job.hpp"

#include <csignal>

using testing::ContainsRegex;
using testing::HasSubstr;

namespace {

double speeding_up(int step) {
    return step < 50 ? 9000 : 2000;
}

} // namespace

TEST(Latest, ShowsEachRanksStepsAndCounters) {
    Job job;
    job.run(100, speeding_up, {"laps", "levels", "kill"}, 0, 2);
    job.run(
        80, [](int) { return 6000; }, {"laps", "levels", "kill"}, 1, 2);
    std::string table = job.lapse({"status"});
    EXPECT_THAT(line_after(table, "Latest", "loop"),
                ContainsRegex("\\[lap\\] +4.00ms +2.00ms +6.00ms +1 +79 \\(rank 1\\) to 99$"));
    EXPECT_THAT(line_after(table, "Latest", "energy"),
                ContainsRegex("\\[counter\\] +-0.01125 +-0.0125 +-0.01 +0$"));
    Json latest = Json::parse(job.lapse({"status", "-f", "json"}))["latest"];
    Json laps = named(latest, "loop");
    EXPECT_NEAR(laps["mean"], 0.004, 1e-9);
    EXPECT_EQ(laps["max_rank"], 1);
    EXPECT_EQ(laps["iteration"]["min"], 79);
    EXPECT_EQ(named(latest, "energy")["min"], -0.0125);
}

TEST(Latest, TakesTheLargestRowForAStepWhereThereAreNoLaps) {
    Job job;
    job.run(200, speeding_up, {"kill"});
    EXPECT_THAT(line_after(job.lapse({"status"}), "Latest", "solve"),
                ContainsRegex("\\[call\\] +2.00ms$"));
}

TEST(Watch, ShowsTheJobUntilItIsGone) {
    Job job;
    Child program = job.start(10, [](int) { return 1000; }, {"real", "laps", "hang"});
    program.await_output("hanging");
    Child watch = job.box.start({lapse_path(), "status", "--watch", "-f", "json"});
    watch.await_output("\"running\"");
    program.signal(SIGKILL);
    program.wait();
    Outcome outcome = watch.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::istringstream views(outcome.out);
    std::vector<Json> processes;
    for (Json view; views >> std::ws, !views.eof(); processes.push_back(view["processes"][0]))
        views >> view;
    ASSERT_GE(processes.size(), 2);
    EXPECT_EQ(processes.front()["state"], "running");
    EXPECT_EQ(processes.back()["state"], "killed");
    EXPECT_GT(processes.front()["idle_s"], 0);
    EXPECT_THAT(job.lapse({"status", "--watch"}), HasSubstr("last event"));
}
