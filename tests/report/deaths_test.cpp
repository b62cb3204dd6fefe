#include "report/made_spool.hpp"

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

namespace {

void write_job(const Sandbox &box, const Ticks &deaths_ms, bool mapped) {
    int rank = 0;
    for (uint64_t death_ms : deaths_ms) {
        MadeSpool spool(rank, static_cast<int>(deaths_ms.size()));
        spool.header.mapped = mapped;
        spool.kill(START + death_ms * MS);
        spool.count_node(spool.node(rank++ == 1 ? "step" : "wait"), MadeSpool::open_since(START));
        spool.write(box);
    }
}

} // namespace

TEST(Deaths, TheRankThatDiedFirstIsNamed) {
    Sandbox box;
    write_job(box, {9000, 4000, 9100}, false);
    for (const char *command : {"report", "status"})
        EXPECT_THAT(output_of(box, {command}),
                    HasSubstr("Rank 1 died first, about 5.00s before the rest, in \"step\"."));
}

TEST(Deaths, NoRankIsBlamedOnAGuess) {
    Sandbox within_a_flush, copied;
    write_job(within_a_flush, {9000, 8000, 9100}, false);
    write_job(copied, {9000, 4000, 9100}, true);
    EXPECT_THAT(output_of(within_a_flush, {"report"}), Not(HasSubstr("died first")));
    EXPECT_THAT(output_of(copied, {"report"}), Not(HasSubstr("died first")));
}

TEST(Deaths, AWrittenSpoolLacksItsLastSeconds) {
    Sandbox box;
    MadeSpool spool;
    spool.header.mapped = 0;
    spool.kill(START);
    spool.write(box);
    EXPECT_THAT(output_of(box, {"report"}),
                AllOf(HasSubstr("last 2 seconds are missing"), Not(HasSubstr("was recorded"))));
}

TEST(Deaths, AJobIsCalledProgressingOnlyAsFarAsThatIsKnown) {
    struct Case {
        bool is_mapped, is_dead;
        uint64_t idle_ms;
        std::string verdict;
    };
    for (const Case &job : std::vector<Case>{
             {false, true, 2200, "Silent: no event in at least its last 2.20s"},
             {false, true, 10, "Progressing until its last write, up to 2 s before it died"},
             {true, true, 0, "Silent: it may have lived on after its last event"},
             {true, false, 0, "Silent: no event for"},
             {false, false, 0, "Silent: no event for"}}) {
        Sandbox box;
        MadeSpool spool;
        spool.header.mapped = job.is_mapped;
        spool.header.end_tick = 0;
        spool.count_node(spool.node("step"), MadeSpool::open_since(START));
        if (job.is_dead)
            spool.kill(START + job.idle_ms * MS);
        else if (!job.is_mapped) // as if it were stopped
            identity_find(&(spool.header.process = {}), nullptr);
        spool.write(box);
        EXPECT_THAT(output_of(box, {"status"}), HasSubstr(job.verdict));
    }
}
