#include "recording.hpp"

#include <fstream>

void PrintTo(const Setting &setting, std::ostream *out) {
    *out << setting.host << "_" << setting.mode;
}

INSTANTIATE_TEST_SUITE_P(, Recording,
                         testing::Values(Setting{"lapse", "map"}, Setting{"lapse", "write"},
                                         Setting{"bare", "map"}, Setting{"bare", "write"}),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, LapseRecording,
                         testing::Values(Setting{"lapse", "map"}, Setting{"lapse", "write"}),
                         testing::PrintToStringParamName());

Bounds &Bounds::operator+=(const Bounds &other) {
    least += other.least;
    most += other.most;
    return *this;
}

// The slack is for the counter's rate, which a short run knows to some parts in ten thousand.
testing::Matcher<double> Within(const Bounds &bounds) {
    return testing::AllOf(testing::Ge(bounds.least * 0.998 - 1e-7),
                          testing::Le(bounds.most * 1.002 + 1e-7));
}

std::vector<Span> read_spans(const Path &trace) {
    std::vector<Span> spans;
    std::ifstream file(trace);
    for (std::string line; std::getline(file, line);) {
        if (line.size() < 2)
            continue;
        Json event = Json::parse(line.substr(0, line.rfind('}') + 1));
        if (event["ph"] == "e")
            spans.back().length_s = event["ts"].get<double>() * 1e-6 - spans.back().begin_s;
        else if (event["ph"] != "M")
            spans.push_back({event["name"], event.value("cat", "region"), event["tid"],
                             event["ts"].get<double>() * 1e-6, event.value("dur", 0.0) * 1e-6,
                             event["ph"] == "b", event.value("args", Json::object())});
    }
    std::stable_sort(spans.begin(), spans.end(),
                     [](const Span &a, const Span &b) { return a.begin_s < b.begin_s; });
    return spans;
}

Environment Recording::environment(Environment more) const {
    std::string tools = more.count("TOOL") ? tool_path(more["TOOL"])
                                           : tool_path("timer") + ";" + tool_path("trace");
    more.emplace(GetParam().host == "bare" ? "BARE_TOOLS" : "KOKKOS_TOOLS_LIBS", tools);
    more.emplace("LAPSE_SPOOL", GetParam().mode);
    return more;
}

Words Recording::command(const std::string &program, const Words &arguments) const {
    Words words = arguments;
    words.insert(words.begin(), test_program(program + "_" + GetParam().host));
    return words;
}

void Recording::write_script(const std::string &script) const {
    std::istringstream lines(script);
    std::string text;
    for (std::string line; std::getline(lines >> std::ws, line, ';');)
        text.append(std::isdigit(line[0]) ? "" : "0 ").append(line).append("\n");
    sandbox.write("script", text);
}

void Recording::play(const std::string &script, const Environment &more) {
    write_script(script);
    run(command("play"), more);
}

void Recording::run(const Words &words, const Environment &more) {
    outcome = sandbox.run(words, environment(more));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

Bounds Recording::between(size_t first, size_t last) const {
    std::istringstream text(outcome.out);
    std::vector<int64_t> stamps{std::istream_iterator<int64_t>(text), {}};
    return {double(stamps.at(2 * last) - stamps.at(2 * first + 1)) * 1e-9,
            double(stamps.at(2 * last + 1) - stamps.at(2 * first)) * 1e-9};
}

Json Recording::profile() const {
    return read_json(sandbox.file(".profile.json"));
}

Json Recording::section(const std::string &name) const {
    return named(profile()["sections"], name);
}

Json Recording::node(const std::string &name) const {
    return named(profile()["nodes"], name);
}

std::vector<Span> Recording::spans(const std::string &name) const {
    std::vector<Span> found;
    for (const Span &span : read_spans(sandbox.file(".trace.json")))
        if (span.name == name)
            found.push_back(span);
    return found;
}

size_t Recording::traced(const std::string &name) const {
    return occurrences(read_file(sandbox.file(".trace.json")), R"("name":")" + name + '"');
}

Json Recording::report() const {
    Outcome reported = sandbox.lapse({"report", "--format", "json"});
    EXPECT_EQ(reported.status, 0) << reported.err;
    return Json::parse(reported.out);
}

Path Recording::exported() const {
    Outcome exported = sandbox.lapse({"export", "-o", "exported.json"});
    EXPECT_EQ(exported.status, 0) << exported.err;
    return sandbox.directory / "exported.json";
}

void Recording::expect_one_message(const std::string &part) const {
    EXPECT_EQ(occurrences("\n" + outcome.err, part), 1) << outcome.err;
    EXPECT_EQ(occurrences("\n" + outcome.err, "\nlapse:"), 1) << outcome.err;
}

void Recording::expect_no_message() const {
    EXPECT_EQ(occurrences("\n" + outcome.err, "\nlapse:"), 0) << outcome.err;
}
