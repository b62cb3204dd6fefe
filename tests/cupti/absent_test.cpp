// For a build that found no CUPTI.
#include "support/sandbox.hpp"

TEST(WithoutCupti, MetricsSaysHowToGetIt) {
    Outcome outcome = Sandbox().lapse({"metrics", "--chip", "GH100"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::HasSubstr("CUDAToolkit_ROOT"));
}

TEST(WithoutCupti, TheToolIsNotTested) {
    GTEST_SKIP() << "cupti_tool was left out of the build, for want of the CUDA Toolkit";
}
