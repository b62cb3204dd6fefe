// The documented limits, under a cap on memory and processor time.
#include "recording.hpp"

using testing::HasSubstr;

class Limits : public Recording {
  protected:
    void run_capped(const std::string &scenario, long size, const Environment &more = {}) {
        const char *caps = SANITIZED || EMULATED ? "" : "ulimit -v 3000000; ulimit -t 60;";
        run({"sh", "-c", std::string(caps) + R"(exec "$0" "$@")", command("sizes")[0], scenario,
             std::to_string(size)},
            more);
    }

    // The line of this row in a profile too large to parse here.
    Json row_in_text(const std::string &text, const std::string &name) {
        size_t at = text.find(R"({"name":")" + name + '"');
        return Json::parse(text.substr(at, text.find('}', at) + 1 - at));
    }
};
INSTANTIATE_TEST_SUITE_P(, Limits,
                         testing::Values(Setting{"lapse", "map"}, Setting{"bare", "write"}),
                         testing::PrintToStringParamName());

TEST_P(Limits, AHundredThousandNamesStayDistinct) {
    SKIP_IF_EMULATED("too slow");
    run_capped("many_names", 100000);
    expect_no_message();
    EXPECT_EQ(occurrences(read_file(sandbox.file(".profile.json")), R"("calls":1,)"), 100000);
    std::string trace = read_file(sandbox.file(".trace.json"));
    EXPECT_EQ(occurrences(trace, R"("ph":"X")"), 100000);
    EXPECT_EQ(occurrences(trace, R"("name 99999")"), 1);
}

TEST_P(Limits, PeakMemoryIsTheProgramsOwn) {
    SKIP_IF_SANITIZED("it has memory of its own");
    SKIP_IF_EMULATED("it has memory of its own");
    for (long mebibytes : {1, 40, 200}) {
        std::filesystem::remove_all(sandbox.directory / "lapse-out");
        run_capped("block_then_names", mebibytes, {{"TOOL", "timer"}});
        std::string text = read_file(sandbox.file(".profile.json"));
        double peak = std::stod(text.substr(text.find(':', text.find("peak_resident_bytes")) + 1));
        EXPECT_NEAR(peak / (1 << 20), double(mebibytes) + 2, 5);
    }
}

TEST_P(Limits, NamesPastAMillionAreCountedAsOther) {
    SKIP_IF_SANITIZED("too slow");
    SKIP_IF_EMULATED("too slow");
    run_capped("many_names", 1000500);
    expect_one_message("1,000,000 distinct names");
    EXPECT_EQ(row_in_text(read_file(sandbox.file(".profile.json")), "(other)")["calls"], 500);
    EXPECT_EQ(occurrences(read_file(sandbox.file(".trace.json")), "(other)"), 500);
}

TEST_P(Limits, NodesPastAMillionAreCountedAsOther) {
    SKIP_IF_SANITIZED("too slow");
    SKIP_IF_EMULATED("too slow");
    // 999 parents of 1,000 children each, and then one whose children do not fit.
    run_capped("many_nodes", 1000, {{"TOOL", "timer"}});
    EXPECT_EQ(occurrences(outcome.err, "1,000,000 nodes"), 1);
    EXPECT_EQ(row_in_text(read_file(sandbox.file(".profile.json")), "(other)")["calls"], 1000);
}

TEST_P(Limits, ANameOver64KiBIsCountedAsOther) {
    std::string longest(65536, 'x');
    play("push " + longest + "; pop; push " + longest + "y; pop");
    expect_one_message("longer than 64 KiB");
    for (const std::string &name : {longest, std::string("(other)")}) {
        EXPECT_EQ(node(name)["calls"], 1);
        EXPECT_EQ(spans(name).size(), 1);
    }
}

TEST_P(Limits, NestingPast4096FoldsIntoTheDeepest) {
    run_capped("deep_regions", 5000);
    expect_one_message("4,096");
    EXPECT_EQ(profile()["nodes"].size(), 4097);
    EXPECT_EQ(profile()["process"]["folded"], 904);
    EXPECT_EQ(node("after")["parent"], nullptr);
    EXPECT_EQ(spans("deep").size(), 4096);
}

TEST_P(Limits, RecursionPast4096FoldsIntoTheLastStart) {
    run_capped("deep_section", 5000);
    expect_one_message("4,096");
    EXPECT_EQ(section("deep")["calls"], 4096);
    EXPECT_EQ(section("deep")["unmatched"], 0);
    EXPECT_EQ(section("deep")["unfinished"], 0);
}

TEST_P(Limits, TwentyThousandThreadsAreAllCounted) {
    SKIP_IF_SANITIZED("it keeps a record of each thread");
    SKIP_IF_EMULATED("too slow");
    run_capped("many_threads", 20000);
    expect_no_message();
    EXPECT_EQ(node("task")["calls"], 20000);
    EXPECT_EQ(section("waiting")["cross_thread"], 20000);
    std::string trace = read_file(sandbox.file(".trace.json"));
    EXPECT_EQ(occurrences(trace, "thread_name"), 20001);
    EXPECT_EQ(occurrences(trace, R"("name":"task")"), 20000);
}

TEST_P(Limits, TenMillionPairsTakeFlatMemoryAndStayASpool) {
    SKIP_IF_SANITIZED("it has memory of its own");
    SKIP_IF_EMULATED("too slow");
    run_capped("many_pairs", 10000000);
    EXPECT_LT(std::stol(outcome.out), 2048) << "KiB of growth";
    EXPECT_EQ(node("work")["calls"], 5000000);
    EXPECT_THAT(outcome.err, HasSubstr("lapse export -o trace.pftrace '" +
                                       sandbox.file(".spool").string() + "'"));
    EXPECT_TRUE(sandbox.files(".trace.json").empty());
}
