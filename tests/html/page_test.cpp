// The tables, the flame graph and the balance of `lapse report --html`.
#include "html/page.hpp"

using namespace testing;

INSTANTIATE_TEST_SUITE_P(, Page, Values("chromium", "firefox"),
                         [](const auto &browser) { return browser.param; });

namespace {

// 1 s: step 800 ms (solve 600 ms, with dot 150 ms; halo 100 ms), output 200 ms (dot 50 ms).
void write_solver(const Sandbox &box) {
    MadeSpool spool;
    uint32_t step = spool.region("step", {800 * MS});
    spool.region("dot", Ticks(15, 10 * MS), spool.region("solve", {600 * MS}, step));
    spool.region("halo", Ticks(4, 25 * MS), step);
    spool.region("dot", {50 * MS}, spool.region("output", {200 * MS}));
    spool.section("io", {30 * MS, 10 * MS});
    spool.metadata("mesh", "512^3");
    spool.write(box);
}

// A step that gives where, as fractions of its width, the first strip of ranks is orange.
const std::string orange_span =
    R"js({"evaluate": "{ const c = $('#balance-rows canvas'), )js"
    R"js(p = c.getContext('2d').getImageData(0, 5, c.width, 1).data, )js"
    R"js(x = [...Array(c.width).keys()].filter(i => p[4 * i] > p[4 * i + 2] + 99); )js"
    R"js(return [x[0] / c.width, x.at(-1) / c.width] }"})js";

TEST_P(Page, SortsAndFiltersTables) {
    write_solver(box);
    Json seen = browse(R"([
        {"read": "td.name"}, {"read": "tbody tr:first-child td"},
        {"click": "th button", "text": "Calls"}, {"read": "tbody tr:nth-child(-n+2) .name"},
        {"click": "th button", "text": "Name"}, {"read": "td.name"},
        {"click": "th button", "text": "Name"}, {"read": "td.name"},
        {"click": "#tabs button", "text": "Call tree"}, {"read": "td.name"},
        {"click": "#tabs button", "text": "Metadata"}, {"read": "td"},
        {"click": "#tabs button", "text": "Call tree"},
        {"click": "#filter"}, {"type": "HALO"}, {"read": "td.name"},
        {"read": "#balance"}])");
    EXPECT_EQ(seen[0][0], "step");
    EXPECT_EQ(seen[1], Json({"step", "region", "80.0%", "800 ms", "100 ms", "1", "800 ms", "800 ms",
                             "800 ms"}));
    EXPECT_EQ(seen[2], Json({"dot", "halo"}));
    EXPECT_EQ(seen[3], Json({"dot", "halo", "output", "solve", "step"}));
    EXPECT_EQ(seen[4], Json({"step", "solve", "output", "halo", "dot"}));
    EXPECT_EQ(seen[5], Json({"step", "solve", "dot", "halo", "output", "dot"}));
    EXPECT_EQ(seen[6], Json({"mesh", "512^3"}));
    EXPECT_EQ(seen[7], Json({"step", "halo"}));
    EXPECT_EQ(seen[8], Json::array());
}

