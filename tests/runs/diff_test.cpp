#include "report/made_spool.hpp"

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

namespace {

using Times = std::map<std::string, uint64_t>;

MadeSpool run_of(const Times &milliseconds, int rank = 0, int ranks = 1) {
    MadeSpool spool(rank, ranks);
    for (const auto &[name, length] : milliseconds)
        spool.region(name, {length * MS});
    return spool;
}

int status_of(const MadeSpool &old, const MadeSpool &current, const Words &flags) {
    Sandbox box;
    Words arguments = {"diff", old.write(box, "old"), current.write(box, "new")};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return box.lapse(arguments).status;
}

} // namespace

TEST(Diff, RanksChangesAndShowsWhatCameAndWent) {
    Sandbox box;
    MadeSpool old =
        run_of({{"a", 100}, {"b", 200}, {"c", 100}, {"same", 100}, {"gone", 50}, {"tiny", 1}});
    MadeSpool now =
        run_of({{"a", 150}, {"b", 280}, {"c", 40}, {"same", 101}, {"born", 30}, {"tiny", 5}});
    old.metadata("mesh", "64");
    now.metadata("mesh", "128");
    old.metadata("solver", "cg");
    now.metadata("solver", "cg");
    now.metadata("gpu", "yes");
    old.write(box, "old");
    now.write(box, "new");
    std::string text = output_of(box, {"diff", "old", "new"});
    size_t at = 0;
    for (const char *part : {"\nSlower", "\nb ", "\na ", "\nFaster", "\nc ", "\nNew ", "\nborn",
                             "\nVanished", "\ngone", "mesh: 64 -> 128", "gpu: (not set) -> yes"})
        ASSERT_NE(at = text.find(part, at), std::string::npos) << part << " in\n" << text;
    EXPECT_THAT(line_of(text, "b "),
                ElementsAre("b", "200ms", "280ms", "+80.0ms", "+40.0%", "+80.0ms", "1"));
    EXPECT_THAT(text, AllOf(Not(HasSubstr("tiny")), Not(HasSubstr("\nsame")), Not(HasSubstr("cg")),
                            HasSubstr("1 about the same, 1 too small")));
}

TEST(Diff, FailsOnlyOnASlowdownThatMatters) {
    MadeSpool old = run_of({{"a", 100}, {"tiny", 1}});
    EXPECT_EQ(status_of(old, run_of({{"a", 111}}), {"--fail-above", "10"}), 1);
    EXPECT_EQ(status_of(old, run_of({{"a", 110}}), {"--fail-above", "10%"}), 0);
    EXPECT_EQ(status_of(old, run_of({{"a", 500}}), {}), 0);
    EXPECT_EQ(status_of(old, run_of({{"a", 50}, {"new", 99}}), {"--fail-above", "0"}), 0);
    MadeSpool noisy = run_of({{"a", 100}, {"tiny", 5}});
    EXPECT_EQ(status_of(old, noisy, {"--fail-above", "10"}), 0);
    EXPECT_EQ(status_of(old, noisy, {"--fail-above", "10", "--ignore-below", "0"}), 1);
    noisy.header.end_tick += 500 * MS;
    EXPECT_EQ(status_of(old, noisy, {"--fail-above", "10"}), 1);
}

TEST(Diff, DoesNotPassForLackOfData) {
    MadeSpool whole = run_of({{"a", 100}});
    MadeSpool killed = run_of({{"a", 10}});
    killed.kill(START + 10 * MS);
    EXPECT_EQ(status_of(whole, killed, {"--fail-above", "10"}), 2);
    EXPECT_EQ(status_of(killed, whole, {"--fail-above", "10"}), 2);
    EXPECT_EQ(status_of(whole, run_of({}), {"--fail-above", "10"}), 2);
    EXPECT_EQ(status_of(whole, killed, {}), 0);
    EXPECT_EQ(status_of(whole, whole, {"--fail-above", "ten"}), 2);
    EXPECT_EQ(status_of(whole, whole, {"--fail-above", "nan"}), 2);
}

