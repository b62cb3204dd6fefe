// Random calls on several threads, compared with a model that is simple because it may be slow.
#include "recording.hpp"

#include <array>
#include <random>

namespace {

struct Row {
    int calls = 0, unfinished = 0, unmatched = 0;
    std::vector<std::pair<size_t, size_t>> intervals; // lines of the script
};

struct ModelSpan {
    std::string name;
    size_t begin, end;
    bool unfinished;
};

struct Model {
    struct Start {
        int thread, handle;
        size_t span, origin;
    };
    struct Open {
        std::string path;
        size_t span;
        int kernel;            // its handle, or 0 for a region
        bool is_loose = false; // it has outlasted the span that it began in
    };

    std::map<int, std::string> handles;
    std::vector<Start> starts; // oldest first
    std::map<int, std::vector<Open>> stacks;
    std::map<int, int> kernels; // the thread that began each open one
    std::map<std::string, Row> sections, nodes;
    std::vector<ModelSpan> spans;
    int surplus_pops = 0;
    size_t line = 0;

    size_t begin_span(const std::string &name) {
        spans.push_back({name, line, 0, false});
        return spans.size() - 1;
    }

    void end_span(Row &row, size_t span, bool unfinished) {
        spans[span].end = line;
        spans[span].unfinished = unfinished;
        row.unfinished += unfinished;
    }

    void start(int thread, int handle) {
        sections[handles[handle]].calls++;
        starts.push_back({thread, handle, begin_span(handles[handle]), line});
    }

    // Time is counted once: by a handle's last stop on a thread, unless the name was open before.
    void close(size_t index, bool unfinished) {
        Start closed = starts[index];
        starts.erase(starts.begin() + long(index));
        Row &row = sections[handles[closed.handle]];
        end_span(row, closed.span, unfinished);
        bool counts = true;
        for (Start &other : starts) {
            if (other.thread != closed.thread || handles[other.handle] != handles[closed.handle])
                continue;
            if (other.handle == closed.handle && other.span > closed.span) {
                other.origin = closed.origin;
                return;
            }
            counts &= other.origin > closed.origin;
        }
        if (counts)
            row.intervals.emplace_back(closed.origin, line);
    }

    void stop(int thread, int handle) {
        for (size_t i = starts.size(); i-- > 0;)
            if (starts[i].handle == handle && starts[i].thread == thread)
                return close(i, false);
        for (size_t i = 0; i < starts.size(); i++)
            if (starts[i].handle == handle)
                return close(i, false);
        sections[handles[handle]].unmatched++;
    }

    void destroy(int handle) {
        for (size_t i = starts.size(); i-- > 0;)
            if (starts[i].handle == handle)
                close(i, true);
        handles.erase(handle);
    }

    void begin(int thread, const std::string &name, int kernel) {
        std::string parent;
        for (const Open &open : stacks[thread])
            parent = open.is_loose ? parent : open.path;
        stacks[thread].push_back({parent + "/" + name, begin_span(name), kernel});
        nodes[parent + "/" + name].calls++;
        if (kernel)
            kernels[kernel] = thread;
    }

    // Ends the newest span with this handle, and no other.
    bool end(int thread, int kernel, bool unfinished) {
        std::vector<Open> &stack = stacks[thread];
        auto found = std::find_if(stack.rbegin(), stack.rend(),
                                  [&](const Open &open) { return open.kernel == kernel; });
        if (found == stack.rend())
            return false;
        for (auto inner = stack.rbegin(); inner != found; ++inner)
            inner->is_loose |= !found->is_loose;
        end_span(nodes[found->path], found->span, unfinished);
        nodes[found->path].intervals.emplace_back(spans[found->span].begin, line);
        stack.erase(std::next(found).base());
        kernels.erase(kernel);
        return true;
    }