TEST_P(Page, FlameGraphFollowsMouseKeysAndSearch) {
    write_solver(box);
    // Four levels: all; step and output; solve and halo; dot.
    Json seen = browse(R"([
        {"hover": "#flame-canvas", "x": 0.65, "y": 0.6}, {"read": "#flame-detail"},
        {"click": "#flame-canvas", "x": 0.3, "y": 0.6}, {"read": "#flame-path button"},
        {"hover": "#flame-canvas", "x": 0.2, "y": 0.4}, {"read": "#flame-detail"},
        {"keys": "Escape ArrowDown ArrowRight Enter"}, {"read": "#flame-path button"},
        {"click": "#flame-path button", "text": "all"}, {"read": "#flame-path button"},
        {"keys": "/"}, {"type": "dot"}, {"read": "#flame-found"},
        {"keys": "Enter Enter"}, {"read": "#flame-path button"},
        {"keys": "Escape"}, {"read": "#flame-path button"},
        {"back": true}, {"read": "#flame-path button"},
        {"back": true}, {"reopen": true}, {"read": "#flame-path button"}, {"read": "#flame-found"}])");
    EXPECT_THAT(only(seen[0]), StartsWith("halo  ·  100 ms, 10.0% of wall time"));
    EXPECT_EQ(seen[1], Json({"all", "step", "solve"}));
    EXPECT_THAT(only(seen[2]), AllOf(StartsWith("dot  ·  150 ms"), HasSubstr("15 calls")));
    EXPECT_EQ(seen[3], Json({"all", "step", "halo"}));
    EXPECT_EQ(seen[4], Json::array());
    EXPECT_EQ(only(seen[5]), "2 found, 20.0% of wall time");
    EXPECT_EQ(seen[6], Json({"all", "output", "dot"}));
    EXPECT_EQ(seen[7], Json({"all", "output"}));
    EXPECT_EQ(seen[8], seen[6]);
    EXPECT_EQ(seen[9], Json({"all", "step", "solve", "dot"}));
    EXPECT_EQ(seen[10], seen[5]);
}

TEST_P(Page, ShowsNarrowBoxesAndTheTimeOutsideRegions) {
    MadeSpool spool;
    spool.region("solve", {80 * MS});
    for (int leaf = 0; leaf < 999; leaf++)
        spool.region("leaf " + std::to_string(leaf), {10000, 10000});
    spool.write(box);
    Json seen = browse(R"([
        {"hover": "#flame-canvas", "x": 0.07, "y": 0.7}, {"read": "#flame-detail"},
        {"hover": "#flame-canvas", "x": 0.11, "y": 0.7}, {"read": "#flame-detail"},
        {"hover": "#flame-canvas", "x": 0.09, "y": 0.7}, {"read": "#flame-detail"},
        {"click": "#flame-canvas", "x": 0.09, "y": 0.7},
        {"hover": "#flame-canvas", "x": 0.06, "y": 0.7}, {"read": "#flame-detail"},
        {"click": "#flame-canvas", "x": 0.95, "y": 0.7},
        {"hover": "#flame-canvas", "x": 0.01, "y": 0.7}, {"read": "#flame-detail"}])");
    EXPECT_THAT(only(seen[0]), StartsWith("solve  ·  80.0 ms, 8.0%"));
    EXPECT_EQ(only(seen[1]), "(outside every region)  ·  900 ms, 90.0% of wall time");
    EXPECT_THAT(only(seen[2]),
                StartsWith("999 more  ·  20.0 ms, 2.0% of wall time  ·  1,998 calls"));
    EXPECT_THAT(only(seen[3]), StartsWith("leaf 1  ·  20.0 µs"));
    EXPECT_THAT(only(seen[4]), StartsWith("leaf 20  ·"));
}

TEST_P(Page, LongNamesLeaveTheFiguresInView) {
    const std::string start = "Kokkos::Impl::ParallelFor<" + std::string(150, 'x') + ",";
    for (int rank = 0; rank < 2; rank++) {
        MadeSpool spool(rank, 2);
        for (uint64_t row = 0; row < 60; row++)
            spool.region(start + std::to_string(row) + ">", {(row ? 1 : 500) * MS}, 0,
                         KIND_PARALLEL_FOR);
        spool.write(box);
    }
    Json seen = browse(R"js([{"width": 900}, {"read": "tbody tr:first-child .name"},
        {"evaluate": "$('.scroller').scrollWidth <= $('.scroller').clientWidth"},
        {"evaluate": "{ const s = $('.scroller'); s.scrollTop = 500; return [s.scrollTop, Math.round($('th').getBoundingClientRect().y - s.getBoundingClientRect().y)] }"},
        {"click": "#flame-canvas", "x": 0.2, "y": 0.7}, {"hover": "h1"}, {"read": "#flame-detail"}])js");
    EXPECT_EQ(only(seen[0]), start + "0>");
    EXPECT_EQ(seen[1], true);
    EXPECT_EQ(seen[2][0], 500);
    EXPECT_NEAR(seen[2][1], 0, 1);
    EXPECT_THAT(only(seen[3]), StartsWith(start + "0>  ·"));
}

