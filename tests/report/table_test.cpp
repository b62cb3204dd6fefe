// The table and the CSV of one process.
#include "report/busy_spool.hpp"

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Le;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

TEST(Table, ShowsEachKindOfFigure) {
    Sandbox box;
    busy_spool().write(box);
    std::string table = output_of(box, {"report"});
    EXPECT_THAT(table, StartsWith("Lapse profile of solver, 2 threads: 1.00s of wall time\n"));
    Words solve = line_of(table, "solve");
    EXPECT_THAT(solve, ElementsAre("solve", "4", "600ms", "60.0%", "200ms", "100ms", testing::_,
                                   "300ms", "300ms", "2", "+50%", "800ms"));
    EXPECT_THAT(line_of(table, "axpy"),
                ElementsAre("axpy", "[for]", "2", "100ms", "10.0%", "100ms", "50.0ms"));
    EXPECT_THAT(
        line_of(table.substr(table.find("Laps of")), "step"),
        ElementsAre("step", "20", "280ms", "14.0ms", "10.0ms", "15.0ms", "40.0ms", "(lap", "9)"));
    EXPECT_THAT(line_of(table, "Step01 "),
                ElementsAre("Step01", "3", "400ms", "40.0%", "133ms", "100ms", "200ms"));
    EXPECT_THAT(line_of(table, "Step01.stage1"), Contains("75.0%"));
    EXPECT_THAT(line_of(table, "freed"), ElementsAre("freed", "3.00KiB", "75.0%"));
    EXPECT_THAT(table, HasSubstr("1.00GiB  8.00GiB/s"));
    EXPECT_THAT(line_of(table, "residual"), ElementsAre("residual", "3", "1", "4", "1", "7"));
    EXPECT_THAT(line_of(table, "checkpoint"), ElementsAre("checkpoint", "3"));
    EXPECT_THAT(table,
                HasSubstr("Open on thread 1 (main) of pid 100:\n             100ms  output"));
    EXPECT_THAT(table, HasSubstr("Uninstrumented: 0 to 100ms"));
    EXPECT_THAT(table, HasSubstr("Peak memory: 100MiB resident."));
    EXPECT_THAT(lines_of(table).back(), StartsWith("Timer overhead: about 560ns"));
    EXPECT_THAT(output_of(box, {"report", "--all"}), HasSubstr("mesh = 64^3"));
}

TEST(Table, IsShortLargestFirstAndStillNamesADeepHotSpot) {
    Sandbox box;
    MadeSpool spool;
    uint32_t parent = 0;
    for (uint64_t at = 1; at <= 100; at++) {
        spool.section("s" + std::to_string(at), {at * 2 * MS});
        parent = spool.region("r" + std::to_string(at), {(900 - at) * MS}, parent);
    }
    spool.write(box);
    std::string table = output_of(box, {"report"});
    EXPECT_THAT(lines_of(table), SizeIs(Le(45U)));
    EXPECT_THAT(lines_of(table)[3], StartsWith("s100 "));
    EXPECT_THAT(table, HasSubstr("... and 90 more, 8.19s in all; `lapse report --all`"));
    EXPECT_THAT(line_of(table, "r100"), Contains("800ms"));
    std::string all = output_of(box, {"report", "--all"});
    EXPECT_THAT(all, AllOf(HasSubstr("\ns1 "), HasSubstr("99 r100"), Not(HasSubstr("... and"))));
}

TEST(Table, SaysWhatFellShort) {
    Sandbox box;
    MadeSpool spool(0, 8);
    spool.header.unmatched_ends = 2;
    spool.header.folded = 3;
    spool.header.stalled = 1;
    spool.header.dropped[5].events = 4;
    spool_tally stray = MadeSpool::tally({});
    stray.unmatched = 1;
    spool.count_section(spool.name("stray", KIND_SECTION), stray);
    Path path = spool.write(box);
    EXPECT_THAT(output_of(box, {"report", path}),
                AllOf(HasSubstr("rank 0 of 8"), HasSubstr("2 pops"), HasSubstr("limit: 3 calls"),
                      HasSubstr("Dropped: 4 events"), HasSubstr("later calls are missing"),
                      HasSubstr("1 section stop with no start, as in \"stray\""),
                      Not(HasSubstr("Missing"))));
    EXPECT_EQ(report_of(box, {path})["complete"], false);
}

TEST(Table, ShowsThreadsApart) {
    Sandbox box;
    busy_spool().write(box);
    EXPECT_THAT(line_of(output_of(box, {"report", "--threads"}), "- thread 2"),
                ElementsAre("-", "thread", "2", "worker", "1", "200ms", "20.0%"));
    EXPECT_THAT(lines_of(output_of(box, {"report", "--threads", "--format=csv"})),
                Contains("thread_sections,solve,section,0,,1,0.2,,,,,,,,,,,,,,,,0,100,2,worker,"));
}

