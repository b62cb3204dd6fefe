// Finding a run's files, and merging its ranks.
#include "report/busy_spool.hpp"

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

namespace {

// One rank works 400 ms longer, and the others wait for it.
void write_uneven_run(const Sandbox &box, int ranks, int slow, const std::string &work,
                      const std::string &wait) {
    for (int rank = 0; rank < ranks; rank++) {
        MadeSpool spool(rank, ranks);
        uint32_t step = spool.region("step", {900 * MS});
        if (!work.empty())
            spool.region(work, {(rank == slow ? 700 : 300) * MS}, step);
        spool.region(wait, {(rank == slow ? 10 : 415) * MS}, step);
        spool.write(box);
    }
}

void write_run(const Sandbox &box, const std::string &id, int64_t start_s, uint64_t ticks) {
    MadeSpool spool(0, 1, id);
    spool.header.start_unix_ns = start_s * 1000000000;
    spool.section("solve", {ticks});
    spool.write(box);
}

double solve_total(const Sandbox &box, const Words &arguments = {}) {
    return named(report_of(box, arguments)["sections"], "solve")["total_s"];
}

} // namespace

TEST(Ranks, AreSummedInJsonAndSpreadInTheTable) {
    Sandbox box;
    write_uneven_run(box, 4, 2, "force", "MPI_Allreduce");
    Json profile = report_of(box);
    EXPECT_EQ(profile["complete"], true);
    EXPECT_EQ(profile["wall_s"], 1);
    EXPECT_EQ(named(profile["nodes"], "force")["total_s"], 1.6);
    EXPECT_EQ(named(profile["nodes"], "force")["ranks"]["max_rank"], 2);
    std::string table = output_of(box, {"report"});
    EXPECT_THAT(line_of(table, "force"),
                ElementsAre("force", "40.0%", "400ms", "300ms", "700ms", "2", "4", "400ms"));
    EXPECT_EQ(lines_of(table)[1], "\"force\" takes from 300ms to 700ms per rank; rank 2 is "
                                  "farthest from the median of 300ms.");
    EXPECT_THAT(table, HasSubstr("Uninstrumented: 100ms per rank (10.0%)."));
    EXPECT_THAT(table, HasSubstr("\n  force "));
    EXPECT_THAT(output_of(box, {"report", "--flat"}), HasSubstr("\nforce "));
    EXPECT_THAT(output_of(box, {"report", "--rank", "2"}),
                AllOf(HasSubstr("rank 2 of 4"), Not(HasSubstr("Missing"))));
    EXPECT_EQ(occurrences(output_of(box, {"report", "--threads"}), "Lapse profile of"), 4U);
}

TEST(Ranks, WithNoMpiDataNamesMakeNoDifferenceAndNobodyIsBlamed) {
    for (const char *wait : {"barrier", "phase2"}) {
        Sandbox box;
        write_uneven_run(box, 4, 1, "halo", wait);
        Json findings = report_of(box)["findings"];
        ASSERT_EQ(findings.size(), 2U);
        for (const Json &finding : findings) {
            EXPECT_EQ(finding["kind"], "spread");
            EXPECT_EQ(finding["ranks"], Json::array({1}));
        }
        EXPECT_EQ(findings[0]["name"], "halo");
        EXPECT_EQ(findings[1]["name"], wait);
        EXPECT_THAT(output_of(box, {"report"}),
                    AllOf(HasSubstr("MPI: no call was seen"), Not(HasSubstr("0.0% of"))));
    }
}

TEST(Ranks, OneThatDiedEarlyMakesNoOtherLookSlow) {
    Sandbox box;
    auto write_rank = [&](int rank, uint64_t milliseconds) {
        MadeSpool spool(rank, 4);
        spool.region("force", {milliseconds * MS});
        if (rank == 0)
            spool.kill(START + milliseconds * MS);
        spool.write(box);
    };
    write_rank(0, 100);
    for (int rank : {1, 2}) {
        write_rank(rank, 400);
        EXPECT_THAT(output_of(box, {"report"}), Not(HasSubstr("takes from")));
    }
    write_rank(3, 800);
    EXPECT_THAT(output_of(box, {"report"}),
                HasSubstr("\"force\" takes from 400ms to 800ms per rank; rank 3 is farthest"));
}

