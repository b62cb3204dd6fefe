// `lapse diff --fail-above` never passes on what it has not seen.
#include "report/made_spool.hpp"

using testing::HasSubstr;

namespace {

MadeSpool solver(const std::string &run, int rank = 0, int ranks = 1) {
    MadeSpool spool(rank, ranks, run);
    spool.region("solve", {100 * MS});
    return spool;
}

void expect_refusal(const Outcome &outcome, const std::string &reason) {
    EXPECT_EQ(outcome.status, 2) << outcome.out;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
}

Outcome gate(const Sandbox &box, const std::string &old, const std::string &current) {
    return box.lapse({"diff", "--fail-above", "1000000", old, current});
}

} // namespace

TEST(Gate, RefusesLostEventsOnEitherSide) {
    Sandbox box;
    solver("old").write(box, "old");
    solver("new").write(box, "new");
    EXPECT_EQ(gate(box, "old", "new").status, 0);
    for (const auto &[key, reason] :
         Environment{{"dropped_events", "dropped events"}, {"folded", "went past a limit"}}) {
        Json lossy = report_of(box, {"new"});
        lossy["process"][key] = 3;
        box.write("lossy.json", lossy.dump());
        expect_refusal(gate(box, "old", "lossy.json"), "the new run " + reason);
        expect_refusal(gate(box, "lossy.json", "old"), "the old run " + reason);
    }
}

TEST(Gate, RefusesARunComparedWithItself) {
    Sandbox box;
    const Path first = solver("one", 0, 2).write(box);
    solver("one", 1, 2).write(box);
    box.write("saved.json", report_of(box).dump());
    for (const std::string &same : Words{"lapse-out", "saved.json", first})
        expect_refusal(gate(box, same, "lapse-out"), "the same run");
    EXPECT_EQ(box.lapse({"diff", "saved.json", "lapse-out"}).status, 0);
}

TEST(Gate, RefusesRunsWithNoRow) {
    Sandbox box;
    MadeSpool(0, 1, "old").write(box, "old");
    MadeSpool(0, 1, "new").write(box, "new");
    expect_refusal(gate(box, "old", "new"), "no row in common");
}

TEST(Gate, AnEarlierRunDoesNotStandInForOneThatRecordedNothing) {
    for (const Environment &id : {Environment{}, Environment{{"LAPSE_RUN", "fixed"}}}) {
        for (const Words &failure :
             {Words{"true"}, Words{"./absent"}, Words{"sh", "-c", "kill -9 $PPID"}}) {
            Sandbox box;
            const Words job = {"run", "-t", "timer", test_program("set_job")};
            solver("old").write(box, "old");
            box.lapse(job, id);
            const std::string earlier = report_of(box)["process"]["run"];
            Words words = {"run", "-t", "timer", "--"};
            words.insert(words.end(), failure.begin(), failure.end());
            EXPECT_THAT(box.lapse(words, id).err, Not(HasSubstr("solve")));
            expect_refusal(gate(box, "old", "lapse-out"), "has recorded nothing");
            expect_refusal(box.lapse({"report"}), "has recorded nothing");
            EXPECT_EQ(box.lapse({"report", "--run", earlier}).status, 0);
            box.run({test_program("set_job")}, {{"KOKKOS_TOOLS_LIBS", tool_path("timer")}});
            EXPECT_EQ(gate(box, "old", "lapse-out").status, 0);
            box.lapse(job, id);
            EXPECT_EQ(box.files("last-run.txt").size(), 0);
        }
    }
}
