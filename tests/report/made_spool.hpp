// Makes timer spools with chosen figures, so that tests can expect exact results.
#ifndef LAPSE_TESTS_MADE_SPOOL_HPP
#define LAPSE_TESTS_MADE_SPOOL_HPP

#include "support/sandbox.hpp"

extern "C" {
#include "format/identity.h"
}

using Ticks = std::vector<uint64_t>;

// A tick is a nanosecond unless a test says otherwise.
constexpr uint64_t MS = 1000000, START = 1000 * MS;

class MadeSpool {
  public:
    // A finished process of one second, with one thread.
    explicit MadeSpool(int rank = 0, int ranks = 1, const std::string &run = "run");

    uint32_t name(const std::string &text, name_kind kind);
    uint32_t node(const std::string &text, uint32_t parent = 0, name_kind kind = KIND_REGION);
    // As the timer leaves it after these intervals.
    static spool_tally tally(const Ticks &intervals, uint32_t thread = 1);
    static spool_tally open_since(uint64_t tick, const Ticks &intervals = {}, uint32_t thread = 1);
    void count_node(uint32_t node, spool_tally figures);
    void count_section(uint32_t name, spool_tally figures, const Ticks &intervals = {});
    uint32_t region(const std::string &text, const Ticks &intervals, uint32_t parent = 0,
                    name_kind kind = KIND_REGION);
    void section(const std::string &text, const Ticks &intervals, uint32_t thread = 1);
    void laps(uint32_t step, const Ticks &intervals);
    void values(const std::string &text, name_kind kind, const std::vector<double> &values,
                uint32_t thread = 1, uint64_t stamp = START);
    void text(spool_record_type type, uint32_t id, const std::string &text);
    void metadata(const std::string &key, const std::string &value);
    template <typename Record> void add(spool_record_type type, Record record) {
        append(type, std::string(reinterpret_cast<const char *>(&record), sizeof record));
    }
    // Leaves it unfinished, by a process of this host that is gone.
    void kill(uint64_t alive_tick);

    std::string bytes() const;
    // Writes FOLDER/RUN-RANK-PID.timer.spool.
    Path write(const Sandbox &box, const std::string &folder = "lapse-out") const;

    spool_header header{};

  private:
    void append(spool_record_type type, std::string record);

    std::vector<std::string> chunks{""};
    uint32_t names = 0, nodes = 0;
};

// The output of a `lapse` command that must succeed.
std::string output_of(const Sandbox &box, const Words &arguments);
Json report_of(const Sandbox &box, const Words &arguments = {});
// The words of the first line that starts so, after any indent.
Words line_of(const std::string &text, const std::string &start);
Words lines_of(const std::string &text);

#endif