TEST_P(Page, NamesStayText) {
    const Words names = {"</script><b>bold</b>", "<!--<script>", "\"quoted\" 'and' \\ &amp;",
                         "計算 ステップ",        "{{data}}",     "__proto__"};
    for (int rank = 0; rank < 2; rank++) {
        MadeSpool spool(rank, 2);
        std::string("<b>app").copy(spool.header.process.program, 6);
        uint64_t time = (rank ? 320 : 160) * MS;
        for (const std::string &name : names)
            spool.region(name, {time /= 2});
        spool.region("tab\t\xff", {MS});
        spool.metadata(names[1], names[0]);
        spool.write(box);
    }
    Json seen = browse(R"js([
        {"read": "td.name"}, {"read": "#title"}, {"read": ".note"},
        {"click": "#flame-canvas", "x": 0.1, "y": 0.8}, {"read": "#flame-path button"},
        {"click": "#tabs button", "text": "Metadata"}, {"read": "td"},
        {"evaluate": "[$$('b').length, $$('script').length]"}])js");
    Json expected = names;
    expected.push_back("tab\\u0009\\xff");
    EXPECT_EQ(seen[0], expected);
    EXPECT_THAT(only(seen[1]), HasSubstr("<b>app"));
    EXPECT_THAT(only(seen[2]), HasSubstr(names[0]));
    EXPECT_EQ(seen[3], Json({"all", names[0]}));
    EXPECT_EQ(seen[4], Json({names[1], names[0]}));
    EXPECT_EQ(seen[5], Json({0, 2}));
}

TEST_P(Page, NamesThatDifferLateDoNotReadAlike) {
    const std::string shared(300, 'x');
    MadeSpool spool;
    spool.region(shared + "<1>" + shared, {600 * MS});
    spool.region(shared + "<4>" + shared, {400 * MS});
    spool.write(box);
    Json seen = browse(R"js([
        {"evaluate": "$$('td.name').map(cell => cell.scrollWidth <= cell.clientWidth)"},
        {"click": "#flame-canvas", "x": 0.8, "y": 0.8}, {"read": "#flame-path button"}])js");
    EXPECT_EQ(seen[0], Json({true, true}));
    EXPECT_THAT(seen[1][1].get<std::string>(), StartsWith("xxxxxx…xxx<4>"));
}

TEST_P(Page, ShowsTheSlowRankAlsoFromASavedReport) {
    write_ranks(8, 5);
    box.write("saved.json", output_of(box, {"report", "--format", "json"}));
    EXPECT_EQ(output_of(box, {"report", "--html", "-", "saved.json"}),
              output_of(box, {"report", "--html", "-"}));
    Json seen = browse(R"([{"read": ".note"}, )" + orange_span + R"(,
        {"hover": "#balance-rows canvas", "x": 0.7}, {"read": "#balance-detail"},
        {"click": "#balance-rows button", "text": "neighbours"}, {"read": "#balance-chosen"},
        {"read": "tbody tr:first-child td"}])",
                       {"report", "--html", "page.html", "saved.json"});
    EXPECT_THAT(seen[0].at(0).get<std::string>(),
                StartsWith("\"force\" takes from 300ms to 700ms per rank; rank 5 is farthest"));
    EXPECT_NEAR(seen[1][0], 5.0 / 8, 0.005);
    EXPECT_NEAR(seen[1][1], 6.0 / 8, 0.005);
    EXPECT_EQ(only(seen[2]), "Rank 5 on node  ·  force: 700 ms  ·  median 300 ms");
    EXPECT_EQ(only(seen[3]), "neighbours\n0 to 100 ms");
    EXPECT_EQ(seen[4], Json({"force", "region", "35.0%", "350 ms", "350 ms", "300 ms", "700 ms",
                             "5", "8", "350 ms", "700 ms"}));
}

