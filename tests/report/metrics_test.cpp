// Named metrics, the reading of JSON, and runs that are read by many threads.
#include "report/made_spool.hpp"

#include <random>

using testing::EndsWith;

namespace {

Json rank_with(int rank, int ranks, const Json &node) {
    return {{"format", "lapse-profile"},
            {"version", 1},
            {"process", {{"run", "run"}, {"rank", rank}, {"ranks", ranks}}},
            {"nodes", Json::array({node})}};
}

void write_rank(const Sandbox &box, const Json &profile) {
    box.write("lapse-out/" + profile["process"]["rank"].dump() + ".profile.json", profile.dump());
}

} // namespace

TEST(Metrics, UnknownOnesAddUpAndReachTheJsonAndTheCsv) {
    Sandbox box;
    Json node = {{"name", "io"}, {"calls", 1}, {"total_s", 1}, {"joules", 1.5}, {"note", "text"}};
    write_rank(box, rank_with(0, 2, node));
    node["stalled_s"] = 0.25;
    write_rank(box, rank_with(1, 2, node));
    Json profile = report_of(box);
    for (const char *table : {"nodes", "flat"}) {
        EXPECT_EQ(profile[table][0]["joules"], 3);
        EXPECT_EQ(profile[table][0]["stalled_s"], 0.25);
    }
    Words lines = lines_of(output_of(box, {"report", "-f", "csv"}));
    EXPECT_THAT(lines[0], EndsWith(",value,joules,stalled_s"));
    EXPECT_THAT(lines[1], EndsWith(",3,0.25"));
    lines = lines_of(output_of(box, {"report", "-f", "csv", "--threads"}));
    EXPECT_THAT(lines[0], EndsWith(",value,joules,stalled_s"));
    EXPECT_THAT(lines[1], EndsWith(",1.5,"));
    EXPECT_THAT(lines, testing::Contains(testing::EndsWith(",1.5,0.25")));
}

TEST(Metrics, NumbersAreReadAndWrittenExactly) {
    Sandbox box;
    std::mt19937_64 random(1);
    Words numbers = {"0", "-2.5", "1e-05", "1E3", "1.5e+20", "5e-324", "1.7976931348623157e308"};
    for (int at = 0; at < 2000; at++)
        numbers.push_back(std::to_string(random() % 100000) + "." +
                          std::to_string(random() >> random() % 64) +
                          (at % 3 ? "" : "e-" + std::to_string(10 + random() % 20)));
    std::string rows;
    for (size_t at = 0; at < numbers.size(); at++)
        rows += std::string(at ? "," : "") + R"( { "name" : ")" + std::to_string(at) +
                R"(", "count":1, "x": )" + numbers[at] + " }";
    box.write("a.json", R"({"format":"lapse-profile","version":1,"marks":[)" + rows + "]}");
    Json marks = report_of(box, {"a.json"})["marks"];
    for (size_t at = 0; at < numbers.size(); at++)
        ASSERT_EQ(marks[at]["x"].get<double>(), strtod(numbers[at].c_str(), nullptr))
            << numbers[at];
}

TEST(Metrics, ARowThatIsNotJsonIsRefused) {
    Sandbox box;
    for (const char *rest : {",}", " \"x\":1}", ",\"x\" 1}", ",\"x\":[1,]}", ",\"x\":[,1]}",
                             ",\"x\":nul}", ",\"x\":[1}", ",x:1}", ",\"x\":1 2}"}) {
        box.write("a.json",
                  R"({"format":"lapse-profile","version":1,"marks":[{"name":"a","count":1)" +
                      std::string(rest) + "]}");
        EXPECT_THAT(box.lapse({"report", "a.json"}).err, testing::HasSubstr("not valid JSON"))
            << rest;
    }
}

TEST(ManyRanks, AreMergedInTheirOrderWhicheverIsReadFirst) {
    Sandbox box;
    const int ranks = 150;
    for (int rank = 0; rank < ranks; rank++) {
        Json node = {{"name", "only " + std::to_string(rank)}, {"calls", 1}, {"total_s", 1}};
        Json profile = rank_with(rank, ranks, node);
        profile["slow to read"] = std::vector<int>(rank % 7 ? 0 : 20000);
        write_rank(box, profile);
    }
    Json nodes = report_of(box)["nodes"];
    ASSERT_EQ(nodes.size(), ranks);
    for (int rank = 0; rank < ranks; rank++)
        EXPECT_EQ(nodes[rank]["name"], "only " + std::to_string(rank));
}

TEST(Metrics, KeepTheirPointInTheProgramsLocale) {
    SKIP_IF_EMULATED("it has no locales");
    Sandbox box;
    if (box.run({"sh", "-c", "localedef -i de_DE -f ISO-8859-1 ./commas"}).status)
        GTEST_SKIP() << "needs localedef and the locale sources";
    Environment commas = {{"LOCPATH", box.directory},
                          {"LC_ALL", "commas"},
                          {"LSAN_OPTIONS", "detect_leaks=0"},
                          {"KOKKOS_TOOLS_LIBS", "timer;trace"}};
    EXPECT_EQ(box.run({test_program("comma_locale")}, commas).out, "1,5");
    EXPECT_EQ(named(read_json(box.file(".trace.json")), "ratio")["args"]["value"], 1.5);
    EXPECT_EQ(read_json(box.file(".profile.json"))["counters"][0]["last"], 1.5);
    Json exported = Json::parse(box.lapse({"export", "-o", "-"}, commas).out);
    EXPECT_EQ(named(exported, "solve")["args"]["seconds"], 0.25);
    Json profile = Json::parse(box.lapse({"report", "-f", "json"}, commas).out);
    EXPECT_EQ(profile["added_times"][0]["total_s"], 0.25);
}
