// Other tests trust sound_trace, so it must see what is in a trace and refuse what is wrong.
#include "support/perfetto.hpp"

#include <gtest/gtest-spi.h>

TEST(Perfetto, ReturnsSlicesCountersAndAnswers) {
    REQUIRE_PERFETTO();
    Sandbox sandbox;
    Trace trace = sound_trace(sandbox.write("t.json", R"([
        {"ph":"M","pid":7,"name":"process_name","args":{"name":"app"}},
        {"ph":"M","pid":7,"tid":8,"name":"thread_name","args":{"name":"main"}},
        {"ph":"X","pid":7,"tid":8,"name":"outer","cat":"region","ts":1,"dur":10},
        {"ph":"X","pid":7,"tid":8,"name":"in\t\"é\"\n","ts":2,"dur":3,"args":{"lap":4}},
        {"ph":"b","pid":7,"tid":8,"name":"away","cat":"section","id2":{"local":"0x1"},"ts":3},
        {"ph":"e","pid":7,"tid":8,"name":"away","cat":"section","id2":{"local":"0x1"},"ts":30},
        {"ph":"C","pid":7,"name":"residual","ts":5,"args":{"value":0.5}}])"),
                              {"select count(*) as n from slice"});
    ASSERT_EQ(trace.slices.size(), 3);
    EXPECT_EQ(trace.slices[0], Json::parse(R"({"name":"outer","category":"region","ts":1000,
        "dur":10000,"depth":0,"parent":null,"thread":"main","tid":8,"process":"app","pid":7,
        "async":false,"args":{}})"));
    Json inner = named(trace.slices, "in\t\"é\"\n");
    EXPECT_EQ(inner["parent"], "outer");
    EXPECT_EQ(inner["args"], Json({{"lap", 4}}));
    Json away = trace.all("away").at(0);
    EXPECT_EQ(away["async"], true);
    EXPECT_EQ(away["process"], "app");
    EXPECT_EQ(trace.counters,
              Json::parse(R"([{"name":"residual value","ts":5000,"value":0.5,"pid":7}])"));
    EXPECT_EQ(trace.answers.at(0).at(0)["n"], 3);
}

TEST(Perfetto, RefusesWhatTheViewerForgives) {
    REQUIRE_PERFETTO();
    Sandbox sandbox;
    Path open = sandbox.write("open.json", R"([{"ph":"B","pid":1,"tid":1,"name":"a","ts":1}])");
    EXPECT_NONFATAL_FAILURE(sound_trace(open), "never ends");
    Path crossed = sandbox.write("crossed.json", R"([
        {"ph":"X","pid":1,"tid":1,"name":"a","ts":1,"dur":10},
        {"ph":"X","pid":1,"tid":1,"name":"b","ts":5,"dur":10}])");
    EXPECT_NONFATAL_FAILURE(sound_trace(crossed), "outlasts its parent");
    Path no_id = sandbox.write("no_id.json", R"([{"ph":"b","pid":1,"tid":1,"name":"a","ts":1}])");
    EXPECT_NONFATAL_FAILURE(sound_trace(no_id), "import error");
    EXPECT_THROW(sound_trace(sandbox.write("cut.json", R"([{"ph":"i","ts":1},)")), Json::exception);
    EXPECT_THROW(perfetto_query(open, {"select nothing"}), std::runtime_error);
}
