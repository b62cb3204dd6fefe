// A GPU spool of version 1, left by a killed gpu_script. Every later release must read it.
#include "support/sandbox.hpp"

TEST(GpuFixture, Version1IsRead) {
    const std::string path = SOURCE_DIR "/tests/fixtures/v1.gpu.spool";
    Sandbox sandbox;
    Json profile = Json::parse(sandbox.lapse({"report", "--format", "json", path}).out);
    EXPECT_EQ(profile["complete"], false);
    EXPECT_EQ(named(profile["gpu_sections"], "solve")["total_s"], 0.000254);
    EXPECT_EQ(named(profile["gpu_nodes"], "step")["bytes"], 4096);
    EXPECT_EQ(named(profile["gpu_kernels"], "axpy()")["untimed"], 1);
    EXPECT_EQ(named(profile["gpu_metrics"], "solve")["ranges"], 1);
    EXPECT_EQ(named(profile["gpu_losses"], "dropped_records")["count"], 3);

    EXPECT_EQ(sandbox.lapse({"export", "-o", "out.json", path}).status, 0);
    std::string trace = read_file(sandbox.directory / "out.json");
    EXPECT_EQ(occurrences(trace, "flow_out"), 3U);
    EXPECT_EQ(occurrences(trace, "flow_in"), 2U);
}
