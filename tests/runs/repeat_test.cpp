// `lapse run --repeat` and --label, and the facts of real runs.
#include "report/made_spool.hpp"

using namespace testing;

TEST(Repeat, MakesASetThatADiffTakesWhole) {
    Sandbox box;
    const std::string job = test_program("set_job");
    // The second set in the folder is no part of the first, also under one id.
    for (const char *count : {"2", "3"}) {
        Outcome run =
            box.lapse({"run", "-t", "timer", "--repeat", count, job}, {{"LAPSE_RUN", "ci"}});
        EXPECT_EQ(run.status, 0);
        EXPECT_EQ(occurrences(run.err, "Lapse profile"), 1);
        EXPECT_THAT(run.err, HasSubstr(std::string("Set: ") + count + " runs"));
    }
    box.lapse({"run", "-t", "timer", "--repeat", "2", "-o", "slow", job, "20"});
    Json diff = Json::parse(box.lapse({"diff", "-f", "json", "lapse-out", "slow"}).out);
    EXPECT_EQ(diff["old"]["runs"], 3);
    EXPECT_EQ(diff["new"]["runs"], 2);
    EXPECT_GE(diff["new"]["walls_s"][0], 0.02);
}

TEST(Repeat, EveryRunGetsItsInputAndItsSignals) {
    Sandbox box;
    box.write("input", "deck\n");
    box.write("job", "cat; grep SigBlk /proc/self/status; exec " + test_program("set_job"));
    Outcome outcome =
        box.run({"sh", "-c", lapse_path() + " run -t timer --repeat 3 sh job <input"});
    EXPECT_EQ(occurrences(outcome.out, "deck\nSigBlk:\t0000000000000000\n"), 3) << outcome.out;
}

TEST(Repeat, StopsAtARunThatFailsOrRecordsNothing) {
    Sandbox box;
    const std::string script = test_program("set_job") + "; mkdir once || exit 7";
    Outcome failed = box.lapse({"run", "-t", "timer", "--repeat", "5", "sh", "-c", script});
    EXPECT_EQ(failed.status, 7);
    EXPECT_THAT(failed.err,
                AllOf(HasSubstr("after run 2 of 5, which failed"), HasSubstr("2 of 5 runs")));
    EXPECT_THAT(box.lapse({"run", "-t", "timer", "--repeat", "5", "true"}).err,
                HasSubstr("after run 1 of 5, which recorded nothing"));
    EXPECT_EQ(box.lapse({"run", "--repeat", "0", "true"}).status, 2);
    Outcome inside =
        box.lapse({"run", "--repeat", "2", "true"}, {{"PMI_RANK", "0"}, {"PMI_SIZE", "2"}});
    EXPECT_EQ(inside.status, 2);
    EXPECT_THAT(inside.err, HasSubstr("outside the launcher"));
}

TEST(Facts, AreTheKnownSettingsAndLabelsAndNothingElse) {
    Sandbox box;
    const std::string job = test_program("set_job");
    box.lapse({"run", "-t", "timer,trace", "--label", "deck=a;b\\c,d=e", "--label", "mesh=64", job,
               "0", "hush"},
              {{"OMP_NUM_THREADS", "3"},
               {"LAPSE_LABELS", "site=here"},
               {"OMP_TOKEN", "hush"},
               {"OMPI_MCA_orte_precondition_transports", "hush"}});
    for (const Path &file : box.files())
        EXPECT_THAT(read_file(file), Not(HasSubstr("hush")));
    Json metadata = report_of(box)["metadata"];
    EXPECT_EQ(named(metadata, "deck")["value"], "a;b\\c,d=e");
    EXPECT_EQ(named(metadata, "mesh")["value"], "64");
    EXPECT_EQ(named(metadata, "site")["value"], "here");
    box.lapse({"run", "-t", "timer", "-o", "plain", job});
    EXPECT_THAT(output_of(box, {"diff", "plain", "lapse-out"}),
                AllOf(HasSubstr("threads: 1 -> 3"), HasSubstr("OMP_NUM_THREADS: (not set) -> 3"),
                      Not(HasSubstr("build_id"))));
    for (const char *bad : {"", "mesh", "=64", "a=b\nc"})
        EXPECT_EQ(box.lapse({"run", "--label", bad, "true"}).status, 2) << bad;
}

TEST(Facts, NameTheBuildAndTheCpu) {
    SKIP_IF_EMULATED("the machine's own CPU is not the program's");
    Sandbox box;
    box.lapse({"run", "-t", "timer", test_program("set_job")});
    Json metadata = report_of(box)["metadata"];
    EXPECT_EQ(named(metadata, "lapse.build_id")["value"], "00c0ffee");
#ifdef __x86_64__
    const std::string model = named(metadata, "lapse.cpu_model")["value"];
    EXPECT_THAT(box.run({"cat", "/proc/cpuinfo"}).out, HasSubstr(": " + model + "\n"));
#endif
}
