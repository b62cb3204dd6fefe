#include "support/perfetto.hpp"

#include <sstream>

namespace {

const char *const slices_query = R"(
    select s.name, s.category, s.ts, s.dur, s.depth, parent.name as parent, thread.name as thread,
        thread.tid, process.name as process, process.pid, thread_track.id is null as async,
        s.arg_set_id as args
    from slice s
    left join slice parent on s.parent_id = parent.id
    left join thread_track on s.track_id = thread_track.id
    left join thread using (utid)
    left join process_track on s.track_id = process_track.id
    left join process on process.upid = coalesce(thread.upid, process_track.upid)
    order by s.ts, s.depth, s.id)";

const char *const arguments_query = R"(
    select arg_set_id, key, coalesce(int_value, real_value, string_value) as value from args
    where key glob 'args.*' or key glob 'debug.*')";

const char *const counters_query = R"(
    select track.name, counter.ts, counter.value, process.pid from counter
    join track on counter.track_id = track.id
    left join process_counter_track on counter.track_id = process_counter_track.id
    left join process using (upid)
    order by counter.ts, counter.id)";

const char *const faults_query = R"(
    select 'import error' as fault, name from stats where value > 0 and severity != 'info'
    union all select 'never ends', name from slice where dur < 0
    union all select 'outlasts its parent', child.name from slice child
        join slice parent on child.parent_id = parent.id
        where child.ts + child.dur > parent.ts + parent.dur
    limit 20)";

// JSON traces prefix a key with "args.", protobuf traces with "debug.".
void attach_arguments(Json &slices, const Json &arguments) {
    std::map<Json, Json> sets;
    for (const Json &argument : arguments) {
        std::string key = argument["key"];
        sets[argument["arg_set_id"]][key.substr(key.find('.') + 1)] = argument["value"];
    }
    for (Json &slice : slices)
        slice["args"] = sets.try_emplace(slice["args"], Json::object()).first->second;
}

} // namespace

bool have_perfetto() {
    return !Path(PERFETTO_DIR).empty();
}

std::vector<Json> perfetto_query(const Path &trace, const Words &queries) {
    Words command = {NODE, SOURCE_DIR "/tests/support/perfetto_query.js", PERFETTO_DIR,
                     std::filesystem::absolute(trace)};
    command.insert(command.end(), queries.begin(), queries.end());
    Outcome outcome = Sandbox().run(command);
    if (outcome.status != 0)
        throw std::runtime_error("Perfetto fails on " + trace.string() + ": " + outcome.err);
    std::vector<Json> answers;
    std::istringstream lines(outcome.out);
    for (std::string line; std::getline(lines, line);)
        answers.push_back(Json::parse(line));
    return answers;
}

Json Trace::all(const std::string &name) const {
    Json found = Json::array();
    for (const Json &slice : slices)
        if (slice["name"] == name)
            found.push_back(slice);
    return found;
}

Trace sound_trace(const Path &trace, const Words &further_queries) {
    if (trace.extension() == ".json")
        read_json(trace);
    Words queries = {faults_query, slices_query, arguments_query, counters_query};
    queries.insert(queries.end(), further_queries.begin(), further_queries.end());
    std::vector<Json> answers = perfetto_query(trace, queries);
    EXPECT_EQ(answers.at(0).dump(), "[]") << "in " << trace;
    Json &slices = answers.at(1);
    for (Json &slice : slices)
        slice["async"] = slice["async"] != 0;
    attach_arguments(slices, answers.at(2));
    return {std::move(slices), std::move(answers.at(3)), {answers.begin() + 4, answers.end()}};
}
