#include "report/made_spool.hpp"

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Status, GroupsEqualStacksAndPutsTheOddOneFirst) {
    Sandbox box;
    for (int rank = 0; rank < 6; rank++) {
        MadeSpool spool(rank, 7);
        if (rank < 5)
            spool.kill(START + 5000 * MS);
        if (rank != 4) {
            uint32_t step = spool.node("step");
            spool.count_node(step, MadeSpool::open_since(START));
            spool.count_node(
                spool.node(rank == 2 ? "force" : "allreduce", step),
                MadeSpool::open_since(START + 1000 * MS * static_cast<uint64_t>(rank)));
        }
        spool.write(box);
    }
    std::string text = output_of(box, {"status"});
    EXPECT_THAT(text, HasSubstr("Open on thread 1 (main) of rank 2, pid 102:\n"
                                "             5.00s  step\n"
                                "             3.00s    force\n\n"
                                "Open on 3 threads of ranks 0-1,3:\n"
                                "             5.00s  step\n"
                                "    2.00s to 5.00s    allreduce\n"));
    EXPECT_THAT(text, AllOf(HasSubstr("Dead, without finishing: 5 processes, ranks 0-4."),
                            HasSubstr("Finished: 1 process, rank 5."),
                            HasSubstr("nothing was read for rank 6."),
                            HasSubstr("Nothing is open on rank 4.")));
    EXPECT_THAT(line_of(text, "node"),
                ElementsAre("node", "0", "100", "killed", ">=5.00s", "5.00s", "before"));
}

TEST(Status, DoesNotGuessAboutAProcessOnAnotherHost) {
    Sandbox box;
    MadeSpool spool;
    spool.header.end_tick = 0;
    spool.write(box);
    EXPECT_THAT(output_of(box, {"status"}),
                AllOf(HasSubstr("Not known to be alive or dead"), Not(HasSubstr("killed"))));
}

TEST(Status, NamesTheLapThatIsOpen) {
    Sandbox box;
    MadeSpool spool;
    spool.kill(START + MS);
    spool_laps series{};
    series.thread = 1;
    series.node = spool.node("lap", 0, KIND_LAP);
    series.open_iteration = 17;
    spool.count_node(series.node, MadeSpool::open_since(START));
    spool.add(RECORD_LAPS, series);
    spool.write(box);
    EXPECT_THAT(output_of(box, {"status"}), HasSubstr("1.00ms  lap 17\n"));
}
