// Uses a page in each browser as a person would. browser.js has the steps.
#ifndef LAPSE_TESTS_HTML_PAGE_HPP
#define LAPSE_TESTS_HTML_PAGE_HPP

#include "report/made_spool.hpp"

class Page : public testing::TestWithParam<std::string> {
  protected:
    static std::string program() {
        return GetParam() == "firefox" ? FIREFOX : CHROMIUM;
    }

    void SetUp() override {
        if (program().empty())
            GTEST_SKIP() << "needs " << GetParam() << " and Node.js";
        if (GetParam() == "firefox") {
            SKIP_IF_SANITIZED("Chromium's test runs the same code of Lapse's");
        }
    }

    // Gives what each "read" and "evaluate" found. `command` writes page.html.
    Json browse(const std::string &steps,
                const Words &command = {"report", "--html", "page.html"}) const {
        output_of(box, command);
        const std::string home = box.directory;
        const std::string script = SOURCE_DIR "/tests/html/browser.js";
        Outcome browser =
            box.run({NODE, script, GetParam(), program(), "page.html", steps}, {{"HOME", home}});
        EXPECT_EQ(browser.status, 0) << browser.err;
        return Json::parse(browser.out);
    }

    void write_ranks(int count, int slow) const {
        for (int rank = 0; rank < count; rank++) {
            MadeSpool spool(rank, count);
            spool.region("force", {(rank == slow ? 700 : 300) * MS});
            spool.region("neighbours", {100 * MS});
            spool.values("simulated", KIND_ADDED_TIME, {3600.0 + 100 * (rank % 2)});
            spool.write(box);
        }
    }

    Sandbox box;
};

inline std::string only(const Json &texts) {
    EXPECT_EQ(texts.size(), 1) << texts;
    return texts.at(0);
}

#endif
