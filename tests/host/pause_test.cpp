#include "host/script.hpp"

#include <random>

namespace {

// What a tool hears after "create:s". It must be the same whether the tool is shielded or not.
std::string after_create(const std::string &words) {
    std::vector<std::string> results;
    for (auto [tool, id] : {std::pair{"a", " 101"}, {"safe", " 301"}}) {
        Outcome outcome = play("create:s " + words, echo(tool));
        EXPECT_EQ(outcome.err, "");
        std::string text = heard(outcome, tool).substr(sizeof "create s;");
        for (size_t at; (at = text.find(id)) != std::string::npos;)
            text.erase(at, 4);
        results.push_back(text);
    }
    EXPECT_EQ(results[0], results[1]);
    return results[0];
}

} // namespace

TEST(HostPause, NewBeginsAreDroppedWithTheirEnds) {
    EXPECT_EQ(after_create("pause start:s push:r lap:1 for:k fence:f copy:c range:x resume stop:s "
                           "end_range:x end_copy end_fence:f end_kernel:k pop pop mark:after"),
              "mark after");
}

TEST(HostPause, WhatIsOpenGoesOn) {
    EXPECT_EQ(
        heard(play("create:s start:s push:r for:k fence:f copy:c range:x say:pause pause "
                   "end_range:x end_copy end_fence:f end_kernel:k pop stop:s",
                   echo("a")),
              "a"),
        "create s; start 101; push r; for k 1020000 0; fence f 0 0; "
        "copy Cuda c 1 Host source 0 64; create x; start 102; [pause]; stop 102; destroy 102; "
        "end_copy; end_fence 1000000000000002; end_for 1000000000000001; pop; stop 101");
}

TEST(HostPause, StateIsStillToldButSingleEventsAreNot) {
    EXPECT_EQ(heard(play("pause mark:m counter:c time:t create:s metadata:k thread:io allocate:x "
                         "deallocate:x destroy:s report",
                         echo("safe")),
                    "safe"),
              "create s; metadata k=k; thread io; allocate x x 1 8; deallocate x x 1 8; "
              "destroy 301; report");
}

TEST(HostPause, PausesNest) {
    EXPECT_EQ(after_create("pause pause resume mark:dropped resume mark:heard"), "mark heard");
}

TEST(HostPause, ASurplusResumeIsReportedAndNotSavedUp) {
    Outcome outcome = play("mark:first resume resume pause mark:dropped", echo("a"));
    EXPECT_EQ(heard(outcome, "a"), "mark first");
    expect_one_message(outcome, "lapse_resume");
}

TEST(HostPause, RegionsPairAcrossPausesAndDepthCountsThemAll) {
    EXPECT_EQ(after_create("push:1 pause push:2 resume push:3 pause push:4 depth pop say:4 pop "
                           "say:3 resume pop say:2 pop depth"),
              "push 1; push 3; [depth 4]; [4]; pop; [3]; [2]; pop; [depth 0]");
}

TEST(HostPause, RecursionPairsAcrossPauses) {
    EXPECT_EQ(after_create("start:s pause start:s start:s resume start:s pause start:s resume "
                           "stop:s say:5 stop:s say:4 stop:s stop:s say:2 stop:s start:s stop:s"),
              "start; start; [5]; stop; [4]; [2]; stop; start; stop");
}

TEST(HostPause, ItHoldsForAllThreadsAndEachPairsItsOwn) {
    EXPECT_EQ(after_create("start:s pause on:1 start:s push:r resume on:0 stop:s say:own on:1 pop "
                           "stop:s start:s stop:s"),
              "start; stop; [own]; start; stop");
}

TEST(HostPause, ADroppedStartMayStopOnAnotherThread) {
    for (const char *starter : {"on:1 start:s on:0", "on:1 start:s end:1"})
        EXPECT_EQ(after_create(std::string("pause ") + starter +
                               " resume stop:s say:dropped on:1 start:s on:0 stop:s on:1 start:s "
                               "stop:s say:surplus stop:s"),
                  "[dropped]; start; stop; start; stop; [surplus]; stop");
}

TEST(HostPause, AStopFromElsewhereClosesTheHeardStartFirst) {
    EXPECT_EQ(after_create("on:1 start:s pause on:2 start:s resume on:0 stop:s say:second stop:s"),
              "start; stop; [second]");
}

TEST(HostPause, EarlierStopsWithoutAStartDoNotUpsetThePairing) {
    EXPECT_EQ(after_create("stop:s stop:s on:1 start:s pause on:2 start:s on:0 stop:s say:second "
                           "stop:s"),
              "stop; stop; start; stop; [second]");
}

TEST(HostPause, ManyOverlappingSectionsKeepTheirPairing) {
    auto each = [](const std::string &verb) {
        std::string words;
        for (int i = 0; i < 200; i++)
            words += verb + ":" + std::to_string(i) + " ";
        return words;
    };
    Outcome outcome = play(each("create") + each("start") + "pause " + each("start") + "resume " +
                               each("stop") + "say:outer " + each("stop") + "say:end",
                           echo("safe"));
    size_t outer = outcome.out.find("program: outer");
    EXPECT_EQ(occurrences(outcome.out, "safe: start"), 200);
    EXPECT_EQ(occurrences(outcome.out.substr(0, outer), "safe: stop"), 0);
    EXPECT_EQ(occurrences(outcome.out.substr(outer), "safe: stop"), 200);
}

TEST(HostPause, ADroppedStartDiesWithItsSection) {
    EXPECT_EQ(heard(play("create:s pause start:s resume destroy:s create:t start:t stop:t stop:t",
                         echo("safe")),
                    "safe"),
              "create s; destroy 301; create t; start 302; stop 302; stop 302");
}

// Tasks that move between threads start and stop two sections, which share a tally, at random.
TEST(HostPause, WhereverTheStopsComeEachHeardStartGetsExactlyOne) {
    for (unsigned seed = 0; seed < 30; seed++) {
        std::mt19937 random(seed);
        std::string words;
        for (int i = 0; i < 200; i++)
            words += "create:" + std::to_string(i) + " ";
        std::vector<std::string> open;
        bool paused = false;
        for (int step = 0; step < 400 || !open.empty(); step++) {
            std::string thread = std::to_string(random() % 4);
            words += "on:" + thread + " ";
            unsigned choice = random() % 20;
            if (choice < 3) {
                words += (paused = !paused) ? "pause " : "resume ";
            } else if (choice == 3 && thread != "0") {
                words += "end:" + thread + " ";
            } else if (open.empty() || (choice < 11 && step < 400)) {
                open.emplace_back(random() % 2 ? "0" : "64");
                words += "start:" + open.back() + " ";
            } else {
                std::swap(open[random() % open.size()], open.back());
                words += "stop:" + open.back() + " ";
                open.pop_back();
            }
        }
        std::map<std::string, int> heard_open;
        for (const std::string &line :
             split(play(words + "end:1 end:2 end:3", echo("safe")).out, '\n')) {
            Words parts = split(line, ' ');
            int change = (parts[1] == "start") - (parts[1] == "stop");
            if (change) {
                ASSERT_GE(heard_open[parts[2]] += change, 0) << "seed " << seed;
            }
        }
        EXPECT_THAT(heard_open, ElementsAre(testing::Pair("301", 0), testing::Pair("365", 0)))
            << "seed " << seed;
    }
}
