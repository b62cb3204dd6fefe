// Files stored by each released format version. Every later release must open them, whole: add
// fixtures for a new version, and never change these.
#include "support/sandbox.hpp"

namespace {

std::string fixture(const std::string &name) {
    return SOURCE_DIR "/tests/fixtures/" + name;
}

void expect_version_1_profile(const std::string &name, bool complete, double io_s) {
    Outcome outcome = Sandbox().lapse({"report", "--format", "json", fixture(name)});
    ASSERT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    Json profile = Json::parse(outcome.out);
    EXPECT_EQ(profile["complete"], complete);
    Json io = named(profile["sections"], "io");
    EXPECT_EQ(io["calls"], 3);
    EXPECT_NEAR(io["total_s"], io_s, 1e-9);
    EXPECT_NEAR(io["median_s"], 0.0011, 0.0001);
    for (const char *count : {"unfinished", "unmatched", "cross_thread"})
        EXPECT_EQ(io[count], 1) << count;
    EXPECT_EQ(profile["nodes"].size(), 5);
    EXPECT_EQ(named(profile["nodes"], "lap")["laps"]["slowest"][0][0], 1);
    EXPECT_EQ(named(profile["nodes"], "axpy")["kind"], "parallel_for");
    EXPECT_EQ(named(profile["nodes"], "Host -> Cuda")["bytes"], 4096);
    EXPECT_EQ(named(profile["threads"], "driver")["open"].size(), 2);
    EXPECT_EQ(named(profile["added_times"], "Step01.stage1")["total_s"], 0.25);
    EXPECT_EQ(named(profile["memory"], "v")["peak_bytes"], 1024);
    EXPECT_EQ(named(profile["counters"], "residual")["last"], 0.5);
    EXPECT_EQ(named(profile["marks"], "checkpoint")["count"], 1);
    EXPECT_EQ(named(profile["metadata"], "mesh")["value"], "512^3");
}

void expect_version_1_trace(const std::string &name, double first_io_us) {
    Outcome outcome = Sandbox().lapse({"export", "-o", "-", fixture(name)});
    ASSERT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    Json events = Json::parse(outcome.out);
    std::map<std::string, int> phases;
    for (const Json &event : events)
        phases[event["ph"]]++;
    EXPECT_EQ(Json(phases), Json({{"M", 6}, {"X", 8}, {"b", 1}, {"e", 1}, {"C", 4}, {"i", 2}}));
    EXPECT_EQ(named(events, "solve")["args"]["file"], "heat.c");
    EXPECT_EQ(named(events, "wait")["args"]["unfinished"], true);
    auto io = std::find_if(events.begin(), events.end(),
                           [](const Json &event) { return event["name"] == "io"; });
    EXPECT_EQ((*io)["dur"], first_io_us);
}

} // namespace

TEST(Fixtures, Version1TimerSpool) {
    expect_version_1_profile("v1.timer.spool", false, 0.005129108);
}

TEST(Fixtures, Version1Profile) {
    expect_version_1_profile("v1.profile.json", true, 0.004869109);
}

TEST(Fixtures, Version1TraceSpool) {
    expect_version_1_trace("v1.trace.spool", 1074.222);
}

TEST(Fixtures, Version1Trace) {
    expect_version_1_trace("v1.trace.json", 1080.030);
}

TEST(Fixtures, Version2Spool) {
    Outcome outcome = Sandbox().lapse({"report", "--format", "json", fixture("v2.spool")});
    EXPECT_EQ(outcome.err, "");
    Json profile = Json::parse(outcome.out);
    EXPECT_EQ(named(profile["sections"], "io")["total_s"], 0.038242497);
    EXPECT_EQ(named(profile["sections"], "io")["bins"], "1048576:7 2949120:1 13631488:2");
    EXPECT_EQ(named(profile["sections"], "request")["unfinished"], 1);
    EXPECT_EQ(named(profile["nodes"], "loose")["total_s"], 0.000159518);
    EXPECT_EQ(named(profile["nodes"], "axpy")["calls"], 10);
    EXPECT_EQ(named(profile["nodes"], "Host -> Cuda")["bytes"], 4096);
    EXPECT_EQ(named(profile["series"], "solve")["kind"], "lap");
    EXPECT_EQ(named(profile["counters"], "residual")["last"], 0.1);
    std::string trace = Sandbox().lapse({"export", "-o", "-", fixture("v2.spool")}).out;
    EXPECT_EQ(occurrences(trace, R"("ph":"X")"), 34);
    EXPECT_EQ(occurrences(trace, R"("ph":"b")"), 1);
}

TEST(Fixtures, Version2SpoolsOfAnMpiJob) {
    Outcome outcome = Sandbox().lapse({"report", "--format", "json", fixture("v2.mpi")});
    EXPECT_EQ(outcome.err, "");
    Json profile = Json::parse(outcome.out);
    EXPECT_EQ(named(profile["nodes"], "MPI_Sendrecv_replace")["bytes"], 384);
    EXPECT_EQ(named(profile["functions"], "relax")["samples"], 110);
    EXPECT_EQ(profile["verdict"]["kind"], "deadlock");
}