TEST(Ranks, EvenOnesGetNoSentence) {
    Sandbox box;
    busy_spool(0, 2).write(box);
    busy_spool(1, 2).write(box);
    EXPECT_THAT(output_of(box, {"report"}),
                AllOf(Not(HasSubstr("takes from")), HasSubstr("101MiB resident at rank 1")));
}

TEST(Ranks, MissingAndKilledOnesAreNamed) {
    Sandbox box;
    for (int rank : {1, 2, 6}) {
        MadeSpool spool(rank, 8);
        spool.section("solve", {MS});
        if (rank == 2) {
            spool.kill(START + MS);
            spool.region("alone", {MS});
        }
        spool.write(box);
    }
    std::string table = output_of(box, {"report"});
    EXPECT_THAT(table, AllOf(HasSubstr("ranks 0,3-5,7."), HasSubstr("Unfinished: rank 2 died")));
    EXPECT_THAT(line_of(table, "alone"),
                ElementsAre("alone", "0.0%", "333us", "0", "1.00ms", "2", "1", "333us"));
    EXPECT_EQ(report_of(box)["missing_ranks"], "0,3-5,7");
    EXPECT_THAT(box.lapse({"report", "--rank", "3"}).err, HasSubstr("it has ranks 1-2,6"));
}

TEST(Ranks, ChildrenAndExecsAddToTheirRank) {
    Sandbox box;
    MadeSpool spool = busy_spool();
    spool.write(box);
    spool.header.start_unix_ns++;
    box.write("lapse-out/after-exec.timer.spool", spool.bytes());
    spool.header.process.pid++;
    spool.header.process.forked = 1;
    spool.write(box);
    Json profile = report_of(box);
    EXPECT_EQ(named(profile["sections"], "solve")["calls"], 12);
    EXPECT_EQ(named(profile["sections"], "solve")["threads"].size(), 6U);
    EXPECT_EQ(named(profile["memory"], "Host")["peak_bytes"], 4096);
    EXPECT_THAT(output_of(box, {"report"}), HasSubstr("solver, 3 processes"));
}

TEST(Runs, AProcessCountsOnceWhateverItLeft) {
    Sandbox box;
    MadeSpool spool = busy_spool();
    spool.write(box);
    std::string profile = output_of(box, {"report", "--format", "json"});
    box.write("lapse-out/a.profile.json", profile);
    box.write("lapse-out/a.gpu.profile.json", profile);
    box.write("lapse-out/a.profile.json.part", "{");
    spool.header.content = SPOOL_TRACE;
    spool.header.start_unix_ns++;
    box.write("lapse-out/a.trace.spool", spool.bytes());
    Outcome outcome = box.lapse({"report", "--format", "json"});
    EXPECT_EQ(outcome.err, "");
    EXPECT_EQ(Json::parse(outcome.out), Json::parse(profile));
}

TEST(Runs, TheNewestIsReadUnlessAnotherIsPicked) {
    Sandbox box;
    write_run(box, "b-old", 1000, MS);
    write_run(box, "a-new", 3000, 3 * MS);
    write_run(box, "b-middle", 2000, 2 * MS);
    EXPECT_EQ(solve_total(box), 0.003);
    EXPECT_THAT(box.lapse({"report"}).err, HasSubstr("holds 3 runs; reading the newest"));
    EXPECT_EQ(solve_total(box, {"--run", "b-o"}), 0.001);
    EXPECT_THAT(box.lapse({"report", "--run", "b"}).err, HasSubstr("more than one run"));
    EXPECT_EQ(box.lapse({"report", "--run", "c"}).status, 2);
    EXPECT_THAT(lines_of(output_of(box, {"report", "--runs"})),
                ElementsAre(HasSubstr("a-new"), HasSubstr("b-middle"), HasSubstr("b-old")));
}

TEST(Runs, ASavedReportInTheFolderIsNotAddedToItsRun) {
    Sandbox box;
    busy_spool(0, 2).write(box);
    busy_spool(1, 2).write(box);
    box.write("lapse-out/all.profile.json", report_of(box).dump());
    EXPECT_EQ(solve_total(box), 1.6);
}

TEST(Runs, OneWithOnlyTracesNamesTheCure) {
    Sandbox box;
    write_run(box, "older", 1000, MS);
    box.write("lapse-out/a.trace.json",
              R"([
{"ph":"M","name":"lapse_process","pid":1,"args":{"run":"x","start_unix_ns":"2000000000000"}},
)");
    Outcome outcome = box.lapse({"report"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("no profile"), HasSubstr("lapse export")));
}
