// Makes traces with chosen times, so that tests can expect exact results.
#ifndef LAPSE_TESTS_MADE_TRACE_HPP
#define LAPSE_TESTS_MADE_TRACE_HPP

#include "support/perfetto.hpp"

// Times are microseconds. Every process has pid 7, as on different hosts they may.
class MadeTrace {
  public:
    explicit MadeTrace(int rank = 0, int ranks = 1, int64_t start = 0) : rank(rank) {
        Json process = {{"run", "run"},
                        {"host", "node" + std::to_string(rank)},
                        {"program", "app"},
                        {"pid", 7},
                        {"rank", rank},
                        {"ranks", ranks},
                        {"start_unix_ns", std::to_string(1700000000000000000 + 1000 * start)}};
        text = R"([
{"ph":"M","name":"lapse_process","pid":7,"args":)" +
               process.dump() + "}";
    }

    // `rest` is what follows the time.
    MadeTrace &event(const std::string &phase, const std::string &name, const std::string &kind,
                     int time, const std::string &rest, int tid = 7) {
        text += ",\n{\"ph\":\"" + phase + "\",\"name\":" + Json(name).dump() +
                (kind.empty() ? "" : ",\"cat\":\"" + kind + "\"") +
                ",\"pid\":7,\"tid\":" + std::to_string(tid) + ",\"ts\":" + std::to_string(time) +
                ".000" + rest + "}";
        return *this;
    }

    // Give children first.
    MadeTrace &span(const std::string &name, int begin, int end, int tid = 7,
                    const std::string &kind = "", const std::string &rest = "") {
        return event("X", name, kind, begin,
                     ",\"dur\":" + std::to_string(end - begin) + ".000" + rest, tid);
    }

    MadeTrace &async(const std::string &name, int begin, int end) {
        std::string id = R"(,"id2":{"local":"1"})";
        return event("b", name, "section", begin, id).event("e", name, "section", end, id);
    }

    MadeTrace &counter(const std::string &name, int time, int value) {
        return event("C", name, "counter", time,
                     ",\"args\":{\"value\":" + std::to_string(value) + "}");
    }

    Path write(const Sandbox &box, const std::string &ending = ".trace.json") const {
        return box.write("lapse-out/" + std::to_string(rank) + ending, text + "\n]\n");
    }

  private:
    int rank;
    std::string text;
};

// Runs `lapse export -o OUT`, which must succeed in silence.
inline Path exported(const Sandbox &box, const std::string &out, Words arguments = {}) {
    arguments.insert(arguments.begin(), {"export", "-o", out});
    Outcome outcome = box.lapse(arguments);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    return box.directory / out;
}

inline void record(const Sandbox &box, const std::string &tools, const std::string &steps = "") {
    Words command = {test_program("traced_program"), steps};
    command.resize(steps.empty() ? 1 : 2);
    ASSERT_EQ(box.run(command, {{"KOKKOS_TOOLS_LIBS", tools}}).status, 0);
}

#endif
