// `lapse compare`.
#include "report/made_spool.hpp"

using namespace testing;

namespace {

// "solve" scales perfectly, "output" not at all, and "halo" only as far as two ranks.
void write_run(const Sandbox &box, int ranks, const std::string &folder, bool is_killed = false) {
    for (int rank = 0; rank < ranks; rank++) {
        MadeSpool spool(rank, ranks, "on" + std::to_string(ranks));
        const uint64_t solve = 800 * MS / ranks, halo = (ranks == 1 ? 100 : 50) * MS;
        spool.header.end_tick = START + solve + halo + 100 * MS;
        uint32_t step = spool.region("step", {solve + halo + 100 * MS});
        spool.region("solve", {solve}, step);
        spool.region("halo", {halo}, step);
        spool.region("output", {(rank ? 1 : 100) * MS}, step);
        spool.metadata("cells", std::to_string(1000 / ranks));
        if (is_killed)
            spool.kill(START + 10 * MS);
        spool.write(box, folder);
    }
}

Json compare(const Sandbox &box, Words arguments) {
    arguments.insert(arguments.begin(), {"compare", "-f", "json"});
    return Json::parse(output_of(box, arguments));
}

} // namespace

TEST(Compare, GivesSpeedUpEfficiencyAndTheRowsThatStopScaling) {
    Sandbox box;
    for (int ranks : {1, 2, 4})
        write_run(box, ranks, "n" + std::to_string(ranks));
    box.write("n2.json", report_of(box, {"n2"}).dump());
    const std::string text = output_of(box, {"compare", "n4", "n1", "n2.json"});
    EXPECT_THAT(line_of(text, "n1"), ElementsAre("n1", "1", "1", "1", "1.00s", "1.00", "100%"));
    EXPECT_THAT(line_of(text, "n4"), ElementsAre("n4", "4", "1", "4", "350ms", "2.86", "71.4%"));
    EXPECT_THAT(line_of(text, "output"),
                ElementsAre("output", "100ms", "100ms", "100ms", "25.0%", "75.0ms", "2"));
    EXPECT_THAT(line_of(text, "halo"),
                ElementsAre("halo", "100ms", "50.0ms", "50.0ms", "50.0%", "25.0ms", "4"));
    EXPECT_THAT(text, AllOf(Not(HasSubstr("\nsolve")), Not(HasSubstr("\nstep")),
                            HasSubstr("cells: 1000 | 500 | 250")));
    EXPECT_THAT(lines_of(output_of(box, {"compare", "-f", "csv", "n1", "n4"})),
                AllOf(Contains("n4,output,region,4,1,4,1,0.1,,1,0.25,0.075,250"),
                      Contains(StartsWith("n4,wall time,wall,4,1,4,1,0.35,0,2.857"))));
}

TEST(Compare, TakesAFolderWholeAndKnowsWeakScalingAndOtherSizes) {
    Sandbox box;
    write_run(box, 1, "lapse-out");
    EXPECT_EQ(box.lapse({"compare"}).status, 2);
    write_run(box, 2, "lapse-out");
    write_run(box, 4, "lapse-out", true);
    Json runs = compare(box, {"--weak"})["runs"];
    EXPECT_NEAR(runs[1]["efficiency"], 1 / 0.55, 1e-6);
    EXPECT_NEAR(runs[1]["speedup"], 2 / 0.55, 1e-6);
    EXPECT_EQ(runs[2]["speedup"], nullptr);
    EXPECT_EQ(runs[2]["complete"], false);
    runs = compare(box, {"--size", "cells"})["runs"];
    EXPECT_EQ(runs[1]["size"], 500);
    EXPECT_EQ(runs[1]["speedup"], 1);
    EXPECT_THAT(box.lapse({"compare", "--size", "gpus"}).err, HasSubstr("no metadata \"gpus\""));
}
