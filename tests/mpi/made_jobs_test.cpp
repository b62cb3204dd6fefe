// Findings and verdicts on spools with chosen figures.
#include "mpi/launch.hpp"

#include <array>
#include <cstring>

extern "C" {
#include "format/cpu_records.h"
#include "format/mpi_records.h"
}

using testing::AllOf;
using testing::HasSubstr;

namespace {

class MadeRank : public MadeSpool {
  public:
    MadeRank(int rank, int size) : MadeSpool(rank, size) {
        process.rank = rank;
        process.size = size;
        process.start_tick = START;
    }

    // Of a run of one second.
    void finish(const Sandbox &box, uint64_t mpi_ms, uint64_t moved_bytes = 0) {
        region("MPI_Allreduce", {mpi_ms * MS}, 0, KIND_MPI);
        process.finalize_tick = START + 1000 * MS;
        add_thread(MPI_STATE_OUTSIDE, "", {}, mpi_ms * MS, moved_bytes);
        save(box);
    }

    void hang(const Sandbox &box, const std::string &function,
              const std::vector<spool_mpi_wait> &waits, uint64_t collectives = 0) {
        kill(START + 9000 * MS);
        spool_mpi_communicator world{};
        world.id = MPI_ID_WORLD;
        world.size = process.size;
        world.collectives = collectives;
        world.function = name("MPI_Allreduce", KIND_MPI);
        add(static_cast<spool_record_type>(RECORD_MPI_COMMUNICATOR), world);
        add_thread(function.empty() ? MPI_STATE_OUTSIDE : MPI_STATE_WAITS_FOR_ALL, function, waits,
                   0, 0);
        save(box);
    }

    void count(int peer, uint64_t sends, uint64_t receives) {
        add(static_cast<spool_record_type>(RECORD_MPI_CHANNEL),
            spool_mpi_channel{{}, MPI_ID_WORLD, peer, 0, sends, receives, 8 * sends});
    }

    void use_cpu(uint64_t work_ms, uint64_t queued_ms, uint64_t period_ms = 1) {
        spool_cpu_usage usage{};
        usage.period_ns = period_ms * MS;
        usage.user_ns = (1000 - queued_ms) * MS;
        usage.queued_ns = queued_ms * MS;
        add(static_cast<spool_record_type>(RECORD_CPU_USAGE), usage);
        add(static_cast<spool_record_type>(RECORD_CPU_SAMPLES),
            spool_cpu_samples{{}, 1, 0, 0, work_ms / period_ms});
    }

    spool_mpi_process process{};

  private:
    void add_thread(mpi_call_state state, const std::string &function,
                    std::vector<spool_mpi_wait> waits, uint64_t ticks, uint64_t moved_bytes) {
        std::array<uint64_t, 16> words{};
        spool_mpi_thread thread{};
        thread.state = state;
        thread.function = name(function, KIND_MPI);
        thread.since = START;
        thread.ticks = ticks;
        thread.moved_bytes = moved_bytes;
        thread.is_initial = 1;
        thread.wait_count = static_cast<uint32_t>(waits.size());
        memcpy(words.data(), &thread, sizeof thread);
        for (size_t at = 0; at < waits.size(); at++) {
            waits[at].function = thread.function;
            memcpy(&words.at(8 + 4 * at), &waits[at], sizeof waits[at]);
        }
        add(static_cast<spool_record_type>(RECORD_MPI_THREAD), words);
    }

    void save(const Sandbox &box) {
        add(static_cast<spool_record_type>(RECORD_MPI_PROCESS), process);
        write(box);
    }
};

spool_mpi_wait receive_from(int peer, uint16_t megabytes = 0) {
    return {MPI_ID_WORLD, peer < 0 ? 0U : 1U, peer, 0, 0, MPI_WAIT_RECEIVE, megabytes};
}

const spool_mpi_wait first_collective = {MPI_ID_WORLD, 1, 0, 0, 0, MPI_WAIT_FOR_ALL, 0};

} // namespace

TEST(Findings, FollowThePopMetricsAndSurviveASavedReport) {
    Sandbox box;
    for (int rank = 0; rank < 4; rank++) {
        MadeRank made(rank, 4);
        made.region("halo_wait", {(rank == 1 ? 800 : 200) * MS});
        made.finish(box, rank == 1 ? 50 : 650);
    }
    Json profile = report_of(box);
    EXPECT_NEAR(profile["efficiency"]["load_balance"], 500.0 / 950, 1e-6);
    EXPECT_NEAR(profile["efficiency"]["communication"], 0.95, 1e-6);
    EXPECT_NEAR(profile["efficiency"]["parallel"], 0.5, 1e-6);
    EXPECT_EQ(
        profile["findings"],
        Json::parse(
            R"([{"kind": "imbalance", "ranks": [1], "name": "halo_wait",
        "gain_s": 0.45, "text": "Rank 1 keeps the others waiting: it works 950ms against 350ms, )"
            R"(with 600ms more in \"halo_wait\". Even work would save up to 450ms (45.0%)."}])"));
    box.write("saved.json", profile.dump());
    EXPECT_EQ(report_of(box, {"saved.json"})["findings"], profile["findings"]);
    EXPECT_THAT(output_of(box, {"report", "saved.json"}),
                AllOf(HasSubstr("MPI takes 50.0%"), HasSubstr("Rank 1 keeps the others waiting")));
}

