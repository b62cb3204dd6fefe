#include "report/made_spool.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <sstream>

namespace {

template <typename Value> std::string bytes_of(const Value &value) {
    return {reinterpret_cast<const char *>(&value), sizeof value};
}

} // namespace

MadeSpool::MadeSpool(int rank, int ranks, const std::string &run) {
    std::memcpy(header.magic, SPOOL_MAGIC, sizeof header.magic);
    header.version = SPOOL_VERSION;
    header.size = sizeof header;
    header.content = SPOOL_TIMER;
    header.mapped = 1;
    const identity process = {"", "node", "solver", "elsewhere", 1, 100 + rank, rank, ranks, 0};
    header.process = process;
    run.copy(header.process.run, sizeof header.process.run - 1);
    header.start_tick = header.epoch_tick = START;
    header.start_unix_ns = 1700000000123456789;
    header.pair_ticks = 20;
    header.ns_per_tick = 1;
    header.end_tick = START + 1000 * MS;
    text(RECORD_THREAD, 1, "main");
}

void MadeSpool::append(spool_record_type type, std::string record) {
    record.resize((record.size() + 7) / 8 * 8);
    record.replace(0, 8, bytes_of(spool_record{type, static_cast<uint32_t>(record.size())}));
    if (chunks.back().size() + record.size() > SPOOL_MAX_CHUNK_BYTES / 2)
        chunks.emplace_back();
    chunks.back() += record;
}

uint32_t MadeSpool::name(const std::string &text, name_kind kind) {
    const uint32_t head[] = {0, 0, ++names, kind, 0, 0, 0};
    append(RECORD_NAME, bytes_of(head) + text + '\0');
    return names;
}

void MadeSpool::text(spool_record_type type, uint32_t id, const std::string &text) {
    const uint32_t head[] = {0, 0, id, 1000 + id};
    append(type, bytes_of(head) + text + '\0');
}

void MadeSpool::metadata(const std::string &key, const std::string &value) {
    text(RECORD_METADATA, 0, key + '\0' + value);
}

uint32_t MadeSpool::node(const std::string &text, uint32_t parent, name_kind kind) {
    add(RECORD_NODE, spool_node{{}, ++nodes, parent, name(text, kind), 0});
    return nodes;
}

spool_tally MadeSpool::tally(const Ticks &intervals, uint32_t thread) {
    spool_tally made{};
    made.thread = thread;
    made.min = UINT64_MAX;
    made.stamp = START;
    for (uint64_t ticks : intervals) {
        if (made.last) {
            made.min = std::min(made.min, made.last - 1);
            made.max = std::max(made.max, made.last - 1);
        }
        made.calls++;
        made.total += ticks;
        made.last = ticks + 1;
    }
    return made;
}

spool_tally MadeSpool::open_since(uint64_t tick, const Ticks &intervals, uint32_t thread) {
    spool_tally made = tally(intervals, thread);
    made.calls++;
    made.open = 1;
    made.stamp = tick;
    return made;
}

void MadeSpool::count_node(uint32_t node, spool_tally figures) {
    figures.subject = node;
    add(RECORD_NODE_TALLY, figures);
}

void MadeSpool::count_section(uint32_t name, spool_tally figures, const Ticks &intervals) {
    figures.subject = name;
    add(RECORD_SECTION_TALLY, figures);
    std::map<unsigned, spool_histogram> pages;
    for (size_t at = 0; at + 1 < intervals.size(); at++) {
        unsigned bucket = bucket_of(intervals[at]);
        pages[bucket - bucket % BUCKETS_PER_PAGE].counts[bucket % BUCKETS_PER_PAGE]++;
    }
    for (auto &[first, page] : pages) {
        page.thread = figures.thread;
        page.name = name;
        page.first_bucket = first;
        add(RECORD_HISTOGRAM, page);
    }
}

uint32_t MadeSpool::region(const std::string &text, const Ticks &intervals, uint32_t parent,
                           name_kind kind) {
    uint32_t id = node(text, parent, kind);
    count_node(id, tally(intervals));
    return id;
}

void MadeSpool::section(const std::string &text, const Ticks &intervals, uint32_t thread) {
    count_section(name(text, KIND_SECTION), tally(intervals, thread), intervals);
}

void MadeSpool::laps(uint32_t step, const Ticks &intervals) {
    spool_laps series{};
    series.thread = 1;
    series.node = region("lap", intervals, step, KIND_LAP);
    for (uint64_t ticks : intervals) {
        spool_lap lap{static_cast<int64_t>(series.count), ticks};
        if (series.count < LAPS_AT_EACH_END)
            series.first[series.count] = lap;
        series.last[series.count++ % LAPS_AT_EACH_END] = lap;
        spool_lap *fastest =
            std::min_element(series.slowest, series.slowest + LAPS_SLOWEST,
                             [](spool_lap a, spool_lap b) { return a.ticks < b.ticks; });
        if (fastest->ticks < ticks)
            *fastest = lap;
    }
    add(RECORD_LAPS, series);
}

void MadeSpool::values(const std::string &text, name_kind kind, const std::vector<double> &values,
                       uint32_t thread, uint64_t stamp) {
    spool_values made{{},    thread, name(text, kind), 0,         values.size(),
                      stamp, 0,      values[0],        values[0], 0};
    for (double value : values) {
        made.sum += value;
        made.min = std::min(made.min, value);
        made.max = std::max(made.max, value);
        made.last = value;
    }
    add(RECORD_VALUES, made);
}

void MadeSpool::kill(uint64_t alive_tick) {
    identity here{};
    identity_find(&here, NULL);
    std::memcpy(header.process.pid_space, here.pid_space, sizeof here.pid_space);
    header.process.birth = INT64_MAX;
    header.end_tick = 0;
    header.alive_tick = alive_tick;
}

std::string MadeSpool::bytes() const {
    std::string all = bytes_of(header);
    for (const std::string &records : chunks) {
        auto size = static_cast<uint32_t>(sizeof(spool_chunk) + records.size());
        all += bytes_of(spool_chunk{SPOOL_CHUNK_RECORDS, size, 0, 0, 0}) + records;
    }
    return all;
}

Path MadeSpool::write(const Sandbox &box, const std::string &folder) const {
    std::filesystem::create_directories(box.directory / folder);
    return box.write(folder + "/" + header.process.run + "-" + std::to_string(header.process.rank) +
                         "-" + std::to_string(header.process.pid) + ".timer.spool",
                     bytes());
}

std::string output_of(const Sandbox &box, const Words &arguments) {
    Outcome outcome = box.lapse(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
}

Json report_of(const Sandbox &box, const Words &arguments) {
    Words all = {"report", "--format", "json"};
    all.insert(all.end(), arguments.begin(), arguments.end());
    return Json::parse(output_of(box, all));
}

Words lines_of(const std::string &text) {
    Words lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.push_back(line);
    return lines;
}

Words line_of(const std::string &text, const std::string &start) {
    for (const std::string &line : lines_of(text)) {
        std::istringstream words(line);
        if (!line.empty() && line.find(start) == line.find_first_not_of(' '))
            return {std::istream_iterator<std::string>(words), {}};
    }
    ADD_FAILURE() << "no line starts with " << start << " in\n" << text;
    return {};
}