    void end_thread(int thread) {
        while (end(thread, 0, true)) {
        }
    }
};

std::string random_script(unsigned seed, Model &model, bool disk_fails) {
    std::mt19937 random(seed);
    auto below = [&](unsigned limit) { return int(random() % limit); };
    std::ostringstream script;
    int threads[] = {0, 1, 2, 3}; // a slot gets a new thread after its exit
    for (int next_thread = 4; model.line < 600; model.line++) {
        int slot = below(4);
        int handle = below(5);
        int choice = below(115);
        script << slot << " ";
        // Long enough for the first flush to fall inside.
        if (disk_fails && model.line >= 200 && model.line < 400 && model.line % 99 < 3) {
            script << (model.line < 297   ? "disk full"
                       : model.line < 396 ? "sleep 40000"
                                          : "disk works");
        } else if (!model.handles.count(handle)) {
            model.handles[handle] = "S" + std::to_string(below(3));
            script << "create " << handle << " " << model.handles[handle];
        } else if (choice < 27) {
            model.start(threads[slot], handle);
            script << "start " << handle;
        } else if (choice < 54) {
            model.stop(threads[slot], handle);
            script << "stop " << handle;
        } else if (choice < 57) {
            model.destroy(handle);
            script << "destroy " << handle;
        } else if (choice < 77) {
            std::string name = "R" + std::to_string(below(3));
            model.begin(threads[slot], name, 0);
            script << "push " << name;
        } else if (int kernel = 100 + handle; choice < 89 && model.kernels.count(kernel)) {
            model.end(model.kernels[kernel], kernel, false);
            script << "end_kernel " << kernel;
        } else if (choice < 89) {
            model.begin(threads[slot], "K", kernel);
            script << "kernel " << kernel << " K";
        } else if (choice < 92 && !SANITIZED) {
            model.surplus_pops += !model.end(threads[slot], 0, false);
            script << "jump_out_of " << std::array{"push", "create", "mark"}.at(size_t(below(3)));
        } else if (choice < 113 || !slot) {
            model.surplus_pops += !model.end(threads[slot], 0, false);
            script << "pop";
        } else {
            model.end_thread(threads[slot]);
            threads[slot] = next_thread++;
            script << "exit";
        }
        script << ";";
    }
    for (int thread : threads)
        model.end_thread(thread);
    while (!model.kernels.empty())
        model.end(model.kernels.begin()->second, model.kernels.begin()->first, true);
    // What is still open ends at one moment, so it all lies inside the oldest interval.
    std::stable_sort(model.starts.begin(), model.starts.end(),
                     [](const auto &a, const auto &b) { return a.origin < b.origin; });
    while (!model.starts.empty())
        model.close(model.starts.size() - 1, true);
    return script.str() + "finalize";
}

std::map<std::string, Json> by_path(const Json &rows) {
    std::map<std::string, Json> found;
    Words paths;
    for (const Json &row : rows) {
        paths.push_back(row["name"]);
        if (row.contains("parent"))
            paths.back() =
                (row["parent"].is_null() ? "" : paths.at(row["parent"])) + "/" + paths.back();
        found[paths.back()] = row;
    }
    return found;
}

} // namespace

TEST_P(Recording, RandomCallsAgreeWithTheModel) {
    for (unsigned seed = 1; seed <= 12; seed++) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        std::filesystem::remove_all(sandbox.directory / "lapse-out");
        Model model;
        play(random_script(seed, model, GetParam().mode == "write" && seed % 2));
        Json recorded = profile();
        EXPECT_EQ(recorded["process"]["unmatched_ends"], model.surplus_pops);
        for (auto [table, rows] : {std::pair{"sections", model.sections}, {"nodes", model.nodes}}) {
            std::map<std::string, Json> found = by_path(recorded[table]);
            EXPECT_EQ(found.size(), rows.size());
            for (const auto &[path, row] : rows) {
                Bounds total;
                for (auto [first, last] : row.intervals)
                    total += between(first, last);
                EXPECT_EQ(found[path]["calls"], row.calls) << path;
                EXPECT_EQ(found[path]["unfinished"], row.unfinished) << path;
                EXPECT_EQ(found[path].value("unmatched", 0), row.unmatched) << path;
                EXPECT_THAT(found[path]["total_s"].get<double>(), Within(total)) << path;
            }
        }

        std::vector<Span> traced = read_spans(sandbox.file(".trace.json"));
        ASSERT_EQ(traced.size(), model.spans.size());
        for (size_t i = 0; i < traced.size(); i++) {
            const ModelSpan &span = model.spans[i];
            EXPECT_EQ(traced[i].name, span.name) << "line " << span.begin;
            EXPECT_EQ(traced[i].args.contains("unfinished"), span.unfinished)
                << "line " << span.begin;
            EXPECT_THAT(traced[i].length_s, Within(between(span.begin, span.end)));
        }
        if (seed == 1 && have_perfetto()) {
            EXPECT_EQ(sound_trace(sandbox.file(".trace.json")).slices.size(), traced.size());
        }
    }
}
