// Damaged, foreign and newer files.
#include "report/busy_spool.hpp"

#include <random>
#include <sys/stat.h>

using testing::AllOf;
using testing::HasSubstr;

namespace {

std::string profile_with(const std::string &members) {
    return R"({"format": "lapse-profile", "version": 1, )" + members + "}";
}

} // namespace

TEST(BadInput, GetsAnErrorThatNamesTheFileAndTheFault) {
    Sandbox box;
    const std::map<std::string, std::string> cases = {
        {"", "is empty"},
        {"hello", "not a Lapse profile"},
        {R"({"nodes": [1], "format": "other"})", "not a Lapse profile"},
        {R"({"nodes": [1], "format": "lapse-profile", "version": 2})", "version 2"},
        {R"({"format": "lapse-profile", "version": 1, "nodes": [{"na)", "cut short"},
        {R"({"format": "lapse-profile"})", "\"version\""},
        {profile_with("\"a\": " + std::string(100000, '[')), "not valid JSON"},
        {profile_with(R"("wall_s": -1)"), "\"wall_s\""},
        {profile_with(R"("nodes": 3)"), "\"nodes\""},
        {profile_with(R"("sections": [{"name": "a", "calls": 1}])"), "\"total_s\""},
        {profile_with(R"("sections": [{"name": "a", "calls": 1, "total_s": 1e999}])"),
         "\"total_s\""},
        {profile_with(R"("nodes": [{"name": "a", "calls": 1, "total_s": 1, "parent": 0}])"),
         "\"parent\""},
        {profile_with(R"("nodes": [{"name": "a", "calls": 1, "total_s": 1, "thread": 7}])"),
         "\"thread\""},
        {"[1, 2]", "not a file of Lapse's"},
    };
    for (const auto &[content, words] : cases) {
        box.write("bad.json", content);
        Outcome outcome = box.lapse({"report", "bad.json"});
        EXPECT_EQ(outcome.status, 2) << words;
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("bad.json"), HasSubstr(words)));
        EXPECT_EQ(lines_of(outcome.err).size(), 1U) << outcome.err;
    }
}

TEST(BadInput, AProfileNeedsNoMoreThanTheContract) {
    Sandbox box;
    box.write("least.json", profile_with(R"("complete": true, "wall_s": 1.5, "later": {"a": []},
        "sections": [{"name": "solve", "calls": 3, "total_s": 0.9, "min_s": 0.2, "max_s": 0.4}],
        "nodes": [{"name": "step", "kind": "region", "parent": null, "calls": 3, "total_s": 1.2,
                   "self_s": 0.3, "unfinished": 0}])"));
    EXPECT_THAT(line_of(output_of(box, {"report", "least.json"}), "solve"),
                testing::ElementsAre("solve", "3", "900ms", "60.0%", "300ms", "200ms", "400ms"));
}

TEST(BadInput, OneBadRankLeavesTheRest) {
    Sandbox box;
    busy_spool(0, 2).write(box);
    std::string other = output_of(box, {"report", "-f", "json", busy_spool(1, 2).write(box, "x")});
    box.write("lapse-out/cut.profile.json", other.substr(0, other.size() / 2));
    ASSERT_EQ(mkfifo((box.directory / "lapse-out/pipe.profile.json").c_str(), 0600), 0);
    Outcome outcome = box.lapse({"report"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("cut.profile.json is cut short"),
                                   HasSubstr("pipe.profile.json: it is not a regular file")));
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("nothing was read for rank 1"), HasSubstr("solve")));
}

TEST(BadInput, ACutSpoolGivesItsSoundPart) {
    Sandbox box;
    std::string bytes = busy_spool().bytes();
    box.write("cut.spool", bytes.substr(0, bytes.size() - 100));
    Json profile = report_of(box, {"cut.spool"});
    EXPECT_EQ(profile["complete"], false);
    EXPECT_EQ(named(profile["sections"], "solve")["calls"], 4);
    EXPECT_THAT(output_of(box, {"report", "cut.spool"}), HasSubstr("damaged file"));
}

TEST(BadInput, RandomDamageNeverCrashesAndWhatIsWrittenCanBeRead) {
    Sandbox box;
    std::mt19937 random(2);
    const std::string sound = busy_spool().bytes();
    for (int attempt = 0; attempt < 60; attempt++) {
        std::string bytes = sound;
        for (int change = 0; change < 12; change++)
            bytes[sizeof(spool_header) + random() % (bytes.size() - sizeof(spool_header))] =
                static_cast<char>(random());
        box.write("hit.spool", bytes);
        box.write("hit.json", report_of(box, {"hit.spool"}).dump());
        EXPECT_THAT(box.lapse({"report", "--all", "--threads", "hit.spool"}).status, 0) << attempt;
        EXPECT_THAT(box.lapse({"diff", "hit.json", "hit.spool"}).status, 0) << attempt;
    }
}
