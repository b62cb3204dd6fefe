// Nsight Systems as the judge. It needs no GPU.
#include "host/script.hpp"

TEST(Nsys, ItRecordsRangesMarksCategoriesThreadNamesAndTheDomain) {
    const char *nsys = getenv("LAPSE_TEST_NSYS");
    if (!nsys || !*nsys)
        GTEST_SKIP() << "LAPSE_TEST_NSYS does not name nsys; ./run nsys-test installs it";
    Sandbox box;
    Words command = {
        nsys, "profile", "-t", "nvtx", "-s", "none", "--cpuctxsw=none", "--export=sqlite",
        "-o", "report"};
    for (const std::string &word : script(
             "category:io create:solve start:solve with:1 push:step for:kernel end_kernel:kernel "
             "pop mark:日本語 on:1 thread:worker stop:solve end:1 push:unfinished"))
        command.push_back(word);
    Outcome profiled =
        box.run(command, {{"KOKKOS_TOOLS_LIBS", "nvtx"}, {"LAPSE_NVTX_DOMAIN", "mine"}});
    ASSERT_EQ(profiled.status, 0) << profiled.err;

    Outcome query = box.run(
        {"sqlite3", "-json", "report.sqlite",
         "select coalesce(text, value) as name, eventType as type, domainId as domain, category, "
         "color, start, end, endGlobalTid != globalTid as moved, textId is not null as registered "
         "from NVTX_EVENTS left join StringIds on id = textId"});
    ASSERT_EQ(query.status, 0) << query.err;
    Json events = Json::parse(query.out);
    const std::map<std::string, int> types = {
        {"mine", 75},   {"io", 33},     {"worker", 39},     {"solve", 60},
        {"日本語", 34}, {"kernel", 59}, {"unfinished", 59}, {"step | file.c", 59}};
    EXPECT_EQ(events.size(), types.size()) << events;
    for (const auto &[name, type] : types)
        EXPECT_EQ(named(events, name)["type"], type) << name;

    Json solve = named(events, "solve"), step = named(events, "step | file.c");
    Json kernel = named(events, "kernel"), unfinished = named(events, "unfinished");
    EXPECT_EQ(solve["moved"], 1);
    EXPECT_EQ(step["registered"], 1);
    EXPECT_EQ(step["domain"], named(events, "mine")["domain"]);
    EXPECT_EQ(step["category"], 1);
    EXPECT_EQ(step["color"].get<uint32_t>(), 0xff112233);
    std::vector<int64_t> times = {solve["start"],      step["start"],    kernel["start"],
                                  kernel["end"],       step["end"],      solve["end"],
                                  unfinished["start"], unfinished["end"]};
    EXPECT_TRUE(std::is_sorted(times.begin(), times.end())) << events;
    EXPECT_LT(unfinished["start"], unfinished["end"]);
}
