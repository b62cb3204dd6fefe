// What reports make of the cpu tool's records.
#include "cpu/sampling.hpp"

extern "C" {
#include "format/cpu_records.h"
}

namespace {

template <typename Record> void add(MadeSpool &spool, cpu_record_type type, Record record) {
    spool.add(static_cast<spool_record_type>(type), record);
}

void add_function(MadeSpool &spool, uint32_t id, const std::string &name) {
    struct {
        spool_record record;
        uint32_t id, module;
        uint64_t address;
        char name[64];
    } function = {{}, id, 0, 0, {}};
    name.copy(function.name, sizeof function.name - 1);
    add(spool, RECORD_CPU_FUNCTION, function);
}

spool_cpu_usage usage_of(uint64_t threads, uint64_t cpus, uint64_t queued_ms = 0) {
    spool_cpu_usage usage{};
    usage.period_ns = 10 * MS;
    usage.user_ns = (1000 * threads - queued_ms - 100) * MS;
    usage.system_ns = 100 * MS;
    usage.queued_ns = queued_ms * MS;
    usage.involuntary_switches = 7;
    usage.threads = threads;
    usage.cpus[0] = cpus;
    return usage;
}

MadeSpool sampled(int rank = 0, int ranks = 1, uint64_t cpus = 0b1111) {
    MadeSpool spool(rank, ranks);
    uint32_t solve = spool.region("solve", {600 * MS});
    uint32_t wait = spool.region("MPI_Wait", {200 * MS}, 0, KIND_MPI);
    spool_cpu_usage usage = usage_of(1, cpus);
    usage.openmp_samples = 10;
    add(spool, RECORD_CPU_USAGE, usage);
    add_function(spool, 1, "_ZN4Pair7computeEi");
    add_function(spool, 2, "setup.constprop.0");
    add_function(spool, 3, "spin");
    add(spool, RECORD_CPU_SAMPLES, spool_cpu_samples{{}, 1, solve, 0, 50});
    add(spool, RECORD_CPU_SAMPLES, spool_cpu_samples{{}, 1, 0, 0, 5});
    add(spool, RECORD_CPU_SAMPLES, spool_cpu_samples{{}, 2, 0, 0, 15});
    add(spool, RECORD_CPU_SAMPLES, spool_cpu_samples{{}, 3, wait, 0, 20});
    return spool;
}

} // namespace

TEST(CpuReport, ListsFunctionsOverallByRegionAndOutsideAny) {
    Sandbox box;
    sampled().write(box);
    std::string table = output_of(box, {"report"});
    EXPECT_THAT(line_of(table, "Pair::"),
                ElementsAre("Pair::compute(int)", "55", "550ms", "55.0%"));
    Words lines = lines_of(table.substr(table.find("Functions by region")));
    EXPECT_THAT(Words(lines.begin() + 1, lines.begin() + 6),
                ElementsAre(ContainsRegex("^solve +50 "), ContainsRegex("^  Pair::compute.* 50 "),
                            ContainsRegex("^.outside regions. +20 "),
                            ContainsRegex("^  setup +15 "),
                            ContainsRegex("^  Pair::compute.* 5 ")));
    EXPECT_THAT(table, HasSubstr("CPU time: 1.00s (100ms in the kernel) in 1.00s of wall time; 7 "
                                 "involuntary context switches.\n"));
}

TEST(CpuReport, ATemplateIsListedByItsNameAndNotByItsReturnType) {
    Sandbox box;
    MadeSpool spool;
    add(spool, RECORD_CPU_USAGE, usage_of(1, 1));
    add_function(spool, 1, "_Z4stepIdESt6vectorIT_SaIS1_EEi");
    add(spool, RECORD_CPU_SAMPLES, spool_cpu_samples{{}, 1, 0, 0, 100});
    spool.write(box);
    EXPECT_THAT(output_of(box, {"report"}), HasSubstr("\nstep<double>(int) "));
}

TEST(CpuReport, SpinningIsNoWork) {
    Sandbox box;
    sampled().write(box);
    EXPECT_THAT(
        output_of(box, {"report", "--all"}),
        AllOf(Not(HasSubstr("spin ")), HasSubstr("20.0% in MPI and 10.0% in the OpenMP runtime")));
}

