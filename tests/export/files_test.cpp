// Bad inputs, and where the output goes.
#include "made_trace.hpp"

#include <random>
#include <sys/stat.h>

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

namespace {

std::string three_spans(const Sandbox &box) {
    return read_file(MadeTrace().span("a", 1, 2).span("b", 3, 4).span("c", 5, 6).write(box));
}

Outcome export_text(const Sandbox &box, const std::string &text) {
    box.write("given.json", text);
    return box.lapse({"export", "-o", "-", "given.json"});
}

Outcome shell(const Sandbox &box, const std::string &script) {
    return box.run({"sh", "-c", script, lapse_path()});
}

} // namespace

TEST(Input, ACutTraceGivesItsWholeLines) {
    Sandbox box;
    std::string text = three_spans(box);
    Outcome outcome = export_text(box, text.substr(0, text.find("\"c\"") + 9));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("given.json is cut short at line 5"));
    EXPECT_EQ(Json::parse(outcome.out).back()["name"], "b");
}

TEST(Input, ADamagedLineIsLeftOut) {
    Sandbox box;
    std::string text = three_spans(box);
    Outcome outcome = export_text(box, text.replace(text.find("3.000"), 1, 1, '\0'));
    EXPECT_THAT(outcome.err,
                HasSubstr("given.json is damaged or rewritten in 1 of its lines, from line 4"));
    EXPECT_THAT(outcome.out,
                AllOf(HasSubstr("\"a\""), Not(HasSubstr("\"b\"")), HasSubstr("\"c\"")));
}

TEST(Input, ARewrittenOrForeignFileIsNamed) {
    Sandbox box;
    Json trace = Json::parse(three_spans(box));
    for (const std::string &text :
         {trace.dump(), trace.dump(2), Json({{"traceEvents", trace}}).dump(),
          std::string(R"([{"ph":"X","ts":1}])"), std::string("\x0a\x03"), std::string()}) {
        Outcome outcome = export_text(box, text);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr("given.json"));
    }
}

TEST(Input, WindowsLineEndsChangeNothing) {
    Sandbox box;
    std::string text = three_spans(box);
    std::string expected = export_text(box, text).out;
    for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2)
        text.insert(at, "\r");
    EXPECT_EQ(export_text(box, text).out, expected);
}

TEST(Input, RandomDamageNeverGivesACrashOrBadJson) {
    Sandbox box;
    record(box, "trace");
    std::string original = read_file(box.file(".trace.json"));
    original.erase(original.find("xxx"), 4990);
    std::mt19937 random(1);
    for (int round = 0; round < 100; round++) {
        std::string text = original;
        for (int change = 0; change < 8; change++)
            text[random() % text.size()] = "\"\\{},\n9-\xff"[random() % 10];
        Outcome outcome = export_text(box, text);
        ASSERT_THAT(outcome.status, testing::AnyOf(0, 2)) << outcome.err;
        EXPECT_TRUE(outcome.status || Json::accept(outcome.out));
    }
}

TEST(Input, ABadFileDoesNotHideTheOthers) {
    Sandbox box;
    MadeTrace(0, 2).span("a", 1, 2).write(box);
    box.write("lapse-out/1.trace.json", "[");
    Outcome outcome = box.lapse({"export", "-o", "-"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("1.trace.json"), HasSubstr("no trace of rank 1")));
    EXPECT_THAT(outcome.out, HasSubstr("\"a\""));
}

TEST(Output, NeverReplacesARecording) {
    Sandbox box;
    std::string text = three_spans(box);
    std::filesystem::create_symlink("lapse-out/0.trace.json", box.directory / "link.json");
    for (const Words &words : {Words{"lapse-out/0.trace.json"},
                               {"link.json"},
                               {"lapse-out/all.trace.json"},
                               {"lapse-out/all.trace.json", "link.json"},
                               {"other.profile.json"}}) {
        Outcome outcome =
            box.lapse({"export", "-o", words[0], words.size() > 1 ? words[1] : "lapse-out"});
        EXPECT_EQ(outcome.status, 2) << words[0];
        EXPECT_THAT(outcome.err, HasSubstr(words[0]));
    }
    EXPECT_EQ(read_file(box.file(".trace.json")), text);
}

TEST(Output, AFailureLeavesTheOldFileAndNothingElse) {
    Sandbox box;
    record(box, "trace", "1000");
    const std::string old = R"([{"ph":"M"}])";
    box.write("out.json", old);
    Outcome outcome = shell(box, "ulimit -f 8; \"$0\" export -o out.json");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.err, "lapse: cannot write out.json: File too large\n");
    EXPECT_EQ(read_file(box.directory / "out.json"), old);
    EXPECT_EQ(box.files().size(), 2);
    EXPECT_THAT(box.lapse({"export", "-o", "lapse-out"}).err, HasSubstr("is not an export"));
    for (const char *format : {"json", "perfetto", "folded"})
        EXPECT_EQ(shell(box, std::string("\"$0\" export -o - >/dev/full -f ") + format).status, 2);
}

TEST(Output, PipesDescriptorsAndLinksStayWhatTheyAre) {
    Sandbox box;
    three_spans(box);
    std::string expected = read_file(exported(box, "out.json"));
    ASSERT_EQ(mkfifo((box.directory / "pipe").c_str(), 0600), 0);
    EXPECT_EQ(shell(box, "cat pipe & \"$0\" export -o pipe; wait").out, expected);
    EXPECT_TRUE(is_fifo(box.directory / "pipe"));
    EXPECT_EQ(shell(box, "ln -s /dev/stdout own; echo a; \"$0\" export -o own").out,
              "a\n" + expected);
    EXPECT_EQ(shell(box, "echo a >log; \"$0\" export -o /dev/fd/5 5>>log; cat log").out,
              "a\n" + expected);
    EXPECT_EQ(shell(box, ": >log; ln -s log link; \"$0\" export -o link; cat log").out, expected);
    EXPECT_TRUE(is_symlink(box.directory / "own") && is_symlink(box.directory / "link"));
}

TEST(Output, ShowsProgressOnATerminalAndNoBinary) {
    Sandbox box;
    record(box, "trace", "100000");
    auto on_terminal = [&](const std::string &arguments) {
        return box.run({"script", "-qec", lapse_path() + " export " + arguments, "/dev/null"}).out;
    };
    EXPECT_THAT(on_terminal("-o out.pftrace"),
                AllOf(HasSubstr("[####"), HasSubstr("wrote 300000 events")));
    EXPECT_THAT(on_terminal("-o - -f perfetto"), HasSubstr("not to a terminal"));
}

TEST(Output, MemoryStaysFlat) {
    SKIP_IF_SANITIZED("it needs more memory than the limit");
    SKIP_IF_EMULATED("it needs more memory than the limit");
    Sandbox box;
    record(box, "trace", "400000");
    for (const char *format : {"json", "perfetto", "folded"})
        EXPECT_EQ(
            shell(box, std::string("ulimit -d 8000; \"$0\" export -o - >/dev/null -f ") + format)
                .status,
            0);
}
