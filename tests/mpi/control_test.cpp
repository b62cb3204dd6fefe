// Pauses and resets in an MPI job, and what MPI tells of a job whose launcher does not.
#include "mpi/launch.hpp"

using testing::HasSubstr;

namespace {

Json play(const Sandbox &box, const Words &words, const Words &before = {}) {
    Outcome outcome = box.run(lapse_run("mpi,trace") + launcher("openmpi", 2) + before +
                              Words{test_program("controlled_job")} + words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return report_of(box);
}

void expect_one_exchange_of_ten_bytes(const Json &profile) {
    Json row = named(profile["flat"], "MPI_Sendrecv_replace");
    EXPECT_EQ(row["calls"], 2);
    EXPECT_EQ(row["bytes"], 20);
    EXPECT_EQ(profile["traffic"], Json::parse(R"([{"from": 0, "to": 1, "bytes": 10},
                                                  {"from": 1, "to": 0, "bytes": 10}])"));
    EXPECT_NEAR(profile["mpi_ranks"][0]["mpi_s"].get<double>() +
                    profile["mpi_ranks"][1]["mpi_s"].get<double>(),
                row["total_s"], 1e-7);
}

} // namespace

TEST(MpiControl, APauseLeavesOutCallsBytesAndTime) {
    REQUIRE_MPI();
    Sandbox box;
    Json profile =
        play(box, {"pause", "init", "100", "sleep", "resume", "10", "pause", "sleep", "1000"});
    expect_one_exchange_of_ten_bytes(profile);
    EXPECT_EQ(profile["flat"].size(), 1);
    for (const Json &rank : profile["mpi_ranks"])
        EXPECT_GE(rank["paused_s"], 0.19);
    EXPECT_EQ(occurrences(output_of(box, {"export", "-o", "-"}), "MPI_Sendrecv_replace"), 2);
}

TEST(MpiControl, AResetForgetsTheBytesBetweenRanks) {
    REQUIRE_MPI();
    Json profile = play(Sandbox(), {"init", "100", "pause", "resume", "reset", "10"});
    expect_one_exchange_of_ten_bytes(profile);
    EXPECT_FALSE(profile["mpi_ranks"][0].contains("paused_s"));
}

TEST(MpiControl, ARankIsNotBlamedBecauseAnotherPaused) {
    REQUIRE_MPI();
    Sandbox box;
    Json profile = play(box, {"init", "pause_1", "10", "sleep", "10"});
    EXPECT_EQ(profile["findings"], Json::array());
    EXPECT_FALSE(profile.contains("efficiency"));
    EXPECT_THAT(output_of(box, {"report"}), HasSubstr("paused for different times"));
}

TEST(MpiControl, AMissingLastRankShowsThoughTheLauncherGivesNoCount) {
    REQUIRE_MPI();
    Sandbox box;
    EXPECT_EQ(play(box, {"init"}, {"env", "-u", "OMPI_COMM_WORLD_RANK"})["complete"], true);
    for (const Path &path : box.files(".json"))
        if (occurrences(read_file(path), R"("rank":1,"ranks")"))
            remove(path);
    EXPECT_EQ(report_of(box)["missing_ranks"], "1");
    EXPECT_EQ(report_of(box)["complete"], false);
}

TEST(MpiControl, AForkedChildKeepsThePlaceThatMpiHasTold) {
    REQUIRE_MPI();
    Json profile = play(Sandbox(), {"init", "fork"}, {"env", "-u", "OMPI_COMM_WORLD_RANK"});
    ASSERT_EQ(profile["processes"].size(), 4);
    for (const Json &process : profile["processes"])
        EXPECT_EQ(process["ranks"], 2);
}