TEST(CpuReport, AProgramWithNoAnnotationsIsToldInItsOwnWords) {
    for (uint64_t stripped : {5, 40}) {
        Sandbox box;
        MadeSpool spool;
        add(spool, RECORD_CPU_USAGE, usage_of(1, 1));
        add_function(spool, 1, "__pdv_module_MOD_pdv_kernel.constprop.0");
        add_function(spool, 2, "[libpetsc.so.3]");
        add(spool, RECORD_CPU_SAMPLES, spool_cpu_samples{{}, 1, 0, 0, 100 - stripped});
        add(spool, RECORD_CPU_SAMPLES, spool_cpu_samples{{}, 2, 0, 0, stripped});
        for (uint64_t call = 0; call < 9; call++)
            spool.region("MPI_" + std::to_string(call), {call < 6 ? 9 * MS : MS}, 0, KIND_MPI);
        spool.write(box);
        std::string table = output_of(box, {"report"});
        EXPECT_THAT(table, AllOf(HasSubstr("\npdv_module::pdv_kernel "), HasSubstr("MPI_5"),
                                 Not(HasSubstr("MPI_6")), Not(HasSubstr("Uninstrumented"))));
        EXPECT_EQ(table.find("% is in stripped files") != std::string::npos, stripped == 40);
    }
}

TEST(CpuReport, RanksAddUpAndTheJsonReadsBackTheSame) {
    Sandbox box;
    sampled(0, 3, 0b1011).write(box);
    sampled(1, 3, 0b10101010).write(box);
    sampled(2, 3, 0b1011).write(box);
    EXPECT_NEAR(cpu_of(report_of(box), "Pair::compute(int)", "solve"), 1.5, 1e-9);
    std::string table = output_of(box, {"report"});
    EXPECT_THAT(table, HasSubstr("CPUs allowed: 0-1,3 for ranks 0,2; 1-7:2 for rank 1.\n"));
    box.write("saved.json", output_of(box, {"report", "-f", "json"}));
    EXPECT_EQ(output_of(box, {"report", "saved.json"}), table);
}

TEST(CpuReport, RecordsThatAreCutShortOrNameNothingDoNoHarm) {
    Sandbox box;
    MadeSpool spool = sampled();
    for (cpu_record_type type :
         {RECORD_CPU_USAGE, RECORD_CPU_MODULE, RECORD_CPU_FUNCTION, RECORD_CPU_SAMPLES})
        add(spool, type, std::array<uint64_t, 2>{0, UINT64_MAX});
    add(spool, RECORD_CPU_SAMPLES, spool_cpu_samples{{}, 99, 99, 0, 1});
    spool.write(box);
    EXPECT_EQ(cpu_of(report_of(box), "[unknown]", ""), 0.01);
}

TEST(CpuReport, ADiffListsTheFunctionsThatChangedBeyondTheirError) {
    Sandbox box;
    sampled().write(box, "old");
    MadeSpool slower = sampled();
    slower.header.process.run[0] = 'x';
    add(slower, RECORD_CPU_SAMPLES, spool_cpu_samples{{}, 1, 0, 0, 5});
    add(slower, RECORD_CPU_SAMPLES, spool_cpu_samples{{}, 2, 0, 0, 60});
    slower.write(box, "new");
    std::string table = output_of(box, {"diff", "--fail-above", "1", "old", "new"});
    EXPECT_THAT(line_of(table, "setup"),
                ElementsAre("setup", "150ms", "750ms", "+600ms", "15", "->", "75"));
    EXPECT_THAT(table, Not(HasSubstr("Pair::")));
    Json diff = Json::parse(output_of(box, {"diff", "-f", "json", "old", "new"}));
    EXPECT_EQ(named(diff["functions"], "Pair::compute(int)")["changed"], false);
}

namespace {

// The findings of ranks that each wanted `threads` CPUs for a second, and queued so long.
Json findings_of(const std::vector<uint64_t> &cpus, uint64_t threads, uint64_t queued_ms) {
    Sandbox box;
    for (size_t rank = 0; rank < cpus.size(); rank++) {
        MadeSpool spool(static_cast<int>(rank), static_cast<int>(cpus.size()));
        add(spool, RECORD_CPU_USAGE, usage_of(threads, cpus[rank], queued_ms));
        spool.write(box);
    }
    return report_of(box).value("findings", Json::array());
}

std::string starved_text(const Json &findings) {
    EXPECT_EQ(findings.size(), 1);
    EXPECT_EQ(findings.at(0)["kind"], "cpu_starved");
    return findings.at(0)["text"];
}

} // namespace

TEST(Starved, TheFindingNamesTheCause) {
    EXPECT_THAT(starved_text(findings_of({0b1}, 4, 3000)),
                AllOf(HasSubstr("75.0%"), HasSubstr("4 busy threads and is allowed 1 CPU (0)")));
    EXPECT_THAT(starved_text(findings_of({0b100, 0b100}, 1, 500)),
                ContainsRegex("^Ranks 0-1 .* 2 ranks on .* share 1 CPU .2."));
    EXPECT_THAT(starved_text(findings_of({0b1, 0b10}, 1, 500)), HasSubstr("other processes"));
    EXPECT_THAT(findings_of({0b1, 0b10}, 1, 150), IsEmpty());
}