TEST_P(Page, OneSlowRankInTenThousandCanBeSeen) {
    write_ranks(10000, 7321);
    Json seen = browse("[" + orange_span + R"(,
        {"hover": "#balance-rows canvas", "x": 0.7321}, {"read": "#balance-detail"},
        {"click": "#tabs button", "text": "Processes"}, {"click": "#filter"}, {"type": "7321"},
        {"read": "tbody td"}])");
    EXPECT_THAT(seen[2].get<Words>(), AllOf(Contains("7321").Times(1), Contains("node").Times(1)));
    EXPECT_LE(seen[0][0], 0.7321);
    EXPECT_GE(seen[0][1], 0.7315);
    EXPECT_LT(seen[0][1].get<double>() - seen[0][0].get<double>(), 0.01);
    EXPECT_THAT(only(seen[1]), StartsWith("Rank 7321 "));
}

TEST_P(Page, HoldsWideAndDeepTrees) {
    MadeSpool spool;
    for (uint32_t depth = 1, parent = 0; depth <= 4000; depth++)
        parent = spool.region("level " + std::to_string(depth), {500 * MS}, parent);
    for (int leaf = 0; leaf < 100000; leaf++)
        spool.region("leaf " + std::to_string(leaf), {5000});
    spool.write(box);
    Json seen = browse(R"([
        {"keys": "/"}, {"type": "leaf 99999"}, {"keys": "Enter"}, {"read": "#flame-path button"},
        {"click": "#tabs button", "text": "Call tree"}, {"click": "#more"}, {"read": "#row-count"},
        {"click": "#filter"}, {"type": "leaf 54321"}, {"read": "td.name"}])");
    EXPECT_EQ(seen[0], Json({"all", "leaf 99999"}));
    EXPECT_EQ(only(seen[1]), "600 of 104,000 rows");
    EXPECT_EQ(only(seen[2]), "leaf 54321");
}

TEST_P(Page, AnEmptyRunSaysSoInLightAndDark) {
    MadeSpool().write(box);
    Json seen = browse(R"js([{"read": "footer p:first-child"}, {"read": "#flame"},
        {"evaluate": "getComputedStyle(document.body).colorScheme"}, {"click": "#theme"},
        {"evaluate": "getComputedStyle(document.body).colorScheme"}])js");
    EXPECT_EQ(only(seen[0]), "No section, region or kernel was recorded.");
    EXPECT_EQ(seen[1], Json::array());
    EXPECT_EQ(seen[2], "light");
    EXPECT_EQ(seen[3], "dark");
}

TEST(HtmlFlag, MistakesAreExplainedAndHarmNothing) {
    Sandbox box;
    const Path spool = MadeSpool().write(box, "yesterday");
    MadeSpool().write(box);
    const std::string before = read_file(spool);
    box.write("file", "");
    const std::pair<Words, std::string> mistakes[] = {
        {{"report", "--html", spool}, "takes the page to write"},
        {{"report", "--html", "page.html", "--format", "csv"}, "cannot be combined"},
        {{"report", "--html", "file/page.html"}, "cannot write file/page.html"},
        {{"report", "--html", "page.html", "nowhere"}, "nowhere"},
    };
    for (const auto &[arguments, complaint] : mistakes) {
        Outcome outcome = box.lapse(arguments);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(complaint));
    }
    EXPECT_EQ(read_file(spool), before);
    EXPECT_THAT(box.files(".html"), IsEmpty());
}

} // namespace
