// Jobs that die or hang.
#include "recording.hpp"

extern "C" {
#include "format/spool_format.h"
}

#include <csignal>
#include <random>
#include <thread>

using testing::HasSubstr;

namespace {

// In write mode the file lags by a flush. Waits until it shows what the test is about.
template <class Condition> void await(Condition holds) {
    for (int tries = 0; tries < 600 && !holds(); tries++)
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

} // namespace

TEST_P(Recording, EveryWayToDieLeavesTheAnswer) {
    REQUIRE_PERFETTO();
    bool is_mapped = GetParam().mode == "map";
    Words endings = {"raise 9"};
    if (is_mapped)
        endings.insert(endings.end(), {"_exit", "raise 6", "raise 11", "raise 15"});
    for (const std::string &ending : endings) {
        SCOPED_TRACE(ending);
        std::filesystem::remove_all(sandbox.directory / "lapse-out");
        write_script("create 1 A; push outer; start 1; sleep 2000; push done; pop; 1 push waits;" +
                     std::string(is_mapped ? "" : "sleep 4500000;") + ending);
        outcome = sandbox.run(command("play"), environment());
        Json killed = report();
        EXPECT_EQ(killed["complete"], false);
        EXPECT_EQ(named(killed["nodes"], "done")["unfinished"], 0);
        for (const char *name : {"outer", "waits"})
            EXPECT_EQ(named(killed["nodes"], name)["unfinished"], 1);
        EXPECT_GE(named(killed["sections"], "A")["total_s"], 0.998 * between(2, 6).least);
        EXPECT_THAT(sandbox.lapse({"report"}).out, HasSubstr(">="));

        Trace trace = sound_trace(exported());
        EXPECT_EQ(trace.slices.size(), 4);
        EXPECT_EQ(named(trace.slices, "done")["parent"], "A");
        EXPECT_GE(named(trace.slices, "outer")["dur"], 0.998e9 * between(1, 6).least);
    }
}

TEST_P(Recording, AHungJobShowsWhereItIs) {
    SKIP_IF_EMULATED("it makes up /proc/self/stat");
    for (const char *tool : {"timer", "trace"}) {
        std::filesystem::remove_all(sandbox.directory / "lapse-out");
        write_script("push step; push finished; pop; create 1 halo; start 1; push allreduce; hang");
        Child job = sandbox.start(command("play"), environment({{"TOOL", tool}}));
        job.await_output("hanging");
        std::string status;
        await([&] { return occurrences(status = sandbox.lapse({"status"}).out, "allreduce"); });
        for (const char *part : {"step", "halo", "allreduce", "running"})
            EXPECT_THAT(status, HasSubstr(part));
        EXPECT_THAT(status, testing::Not(HasSubstr("finished")));
        job.signal(SIGKILL);
        job.wait();
        EXPECT_THAT(sandbox.lapse({"status"}).out, HasSubstr("killed"));
    }
}

TEST_P(Recording, AJobThatHungUntilItWasKilledShowsForHowLong) {
    SKIP_IF_EMULATED("it has no robust mutexes");
    if (sandbox.run({"stat", "-f", "-c", "%T", "."}).out == "tmpfs\n")
        GTEST_SKIP() << "tmpfs does not note the time of a write to a mapping";
    write_script("1 push first; push allreduce; 1 exit; sleep " +
                 std::string(GetParam().mode == "map" ? "300000" : "4500000") + "; raise 9");
    auto began = std::chrono::steady_clock::now();
    sandbox.run(command("play"), environment());
    std::chrono::duration<double> lived = std::chrono::steady_clock::now() - began;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    EXPECT_THAT(named(report()["nodes"], "allreduce")["total_s"].get<double>(),
                Within({0.25, lived.count()}));
    sandbox.run({"sh", "-c", "mv lapse-out original; cp -r original lapse-out"});
    EXPECT_LT(report()["wall_s"], lived.count()) << "a copy's time says nothing";
}

TEST_P(Recording, AKillNeverLengthensASpanThatHadEnded) {
    std::string script = "1 push quiet; sleep 400000; 1 pop;";
    for (int pair = 0; pair < 20000; pair++)
        script += pair == 10000 ? "sleep 100000;" : "push busy; pop;";
    write_script(script + "raise 9");
    outcome = sandbox.run(command("play"), environment({{"TOOL", "trace"}}));
    Span quiet = read_spans(exported()).at(0);
    EXPECT_EQ(quiet.name, "quiet");
    EXPECT_LE(quiet.length_s, 1.002 * between(0, 2).most);
}

class Killing : public Recording {};
INSTANTIATE_TEST_SUITE_P(, Killing,
                         testing::Values(Setting{"lapse", "map"}, Setting{"bare", "map"}),
                         testing::PrintToStringParamName());

// A hundred under each host.
TEST_P(Killing, SigkillAtAnyMomentLosesNoFinishedEvent) {
    const long threads = 2;
    std::mt19937 random(7);
    for (int round = 0; round < (SANITIZED || EMULATED ? 10 : 100); round++) {
        std::filesystem::remove_all(sandbox.directory / "lapse-out");
        Child job = sandbox.start(command("hazards", {"records_until_killed", "2"}), environment());
        job.await_output("recording");
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 2000));
        job.signal(SIGKILL);
        ASSERT_EQ(job.wait().status, 128 + SIGKILL);
        long progress[threads];
        read_file(sandbox.directory / "progress").copy((char *)progress, sizeof progress);
        long finished = progress[0] + progress[1];
        auto all_and_no_more =
            testing::AllOf(testing::Ge(finished), testing::Le(finished + threads));

