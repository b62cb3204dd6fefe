// Launches that share an id are told apart.
#include "report/made_spool.hpp"

using testing::ElementsAre;
using testing::HasSubstr;

namespace {

struct Task {
    std::string program;
    int rank;
    int64_t start_s, end_s;
    int ranks = 2;
    bool has_events = true;
};

// Each run, oldest first, as the "program rank@start" of its processes.
Words runs_of(const std::vector<Task> &tasks) {
    Sandbox box;
    int pid = 0;
    for (const Task &task : tasks) {
        Json process = {{"run", "id"},
                        {"program", task.program},
                        {"pid", ++pid},
                        {"rank", task.rank},
                        {"ranks", task.ranks},
                        {"birth", std::to_string(task.start_s)},
                        {"start_unix_ns", std::to_string(task.start_s * 1000000000)},
                        {"end_unix_ns", std::to_string(task.end_s * 1000000000)},
                        {"threads", task.has_events ? 1 : 0}};
        Json profile = read_json(SOURCE_DIR "/tests/fixtures/v1.profile.json");
        profile["process"] = process;
        box.write("h-" + std::to_string(pid) + ".profile.json", profile.dump());
    }
    Words runs;
    size_t count = lines_of(output_of(box, {"report", "--runs", "."})).size();
    for (size_t number = 1; number <= count; number++) {
        std::string id = number > 1 ? "id+" + std::to_string(number) : "id", text;
        Json profile = report_of(box, {"--run", id, "."});
        for (const Json &process : profile.value("processes", Json::array({profile["process"]})))
            text += (text.empty() ? "" : " ") + process["program"].get<std::string>() +
                    process["rank"].dump() + "@" + process["birth"].get<std::string>();
        runs.push_back(text);
    }
    return runs;
}

Environment rank_of_two(const char *rank) {
    return {{"KOKKOS_TOOLS_LIBS", "timer;trace"},
            {"SLURM_JOB_ID", "7"},
            {"SLURM_STEP_ID", "0"},
            {"SLURM_PROCID", rank},
            {"SLURM_STEP_NUM_TASKS", "2"}};
}

} // namespace

TEST(Launches, ProgramsThatEachTaskRunsInTurnAreRunsOfTheirOwn) {
    SKIP_IF_EMULATED("a shell starts the programs");
    for (const char *first : {"fast", "die"}) {
        Sandbox box;
        for (const char *rank : {"0", "1"})
            box.run({"sh", "-c", R"("$0" $1; sleep 0.02; "$0" second)",
                     test_program("rank_program"), first},
                    rank_of_two(rank));
        EXPECT_EQ(occurrences(output_of(box, {"report", "--runs"}), "2 ranks"), 2);
        Json second = report_of(box);
        EXPECT_EQ(second["complete"], true);
        EXPECT_EQ(named(second["nodes"], "work")["calls"], 2);
        EXPECT_EQ(named(second["nodes"], "second")["calls"], 2);
        EXPECT_EQ(named(report_of(box, {"--run", "slurm-7-0"})["nodes"], "work")["calls"], 2);
        EXPECT_EQ(occurrences(output_of(box, {"export", "-o", "-"}), R"("name":"work")"), 2);
    }
}

TEST(Launches, ARanksChildStaysInItsRun) {
    SKIP_IF_EMULATED("it starts a program by itself");
    Sandbox box;
    for (const char *rank : {"0", "1"})
        box.run({test_program("family"), "system"}, rank_of_two(rank));
    EXPECT_EQ(named(report_of(box)["nodes"], "child")["calls"], 2);
    EXPECT_EQ(named(report_of(box)["nodes"], "system")["calls"], 2);
}

TEST(Launches, LapseRunInsideTheLauncherReportsOnlyItsOwn) {
    Sandbox box;
    Outcome outcome;
    for (const char *role : {"earlier", "later"})
        for (const char *rank : {"1", "0"})
            outcome = box.lapse({"run", test_program("rank_program"), role}, rank_of_two(rank));
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("2 ranks"), HasSubstr("later"),
                                            testing::Not(HasSubstr("earlier"))));
}

TEST(Launches, RanksThatDoNotWaitForEachOtherGoByTheirOrder) {
    EXPECT_THAT(runs_of({{"a", 0, 1, 2}, {"a", 0, 3, 4}, {"a", 1, 1, 8}, {"a", 1, 9, 10}}),
                ElementsAre("a0@1 a1@1", "a0@3 a1@9"));
}

TEST(Launches, AMissingRankIsNotTakenFromTheNextLaunch) {
    EXPECT_THAT(runs_of({{"a", 0, 1, 2}, {"a", 0, 3, 4}, {"a", 1, 3, 4}}),
                ElementsAre("a0@1", "a0@3 a1@3"));
    EXPECT_THAT(runs_of({{"a", 0, 3, 4}, {"a", 1, 1, 2}, {"a", 1, 3, 4}}),
                ElementsAre("a1@1", "a0@3 a1@3"));
}

TEST(Launches, MayDifferInSizeAndHaveSeveralPrograms) {
    EXPECT_THAT(runs_of({{"a", 0, 1, 2},
                         {"b", 1, 1, 2},
                         {"a", 0, 3, 4, 3},
                         {"b", 1, 3, 4, 3},
                         {"b", 2, 3, 4, 3}}),
                ElementsAre("a0@1 b1@1", "a0@3 b1@3 b2@3"));
}

TEST(Launches, AProgramThatOneRankRunsFirstDoesNotSplitTheNext) {
    EXPECT_THAT(runs_of({{"mesh", 0, 1, 3}, {"a", 0, 4, 6}, {"a", 1, 2, 6}}),
                ElementsAre("mesh0@1", "a0@4 a1@2"));
}

TEST(Launches, AHelperWithNoEventIsNoRunOfItsOwn) {
    EXPECT_THAT(runs_of({{"tar", 0, 1, 2, 2, false},
                         {"a", 0, 3, 4},
                         {"gzip", 0, 5, 6, 2, false},
                         {"a", 1, 1, 4}}),
                ElementsAre("tar0@1 a0@3 gzip0@5 a1@1"));
}
