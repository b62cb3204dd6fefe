// Files and flags that users give in ways that are easy to get wrong.
#include "support/sandbox.hpp"

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

namespace {

void record(const Sandbox &box) {
    box.lapse({"run", "-t", "timer", "-t", "trace", test_program("family"), "child"});
}

} // namespace

TEST(Operands, AnOutputReplacesOnlyItsOwnKind) {
    Sandbox box;
    record(box);
    const std::string source = "\nint main(void) {}\n";
    for (const Words &command : {Words{"report", "--html", "a.c"}, Words{"export", "-o", "a.c"},
                                 Words{"export", "-o", "package.json"}}) {
        Path path = box.write(command[2], source);
        Outcome outcome = box.lapse(command);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(command[1] + " takes the"));
        EXPECT_EQ(read_file(path), source);
    }
    for (int time = 0; time < 2; time++) {
        EXPECT_EQ(box.lapse({"report", "--html", "page"}).status, 0);
        for (const char *format : {"json", "perfetto", "folded"})
            EXPECT_EQ(box.lapse({"export", "-f", format, "-o", "out"}).status, 0);
    }
    for (const char *name : {"t.json.gz", "t.html", "t.csv"}) {
        EXPECT_EQ(box.lapse({"export", "-o", name}).status, 2);
        EXPECT_FALSE(exists(box.directory / name));
    }
}

TEST(Operands, TheOtherToolsFileIsFoundBesideTheOneNamed) {
    Sandbox box;
    record(box);
    Path trace = box.file(".trace.json");
    EXPECT_THAT(box.lapse({"report", trace}).out, HasSubstr("child"));
    EXPECT_THAT(box.lapse({"export", "-o", "-", box.file(".profile.json")}).out,
                HasSubstr("child"));
    remove(box.file(".profile.json"));
    EXPECT_THAT(box.lapse({"report", trace}).err, HasSubstr("no profile lies beside it"));
}

TEST(Operands, APipeIsRead) {
    Sandbox box;
    record(box);
    Outcome outcome = box.run({"bash", "-c", "cat \"$1\" | \"$0\" diff /dev/stdin <(cat \"$1\")",
                               lapse_path(), box.file(".profile.json")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("0 slower"));
}

TEST(Operands, RunFollowsTheToolsOwnArguments) {
    Sandbox box;
    EXPECT_THAT(box.lapse({"run", test_program("family"), "child"},
                          {{"KOKKOS_TOOLS_ARGS", "--output-dir=zz"}})
                    .err,
                AllOf(HasSubstr("child"), Not(HasSubstr("nothing was recorded"))));
    EXPECT_EQ(box.lapse({"run", "true", "--kokkos-tools-help"}).err, "");
}

TEST(Operands, AProfileGainsNoFiguresThatItLacks) {
    Sandbox box;
    box.write("p.json", R"({"format": "lapse-profile", "version": 1, "wall_s": 1,
        "sections": [{"name": "s", "calls": 2, "total_s": 1}],
        "added_times": [{"name": "simulated", "calls": 1, "total_s": 193}]})");
    Json section = Json::parse(box.lapse({"report", "-f", "json", "p.json"}).out)["sections"][0];
    EXPECT_FALSE(section.contains("min_s") || section.contains("max_s"));
    EXPECT_THAT(box.lapse({"report", "p.json"}).out,
                AllOf(HasSubstr("193s"), Not(HasSubstr("19300%"))));
}

TEST(Operands, ANodeBeforeItsParentIsNamed) {
    Sandbox box;
    box.write("p.json", R"({"format": "lapse-profile", "version": 1, "nodes": [
        {"name": "inner", "parent": 1, "calls": 1, "total_s": 1},
        {"name": "outer", "parent": null, "calls": 1, "total_s": 1}]})");
    EXPECT_THAT(box.lapse({"report", "p.json"}).err, HasSubstr("in the row \"inner\""));
}