        Json killed = report();
        for (const Json &row :
             {named(killed["sections"], "shared"), named(killed["nodes"], "inner")}) {
            EXPECT_THAT(row["calls"].get<long>() - row["unfinished"].get<long>(), all_and_no_more);
            EXPECT_LE(row["total_s"], threads * killed["wall_s"].get<double>());
        }
        std::string trace = read_file(exported());
        long ended =
            long(occurrences(trace, "\"ph\":\"X\"") - occurrences(trace, "\"unfinished\""));
        EXPECT_GE(ended, 2 * finished);
        EXPECT_LE(ended, 2 * (finished + threads));
    }
}

TEST_P(LapseRecording, AReaderSkipsWhatALaterLapseAddsToASpool) {
    write_script("push A; create 1 S; start 1; stop 1; pop; push B; sleep 200000; raise 9");
    sandbox.run(command("play"), environment());
    // A copy, whose time of change says nothing.
    std::string spool = read_file(sandbox.file(".spool"));
    std::filesystem::remove_all(sandbox.directory / "lapse-out");
    sandbox.write("lapse-out/copy.spool", spool);
    Json before = report();
    std::string traced_before = read_file(exported());

    auto bytes = [](const auto &value) {
        return std::string(reinterpret_cast<const char *>(&value), sizeof value);
    };
    auto add_chunk = [&](uint32_t kind, uint32_t tag, std::string body) {
        body.resize(4096 - sizeof(spool_chunk));
        spool += bytes(spool_chunk{kind, 4096, 77, tag, 0}) + body;
    };
    const std::string noise(16, '\x5a');
    add_chunk(0x57454e21, 0, noise);
    add_chunk(SPOOL_CHUNK_EVENTS, 9, noise);
    add_chunk(SPOOL_CHUNK_EVENTS, CHUNK_THREAD_EVENTS,
              bytes(uint32_t{999} << EVENT_FIELD_BITS) + noise);
    add_chunk(SPOOL_CHUNK_RECORDS, CHUNK_FIGURES, bytes(spool_record{0x7700, 24}) + noise);
    sandbox.write("lapse-out/copy.spool", spool);
    EXPECT_EQ(report(), before);
    EXPECT_EQ(read_file(exported()), traced_before);
    EXPECT_EQ(named(before["nodes"], "A")["calls"], 1);
}
