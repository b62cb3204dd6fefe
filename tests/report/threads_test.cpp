// A sum over threads is never shown as time that passed.
#include "report/made_spool.hpp"

using testing::ElementsAre, testing::IsSupersetOf;

namespace {

// `solve` on one thread, and under it `work` on each of a team.
MadeSpool team_of(uint32_t threads, int rank = 0, int ranks = 1) {
    MadeSpool spool(rank, ranks);
    uint32_t work = spool.node("work", spool.region("solve", {900 * MS}));
    for (uint32_t thread = 1; thread <= threads; thread++)
        spool.count_node(work, MadeSpool::tally({800 * MS}, thread));
    return spool;
}

} // namespace

TEST(Threads, ARowShowsItsBusiestThreadAndItsParentKeepsItsSelfTime) {
    Sandbox box;
    team_of(4).write(box);
    std::string table = output_of(box, {"report"});
    EXPECT_THAT(line_of(table, "solve"),
                ElementsAre("solve", "1", "900ms", "90.0%", "100ms", "900ms"));
    EXPECT_THAT(line_of(table, "work"),
                ElementsAre("work", "4", "800ms", "80.0%", "800ms", "800ms", "4", "+0%", "3.20s"));
    Json work = named(report_of(box)["nodes"], "work");
    EXPECT_EQ(work["total_s"], 3.2);
    EXPECT_EQ(work["overlap_s"], 2.4);
}

TEST(Threads, RanksAreComparedByElapsedTime) {
    Sandbox box;
    team_of(4, 0, 2).write(box);
    team_of(1, 1, 2).write(box);
    Json ranks = named(report_of(box)["flat"], "work")["ranks"];
    EXPECT_NEAR(ranks["min_s"], 0.8, 1e-9);
    EXPECT_EQ(ranks["max_s"], 0.8);
    EXPECT_THAT(line_of(output_of(box, {"report"}), "work"), IsSupersetOf({"80.0%", "2.00s"}));
}

TEST(Threads, MoreOfThemIsNoRegression) {
    Sandbox box;
    team_of(1).write(box, "one");
    MadeSpool four = team_of(4);
    four.header.process.run[0] = 'x';
    four.write(box, "four");
    Outcome outcome = box.lapse({"diff", "--fail-above", "5", "one", "four"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(Threads, ProcessesInTurnAddUpAndSideBySideDoNot) {
    for (int64_t later_s : {0, 1}) {
        Sandbox box;
        team_of(1).write(box);
        MadeSpool second = team_of(1);
        second.header.process.pid++;
        second.header.start_unix_ns += later_s * 1000000000;
        second.write(box);
        EXPECT_THAT(line_of(output_of(box, {"report"}), "work"), testing::Contains("80.0%"))
            << later_s;
    }
}
