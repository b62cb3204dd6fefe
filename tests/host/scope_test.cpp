#include "host/script.hpp"

namespace {

// What a tool with the hooks for scopes gets. It must be the same whether it is shielded or not.
std::string scoped(const std::string &words) {
    std::string direct = heard(play(words, echo("safe"), {{"ECHO_SCOPES", "1"}}), "safe");
    EXPECT_EQ(heard(play(words, echo("safe"), {{"ECHO_SCOPES", "shielded"}}), "safe"), direct);
    return direct;
}

} // namespace

TEST(HostScopes, TheMacrosNameTheirScopes) {
    Outcome outcome = Sandbox().run({test_program("host_scopes"), "exits"},
                                    {{"KOKKOS_TOOLS_LIBS", echo("safe")}, {"ECHO_SCOPES", "1"}});
    EXPECT_THAT(heard(outcome, "safe"),
                AllOf(HasSubstr("scope lap 5; leave lap"),
                      HasSubstr("scope outer; scope inner; leave inner; leave outer")));
}

TEST(HostScopes, TheyEndInAnyOrder) {
    EXPECT_EQ(scoped("scope:a with:1 scope:b push:c leave:a depth pop leave:b depth"),
              "scope a; scope b 1 src/solver/file.c:12; push c; leave a; [depth 2]; pop; leave b; "
              "[depth 0]");
}

TEST(HostScopes, TheyEndOnAnyThread) {
    EXPECT_EQ(scoped("scope:a on:1 scope:b leave:a depth on:0 depth leave:b on:1 depth"),
              "scope a; scope b; leave a; [depth 1]; [depth 0]; leave b; [depth 0]");
}

TEST(HostScopes, OneThatOutlivesItsThreadEndsOnceAndSparesTheNextThread) {
    const std::string words = "mark:m on:1 scope:a end:1 on:2 push:r leave:a depth pop";
    EXPECT_EQ(heard(play(words, echo("safe"), {{"ECHO_SCOPES", "1"}}), "safe"),
              "mark m; scope a; push r; leave a; [depth 1]; pop");
    EXPECT_EQ(heard(play(words, echo("a")), "a"), "mark m; push a; pop; push r; [depth 1]; pop");
}

TEST(HostScopes, APauseDropsEachEndWithItsOwnBegin) {
    EXPECT_EQ(scoped("scope:a pause scope:b resume push:c leave:a on:1 leave:b on:0 pop depth"),
              "scope a; push c; leave a; pop; [depth 0]");
}

TEST(HostScopes, APlainPopMayEndOneThatAJumpHasLeftOpen) {
    EXPECT_EQ(heard(play("push:r scope:a pop depth pop depth", echo("a")), "a"),
              "push r; push a; pop; [depth 1]; pop; [depth 0]");
}
