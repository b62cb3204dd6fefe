// Pins what each library exports. A tool's hook that is left unexported fails here too.
#include "host/script.hpp"

#include <lapse/tool.h>
#include <regex>
#include <set>

using Names = std::set<std::string>;

namespace {

Names exports_of(const std::string &library) {
    Outcome outcome = Sandbox().run({NM, "--dynamic", "--defined-only", "--format=posix", library});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Names names;
    for (const std::string &line : split(outcome.out, '\n'))
        if (line.find(" A ") == std::string::npos) // the names of versions
            names.insert(line.substr(0, line.find_first_of("@ ")));
    return names;
}

Names every_hook_but(const Names &left_out) {
    Names names = {"lapse_tool_attach"};
#define ADD(name, parameters)                                                                      \
    if (!left_out.count(#name))                                                                    \
        names.insert("kokkosp_" #name);
    LAPSE_KOKKOS_HOOKS(ADD)
    return names;
}

} // namespace

TEST(HostExports, TheLibraryHasTheseAndNoOthers) {
    Names expected;
    for (const std::string &name : split(
             "allocated allocated_n category category_n copy_begin copy_begin_n copy_end counter "
             "counter_n deallocated deallocated_n fence_begin fence_begin_n fence_end finalize "
             "kokkos_dual_view_modify kokkos_dual_view_sync kokkos_enter kokkos_leave "
             "kokkos_print_help "
             "kokkos_section kokkos_find_hook kokkos_set_fence kokkos_parse_args scope_pop "
             "scope_push "
             "scope_push_lap scope_push_n scope_push_with init kernel_begin kernel_begin_n "
             "kernel_end lap_push listening listening_address mark mark_n mark_with metadata "
             "metadata_n pause query "
             "query_n range_begin range_begin_n range_begin_with range_end region_depth region_pop "
             "region_push region_push_n region_push_with report reset resume section_create "
             "section_create_n section_create_with section_destroy section_start section_stop "
             "set_callbacks set_fence thread_name thread_name_n time_add time_add_n",
             ' '))
        expected.insert("lapse_" + name);
    Names exported = exports_of(BUILD_DIR "/lib/liblapse.so");
    EXPECT_THAT(exported, ContainerEq(expected));

    std::string header = read_file(SOURCE_DIR "/include/lapse/lapse.h");
    std::regex declaration(R"(\nLAPSE_API [^(]*(lapse_\w+)\()");
    for (std::sregex_iterator at(header.begin(), header.end(), declaration), end; at != end; ++at)
        EXPECT_THAT(exported, Contains((*at)[1].str()));
}

TEST(HostExports, EachToolHasItsHooksAndNothingElse) {
    const std::map<std::string, Names> left_out = {
        {"nvtx_tool.so",
         {"allocate_data", "deallocate_data", "dual_view_sync", "dual_view_modify",
          "declare_metadata", "provide_tool_programming_interface"}}};
    size_t tools = 0;
    for (const auto &entry : std::filesystem::directory_iterator(BUILD_DIR "/lib/lapse")) {
        if (!Value(entry.path().string(), EndsWith("_tool.so")))
            continue;
        if (entry.path().filename() == "nvtx_in_tool.so") {
            EXPECT_EQ(exports_of(entry.path()),
                      (Names{"InitializeInjectionNvtx2", "lapse_tool_attach"}));
            continue;
        }
        Names exported = exports_of(entry.path());
        if (entry.path().filename() == "mpi_tool.so") {
            EXPECT_THAT(exported, Each(testing::MatchesRegex("(MPI|mpi)_.*|lapse_recorder_.*")));
            continue;
        }
        if (entry.path().filename() == "multi_tool.so") {
            for (const char *tuning :
                 {"declare_output_type", "declare_input_type", "request_values", "begin_context",
                  "end_context", "declare_optimization_goal"})
                EXPECT_EQ(exported.erase(std::string("kokkosp_") + tuning), 1) << tuning;
        }
        if (entry.path().filename() == "cpu_tool.so") {
            for (const char *wrapped : {"_exit", "pthread_create", "setns", "unshare"})
                exported.erase(wrapped);
        }
        auto found = left_out.find(entry.path().filename());
        // By which the copies of the recorder find the live one.
        auto recorder = exported.lower_bound("lapse_recorder_");
        if (recorder != exported.end() && recorder->rfind("lapse_recorder_", 0) == 0)
            exported.erase(recorder);
        EXPECT_THAT(exported,
                    ContainerEq(every_hook_but(found == left_out.end() ? Names{} : found->second)))
            << entry.path();
        tools++;
    }
    EXPECT_GE(tools, 1);
}
