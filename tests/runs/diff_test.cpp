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

TEST(Diff, ComparesAMeanRankAndTakesASavedReport) {
    Sandbox box;
    for (int rank = 0; rank < 4; rank++)
        run_of({{"a", 100}}, rank, 4).write(box, "new");
    for (int rank = 0; rank < 2; rank++)
        run_of({{"a", 200}}, rank, 2).write(box, "old");
    box.write("baseline.json", report_of(box, {"old"}).dump());
    std::string text = output_of(box, {"diff", "--fail-above", "5", "baseline.json", "new"});
    EXPECT_THAT(text, AllOf(HasSubstr("Old: solver, 2 ranks"), HasSubstr("-50.0%")));
}