TEST(Findings, TimeThatTheBytesCouldTakeIsNotCalledWaiting) {
    for (uint64_t bytes : {0U, 1U << 30}) {
        Sandbox box;
        MadeRank(0, 2).finish(box, 500, bytes);
        MadeRank(1, 2).finish(box, 500, bytes);
        Json findings = report_of(box)["findings"];
        ASSERT_EQ(findings.size(), bytes ? 0U : 1U);
        EXPECT_TRUE(bytes || findings[0]["kind"] == "moving_imbalance");
    }
}

TEST(Findings, EvenWorkIsNotTheCureForRanksThatLackedACpu) {
    struct Rank {
        uint64_t mpi_ms, work_ms, queued_ms;
    };
    auto findings_of = [](std::array<Rank, 2> ranks) {
        Sandbox box;
        for (int rank = 0; rank < 2; rank++) {
            MadeRank made(rank, 2);
            made.use_cpu(ranks.at(rank).work_ms, ranks.at(rank).queued_ms);
            made.finish(box, ranks.at(rank).mpi_ms);
        }
        return report_of(box)["findings"].dump();
    };
    auto no_cure = testing::Not(HasSubstr("Even work"));
    EXPECT_THAT(findings_of({{{600, 400, 0}, {0, 400, 600}}}),
                AllOf(HasSubstr("waiting for a CPU, not computing"), no_cure,
                      testing::Not(HasSubstr("more CPU time"))));
    EXPECT_THAT(findings_of({{{160, 800, 90}, {0, 850, 90}}}), HasSubstr("Even work would"));
    EXPECT_THAT(findings_of({{{600, 200, 500}, {0, 500, 500}}}), HasSubstr("Even work would"));
    EXPECT_THAT(findings_of({{{400, 300, 500}, {400, 300, 500}}}),
                AllOf(HasSubstr("cpu_starved"), testing::Not(HasSubstr("imbalance"))));
    // These sleep outside MPI, and spin inside.
    EXPECT_THAT(findings_of({{{400, 10, 300}, {400, 10, 300}}}),
                AllOf(HasSubstr("waits for a CPU may be the cause"), no_cure));
    EXPECT_THAT(findings_of({{{400, 600, 0}, {400, 600, 0}}}), HasSubstr("Even work in each"));
}

TEST(Findings, NameNoFunctionForAFewSamples) {
    for (uint64_t period_ms : {1, 20}) {
        Sandbox box;
        for (int rank = 0; rank < 2; rank++) {
            MadeRank made(rank, 2);
            made.use_cpu(rank ? 1000 : 800, 0, period_ms);
            made.finish(box, rank ? 0 : 200);
        }
        std::string text = report_of(box)["findings"].at(0)["text"];
        EXPECT_EQ(text.find("200ms more CPU time") != std::string::npos, period_ms == 1) << text;
    }
}

TEST(Findings, OtherProgramsAreNotCompared) {
    Sandbox box;
    MadeRank(0, 2).finish(box, 10);
    MadeRank other(1, 2);
    other.header.process.program[0] = 'X';
    other.finish(box, 600);
    EXPECT_EQ(report_of(box)["findings"], Json::array());
}

TEST(Verdict, ALongTransferOrCollectiveIsNoDeadlock) {
    Sandbox matched, large, collective;
    for (int rank : {0, 1}) {
        MadeRank made(rank, 2);
        made.count(1 - rank, 1, 1);
        made.hang(matched, "MPI_Sendrecv", {receive_from(1 - rank)});
        MadeRank(rank, 2).hang(large, "MPI_Waitall", {receive_from(MPI_PEER_ANY, 4000)});
        MadeRank(rank, 2).hang(collective, "MPI_Allreduce", {first_collective}, 1);
    }
    for (const Sandbox *box : {&matched, &large, &collective})
        EXPECT_EQ(status_of(*box)["verdict"]["kind"], "silent");
}

TEST(Verdict, NamesTheShortestCycleAlsoBesideARankThatWorks) {
    Sandbox box;
    const std::vector<spool_mpi_wait> waits[] = {{receive_from(1)},
                                                 {receive_from(2)},
                                                 {receive_from(0), receive_from(3)},
                                                 {receive_from(4), receive_from(2)},
                                                 {}};
    for (int rank = 0; rank < 5; rank++)
        MadeRank(rank, 5).hang(box, rank < 4 ? "MPI_Waitall" : "", waits[rank]);
    Json status = status_of(box);
    EXPECT_EQ(status["verdict"]["kind"], "deadlock");
    EXPECT_EQ(status["verdict"]["ranks"], Json({2, 3}));
    EXPECT_EQ(status["calls"][1]["waits"],
              Json::parse(R"([{"kind": "receive", "function": "MPI_Waitall",
        "communicator": "MPI_COMM_WORLD", "peer": 2, "tag": 0, "matched": false}])"));
}

TEST(Verdict, OfTenThousandRanksFitsAScreen) {
    Sandbox box;
    const int size = SANITIZED || EMULATED ? 1000 : 10000;
    for (int rank = 0; rank < size; rank++) {
        if (rank < size / 2)
            MadeRank(rank, size).hang(box, "MPI_Recv", {receive_from((rank + 1) % (size / 2))});
        else
            MadeRank(rank, size).hang(box, "MPI_Allreduce", {first_collective}, 1);
    }
    std::string text = output_of(box, {"status"});
    EXPECT_LE(lines_of(text).size(), 24U) << text;
    EXPECT_THAT(text, AllOf(HasSubstr("Deadlock: rank 0 waits for tag 0 from rank 1,"),
                            HasSubstr("a cycle of " + std::to_string(size / 2))));
}
