// Findings and verdicts on real jobs whose culprit is known.
#include "job_shapes.h"
#include "mpi/launch.hpp"

#include <csignal>
#include <unistd.h>

using testing::HasSubstr;

namespace {

Json first_of_kind(const Json &profile, const std::string &kind) {
    for (const Json &finding : profile["findings"])
        if (finding["kind"] == kind)
            return finding;
    return {};
}

int seed_count() {
    const char *given = getenv("MPI_TEST_SEEDS");
    return given ? std::stoi(given) : SHAPES;
}

class SeededJob : public testing::TestWithParam<int> {};

struct Hang {
    std::string way, kind;
    std::vector<int> ranks;
    std::string words;
};

std::ostream &operator<<(std::ostream &out, const Hang &hang) {
    return out << hang.way;
}

class HungJob : public testing::TestWithParam<Hang> {};

} // namespace

TEST_P(SeededJob, IsNeverBlamedWrongly) {
    REQUIRE_MPI();
    int seed = GetParam();
    int size = 2 + (seed + seed / SHAPES) % 4;
    Sandbox box;
    Outcome outcome = box.run(lapse_run() + launcher("openmpi", size) +
                              Words{test_program("seeded_job"), std::to_string(seed)});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    SCOPED_TRACE(outcome.out + outcome.err);
    std::map<int, Json> ranks;
    for (const std::string &line : lines_of(outcome.out))
        ranks[Json::parse(line)["rank"]] = Json::parse(line);
    Json chosen = Json::array();
    for (const auto &[rank, truth] : ranks)
        if (truth["chosen"] == 1)
            chosen.push_back(rank);
    Json profile = report_of(box);
    Json imbalance = first_of_kind(profile, "imbalance");
    auto shape = static_cast<job_shape>(seed % SHAPES);
    if (shape == SOME_ARE_LATE) {
        EXPECT_EQ(imbalance["ranks"], chosen);
        EXPECT_EQ(imbalance["name"], ranks[0]["work"]);
    }
    EXPECT_TRUE(shape != LATE_ONE_MOVES || !first_of_kind(profile, "moving_imbalance").is_null());
    // A busy machine can make any rank late. Then its own clock must say so, beside its like.
    for (int blamed : imbalance.is_null() ? Json::array() : imbalance["ranks"]) {
        bool has_faster_like = false;
        for (const auto &[rank, truth] : ranks)
            has_faster_like |=
                (shape != MASTER_AND_WORKERS || rank > 0) &&
                (shape != TWO_MODELS || truth["chosen"] == ranks[blamed]["chosen"]) &&
                truth["worked_s"] < ranks[blamed]["worked_s"];
        EXPECT_TRUE(has_faster_like) << blamed;
        EXPECT_TRUE(shape != POLLING_WAITERS || ranks[blamed]["chosen"] == 1) << blamed;
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, SeededJob, testing::Range(0, seed_count()));

TEST_P(HungJob, GetsItsVerdictLiveAndAfterTheKill) {
    REQUIRE_MPI();
    const Hang &hang = GetParam();
    Sandbox box;
    Child job =
        box.start(lapse_run() + launcher("openmpi", 4) + Words{test_program("hung_job"), hang.way},
                  {{"LAPSE_SPOOL", "map"}});
    job.await_output("ready");
    Json status;
    auto is_expected = [&] {
        const Json &verdict = status["verdict"];
        return verdict["kind"] == hang.kind &&
               (hang.ranks.empty() || verdict["ranks"] == Json(hang.ranks)) &&
               verdict["text"].get<std::string>().find(hang.words) != std::string::npos;
    };
    for (int looks = 0; looks < 600 && (looks < 10 || !is_expected()); looks++) {
        usleep(200000);
        status = status_of(box);
        ASSERT_TRUE(hang.kind == "deadlock" || status["verdict"]["kind"] != "deadlock") << status;
    }
    EXPECT_TRUE(is_expected()) << status;
    if (hang.way == "wrong_tag") {
        EXPECT_THAT(output_of(box, {"status"}), HasSubstr("MPI_Waitall: tag 0 from rank 2 on #"));
    }
    for (const Json &process : status["processes"])
        kill(process["pid"], SIGKILL);
    Outcome outcome = job.wait();
    status = status_of(box);
    if (hang.kind == "deadlock" || hang.kind == "mismatch") {
        EXPECT_TRUE(is_expected()) << status;
        EXPECT_EQ(report_of(box)["verdict"], status["verdict"]);
    } else {
        EXPECT_NE(status["verdict"]["kind"], "deadlock") << status;
    }
}

INSTANTIATE_TEST_SUITE_P(
    Ways, HungJob,
    testing::Values(Hang{"wrong_tag",
                         "deadlock",
                         {2, 3},
                         "Deadlock: rank 3 waits for tag 0 from rank 2, which waits in "
                         "MPI_Allreduce for rank 3."},
                    Hang{"many_tags", "deadlock", {0, 1}, "rank 1 waits for tag 5000 from rank 0"},
                    Hang{"both_send", "deadlock", {0, 1}, "rank 0 waits to send tag 4 to rank 1"},
                    Hang{"any_source", "deadlock", {0, 1}, "rank 1 waits for tag 4 from any rank"},
                    Hang{"mismatch", "mismatch", {2}, "rank 2 called MPI_Allreduce where"},
                    Hang{"slow_neighbour",
                         "waiting",
                         {2},
                         "ranks 0-1,3 wait for rank 2, which has been outside MPI"},
                    Hang{"stopped", "waiting", {2}, "rank 2, which is stopped"},
                    Hang{"helper_thread", "silent", {}, "Unless another thread calls MPI"},
                    Hang{"healthy", "progressing", {}, "Progressing"}),
    testing::PrintToStringParamName());

// LAMMPS has no annotations, and times its own communication.
TEST(Particles, HangsAsTheDemoShows) {
    REQUIRE_MPI();
    Sandbox box;
    Child job = box.start(lapse_run() + launcher("openmpi", 2) +
                          Words{test_program("particles"), "--hang"});
    std::string status;
    for (int looks = 0; looks < 600 && status.find("Deadlock") == std::string::npos; looks++) {
        usleep(200000);
        status = box.lapse({"status"}).out;
    }
    EXPECT_THAT(status, HasSubstr("Deadlock: rank 1 waits for tag 2 from rank 0"));
    Json last = status_of(box);
    for (const Json &process : last["processes"])
        kill(process["pid"], SIGKILL);
    job.wait();
}

TEST(Lammps, AgreesOnItsTimeInMpiAndPrintsTheSame) {
    REQUIRE_MPI();
    Sandbox box;
    box.write("input",
              "units lj\natom_style atomic\nprocessors 1 1 *\nlattice fcc 0.85\n"
              "region box block 0 12 0 12 0 24\ncreate_box 1 box\n"
              "region filled block 0 12 0 12 0 14\ncreate_atoms 1 region filled\nmass 1 1\n"
              "velocity all create 1 4711 loop geom\npair_style lj/cut 2.5\npair_coeff 1 1 1 1\n"
              "neigh_modify every 20 delay 0 check no\nfix 1 all nve\nthermo 50\nrun 120\n");
    Words command = launcher("openmpi", 2) + Words{LAMMPS, "-in", "input", "-log", "none"};
    auto physics_of = [](const std::string &out) {
        return out.substr(out.find("Step Temp"), out.find("Loop time") - out.find("Step Temp"));
    };
    Outcome outcome = box.run(Words{lapse_path(), "run", "--"} + command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(physics_of(outcome.out), physics_of(box.run(command).out));

    // "Comm | min | mean | max | ...". That row has packing in it, and lacks the set-up's calls.
    double comm_s = std::stod(line_of(outcome.out, "Comm ").at(4));
    double loop_s = std::stod(line_of(outcome.out, "Loop time").at(3));
    Json profile = report_of(box);
    double messages_s = 0;
    for (const char *function : {"MPI_Send", "MPI_Wait", "MPI_Sendrecv", "MPI_Irecv"})
        messages_s += named(profile["flat"], function)["total_s"].get<double>() / 2;
    EXPECT_NEAR(messages_s, comm_s, 0.15 * loop_s) << outcome.out << outcome.err;
    // On a busy machine, both ranks may spend far longer waiting for a processor.
    Json imbalance = first_of_kind(profile, "imbalance");
    EXPECT_TRUE(imbalance.is_null() || imbalance["ranks"] == Json::array({0})) << outcome.err;
    EXPECT_LT(profile["mpi_ranks"][0]["mpi_s"], profile["mpi_ranks"][1]["mpi_s"]) << outcome.err;
}