TEST(Table, FitsAHundredColumnsWhateverTheNames) {
    Sandbox box;
    MadeSpool spool;
    std::string japanese;
    for (int at = 0; at < 200; at++)
        japanese += "計";
    uint32_t parent = 0;
    for (const std::string &name :
         {japanese, std::string(5000, 'x') + "1", std::string(5000, 'x') + "2",
          std::string(300, '\x1b'), std::string("short")}) {
        spool.section(name, {123456789, 1234});
        spool.section(name, {1}, 2);
        spool.values(name, KIND_COUNTER, {-1.23456789e-100});
        spool.metadata(name, name);
        for (int depth = 0; depth < 5; depth++) {
            parent = spool.node(name, parent, KIND_PARALLEL_REDUCE);
            spool.count_node(parent, MadeSpool::open_since(START));
        }
    }
    spool.write(box);
    std::string table = output_of(box, {"report", "--all", "--threads", "--tree", "--flat"});
    for (size_t at = 0; (at = table.find("計", at)) != std::string::npos;)
        table.replace(at, 3, "JJ");
    Words lines = lines_of(table);
    EXPECT_THAT(lines, Each(SizeIs(Le(100U))));
    EXPECT_EQ(lines[3].size(), lines[2].size()) << "the wide name's figures are out of line";
    EXPECT_THAT(table, AllOf(HasSubstr("x...x"), HasSubstr("xx1 "), HasSubstr("xx2 ")));
}

TEST(Names, StayTextInEveryFormat) {
    Sandbox box;
    MadeSpool spool;
    const Words names = {"a\"b,c\\",     "line\nbreak", "\x1b[31m", "\xff",     "\xc2\x9b",
                         "\xe2\x80\xae", "=1+1",        " @x",      "</script>"};
    for (const std::string &name : names)
        spool.count_section(spool.name(name, KIND_SECTION), MadeSpool::open_since(START));
    spool.text(RECORD_THREAD_NAME, 1, "\x1b]0;title\a");
    std::string("\x1b\xff").copy(spool.header.process.program, 2);
    spool.kill(START + MS);
    spool.write(box);
    Json sections = report_of(box)["sections"];
    for (size_t at = 0; at < names.size(); at++)
        EXPECT_EQ(sections[at]["name"], names[at] == "\xff" ? "\\xff" : names[at]);
    std::string csv = output_of(box, {"report", "--format", "csv"});
    EXPECT_EQ(occurrences(csv, "\nsections,"), names.size());
    EXPECT_THAT(csv, AllOf(HasSubstr(",\"a\"\"b,c\\\","), HasSubstr(",\"'=1+1\","),
                           HasSubstr(",\"' @x\",")));
    for (const std::string &text : {csv, output_of(box, {"report"}), output_of(box, {"status"})}) {
        EXPECT_THAT(text, AllOf(HasSubstr("line\\nbreak"), HasSubstr("\\x1b[31m"),
                                HasSubstr("\\u009b"), HasSubstr("\\u202e")));
        for (char byte : text)
            ASSERT_TRUE(byte == '\n' || (byte >= ' ' && byte <= '~')) << text;
    }
}

TEST(Csv, HasTheSameFieldsOnEveryLine) {
    Sandbox box;
    busy_spool(0, 2).write(box);
    busy_spool(1, 2).write(box);
    Words lines = lines_of(output_of(box, {"report", "--format", "csv"}));
    for (const std::string &line : lines)
        EXPECT_EQ(occurrences(line, ","), occurrences(lines[0], ",")) << line;
    EXPECT_THAT(lines, Contains("nodes,axpy,parallel_for,2,0,4,0.2,0.2,0.05,0.05,0.05,,,0,,,,2,0.1,"
                                "0,0.1,0,,,,,"));
    EXPECT_THAT(lines, Contains(AllOf(StartsWith("metadata,mesh,"), testing::EndsWith(",64^3,"))));
}

TEST(Table, HotSpotsAreListedOnlyIfTheShortTreeCouldHideOne) {
    for (uint64_t small : {MS / 100, 5 * MS}) {
        Sandbox box;
        MadeSpool spool;
        spool.region("force", {500 * MS});
        for (int at = 0; at < 40; at++)
            spool.region("small " + std::to_string(at), {small});
        spool.write(box);
        EXPECT_EQ(output_of(box, {"report"}).find("Most self time") != std::string::npos,
                  small > MS);
    }
}
