// A spool with something in every table.
#ifndef LAPSE_TESTS_BUSY_SPOOL_HPP
#define LAPSE_TESTS_BUSY_SPOOL_HPP

#include "report/made_spool.hpp"

inline MadeSpool busy_spool(int rank = 0, int ranks = 1) {
    MadeSpool spool(rank, ranks);
    spool.header.peak_resident_bytes = (100 + static_cast<uint64_t>(rank)) << 20;
    spool.text(RECORD_THREAD, 2, "worker");
    spool.metadata("mesh", "64^3");
    spool.section("solve", {100 * MS, 200 * MS, 300 * MS});
    spool.section("solve", {200 * MS}, 2);
    uint32_t step = spool.region("step", {800 * MS});
    Ticks laps(20, 10 * MS);
    std::fill(laps.begin() + 10, laps.end(), 15 * MS);
    laps[9] = 40 * MS;
    spool.laps(step, laps);
    spool.region("axpy", {50 * MS, 50 * MS}, step, KIND_PARALLEL_FOR);
    spool_tally copy = MadeSpool::tally({125 * MS});
    copy.bytes = 1 << 30;
    spool.count_node(spool.node("Host -> Cuda", step, KIND_COPY), copy);
    spool.count_node(spool.node("output"), MadeSpool::open_since(START + 900 * MS));
    spool.values("Step01.stage1", KIND_ADDED_TIME, {0.1, 0.2});
    spool.values("Step01.stage2", KIND_ADDED_TIME, {0.1});
    spool.values("setup", KIND_ADDED_TIME, {0.05});
    spool.values("residual", KIND_COUNTER, {4, 1}, 2, START + 2);
    spool.values("residual", KIND_COUNTER, {7}, 1, START + 1);
    spool.values("checkpoint", KIND_MARK, {0, 0, 0});
    uint32_t host = spool.name("Host", KIND_SPACE);
    spool.add(RECORD_SPACE, spool_bytes{{}, host, 0, 1024, 4096, 5});
    spool.add(RECORD_LABEL, spool_bytes{{}, host, spool.name("freed", KIND_LABEL), 0, 3072, 5});
    spool.add(RECORD_LABEL, spool_bytes{{}, host, spool.name("kept", KIND_LABEL), 1024, 8, 2});
    spool.add(RECORD_LABEL, spool_bytes{{}, host, spool.name("early", KIND_LABEL), 0, 512, 1});
    return spool;
}

#endif