TEST(Diff, ComparesRunsOfOtherSizesAndTakesASavedReport) {
    Sandbox box;
    for (int rank = 0; rank < 4; rank++)
        run_of({{"a", 100}}, rank, 4).write(box, "new");
    for (int rank = 0; rank < 2; rank++)
        run_of({{"a", 200}}, rank, 2).write(box, "old");
    box.write("baseline.json", report_of(box, {"old"}).dump());
    std::string text = output_of(box, {"diff", "--fail-above", "5", "baseline.json", "new"});
    EXPECT_THAT(text, AllOf(HasSubstr("Old: solver, 2 ranks"), HasSubstr("-50.0%"),
                            HasSubstr("ranks: 2 -> 4")));
}

TEST(Diff, PutsTheCauseBeforeItsParents) {
    Sandbox box;
    for (uint64_t more : {0, 30}) {
        MadeSpool spool;
        spool.section("all", {(950 + more) * MS});
        uint32_t step = spool.region("step", {(900 + more) * MS});
        spool.region("dot", {(50 + more) * MS}, spool.region("solve", {(200 + more) * MS}, step));
        spool.write(box, more ? "new" : "old");
    }
    Json rows = Json::parse(output_of(box, {"diff", "-f", "json", "old", "new"}))["rows"];
    Words order;
    for (const Json &row : rows)
        order.push_back(row["name"].get<std::string>() + " " + row["trend"].get<std::string>());
    EXPECT_THAT(order, ElementsAre("dot slower", "solve slower_through", "step slower_through",
                                   "all slower_through"));
    EXPECT_EQ(rows[0]["own_s"], 0.03);
}

TEST(Diff, TakesTheSlowestRankAndBusiestThreadAndBlamesNoWait) {
    Sandbox box;
    for (uint64_t more : {0, 50}) {
        for (int rank = 0; rank < 16; rank++) {
            MadeSpool spool(rank, 16);
            spool.text(RECORD_THREAD, 2, "worker");
            uint32_t force = spool.region("force", {100 * MS});
            spool.count_node(force, MadeSpool::tally({(rank == 9 ? 100 + more : 100) * MS}, 2));
            spool.region("MPI_Allreduce", {(rank == 9 ? 20 : 20 + more) * MS}, 0, KIND_MPI);
            spool.write(box, more ? "new" : "old");
        }
    }
    box.write("new.json", report_of(box, {"new"}).dump());
    Outcome outcome = box.lapse({"diff", "--fail-above", "10", "-f", "json", "old", "new.json"});
    EXPECT_EQ(outcome.status, 1);
    Json rows = Json::parse(outcome.out)["rows"];
    EXPECT_EQ(named(rows, "force")["old_s"], 0.1);
    EXPECT_EQ(named(rows, "force")["new_s"], 0.15);
    EXPECT_EQ(named(rows, "MPI_Allreduce")["trend"], "same");
}

TEST(Diff, CanBeLimitedToNamedRowsOrTheWallTime) {
    MadeSpool old = run_of({{"a [x]", 100}, {"b", 100}, {"small", 10}, {"gone", 50}});
    MadeSpool now = run_of({{"a [x]", 200}, {"b", 100}, {"small", 13}});
    const std::pair<Words, int> cases[] = {
        {{"--only", "b"}, 0},     {{"--only", "b", "--only", "a [x]"}, 1},
        {{"--only", "a*"}, 1},    {{"--only", "small"}, 1},
        {{"--only-wall"}, 0},     {{"--only", "b", "--only", "typo"}, 2},
        {{"--only", "[bg]*"}, 2},
    };
    for (auto [flags, status] : cases) {
        flags.insert(flags.end(), {"--fail-above", "10"});
        EXPECT_EQ(status_of(old, now, flags), status) << flags[1];
    }
    EXPECT_EQ(status_of(old, now, {"--only-wall"}), 2);
    EXPECT_EQ(status_of(old, run_of({{"b", 50}, {"small", 13}}), {"--fail-above", "10"}), 0);
}
