// `value` sorts; `format` gets the value and its row.
const column = (title, value, format = count, className = "") =>
    ({title, format, className, value: typeof value === "string" ? row => row[value] : value});
const textColumn = (title, value, className = "text", format = visible) =>
    ({...column(title, value, format, className), isText: true});
const nameColumn = textColumn("Name", "name", "name"), kindColumn = textColumn("Kind", "kind");
const unlessZero = key => row => row[key] || undefined;

function timeColumns() {
    const {rankCount} = view, isMerged = rankCount > 1;
    const busiestLead = ({threads, total_s}) => threads && total_s ?
        greatest(threads.map(part => part[2])) * threads.length / total_s - 1 : undefined;
    const meanOf = row => row.calls === undefined || row.lacksMean ? undefined :
        row.total_s / (row.calls - (row.nested ?? 0) - (row.untimed ?? 0) || 1);
    const time = [
        column("Share", row => shareOfWall(row.time), percent, "share"),
        column(isMerged ? "Rank mean" : "Total", "time", atLeast),
        column("Self", "self", seconds),
        // A rank without the row spent no time in it.
        column("Rank min", ({ranks}) => ranks && (ranks.count < rankCount ? 0 : ranks.min_s), seconds),
        column("Rank max", row => row.ranks?.max_s, atLeast),
        column("At rank", row => row.ranks?.max_rank, String),
    ];
    const calls = [
        column("Calls", "calls"),
        column("Call mean", meanOf, seconds),
        ...isMerged ? [] : [column("Call min", "min_s", seconds)],
        column("Call max", "max_s", atLeast),
        column("Median", "median_s", seconds),
        column("99%", "p99_s", seconds),
        column("Threads", busiestLead, (lead, row) => `${row.threads.length}, +${Math.round(100 * lead)}%`),
        column("Summed", row => row.overlap_s ? row.total_s / rankCount : undefined, seconds),
        column("Bytes", unlessZero("bytes"), bytes),
        column("Bandwidth", ({kind, bytes, total_s}) => /copy/.test(kind) && bytes && total_s ? bytes / total_s : null,
            rate => bytes(rate) + "/s"),
        column("Unfinished", row => typeof row.unfinished === "number" && row.unfinished || undefined),
        column("Unmatched", unlessZero("unmatched")),
    ];
    return {time, calls, meanOf};
}

function gpuTables({time, calls}) {
    const launched = [...time, column("Kernels", "kernels"), column("Copies", unlessZero("copies")),
        column("Copying", unlessZero("copy_s"), seconds), column("Copied", unlessZero("bytes"), bytes)];
    const metric = (title, value) => column(title, row => row.kind === "metric" ? value(row) : null, general);
    return [
        ["GPU kernels", view.tables.gpu_kernels, nameColumn, ...time, ...calls],
        ["GPU by region", view.tables.gpu_nodes, nameColumn, ...launched],
        ["GPU by section", view.tables.gpu_sections, nameColumn, ...launched],
        // A rate or a mean does not add up over ranges.
        ["GPU metrics", view === wholeView && profile.gpu_metrics, nameColumn, column("Ranges", "ranges"),
            metric("Sum", row => /\.sum$|^flops$/.test(row.name) ? row.sum : null),
            metric("Mean", row => row.sum / row.ranges), metric("Min", row => row.min), metric("Max", row => row.max)],
    ];
}

function processTables() {
    const rising = each => ({...each, startsRising: true});
    return [
        ["Still open", openStacks(), textColumn("Stack, and for how long", "stack", "name", String),
            rising(column("Threads", "threadCount")), textColumn("Ranks", row => ranges(row.members), "text value"),
            textColumn("Thread", "thread")],
        ["Processes", view.processes, textColumn("Program", "program", "name"), textColumn("Host", "host"),
            textColumn("State", "state"), column("Wall time", "wall_s", seconds), column("Rank", "rank", String),
            column("PID", "pid", String), column("Peak memory", unlessZero("peak_resident_bytes"), bytes),
            column("CPU time", row => (row.user_s ?? 0) + (row.system_s ?? 0) || undefined, seconds),
            column("Waited for a CPU", unlessZero("cpu_wait_s"), seconds),
            column("Started", row => row.start_unix_ns / 1e6 || null, time => new Date(time).toLocaleString())],
        ["Metadata", profile.metadata, nameColumn, textColumn("Value", "value", "text value"),
            textColumn("Elsewhere", row => row.differs ? "differs" : undefined)],
    ];
}

// The view's tables and their columns. A column that is empty in every row is left out.
function describeTables() {
    const {tables, rankCount} = view, columns = timeColumns(), {time, calls, meanOf} = columns;
    // An added time may be simulated, or from elsewhere, and then is no part of the run's.
    const mostShare = 2 * (rankCount > 1 ? 1 : profile.threads.length || 1);
    const addedShare = column("Share", row =>
        Math.abs(shareOfWall(row.time)) > mostShare ? undefined : shareOfWall(row.time), percent, "share");
    const lap = (title, pick) => column(title, row => row.laps && pick(row.laps)?.[1], (length, row) => {
        const [iteration, , rank] = pick(row.laps);
        return `${seconds(length)} (lap ${iteration}${rankCount > 1 ? `, rank ${rank}` : ""})`;
    });

    // Title, rows, and the columns; the first that is not text gives the first order.
    return [
        ...extras.scaling ? scalingTables() : [],
        ["Regions", tables.flat, nameColumn, kindColumn, ...time, ...calls],
        ["Call tree", tables.nodes, nameColumn, kindColumn, ...time, ...calls],
        ["Sections", tables.sections, nameColumn, ...time, ...calls],
        ["Functions", functionRows(), nameColumn, textColumn("In region", "region", "text value"),
            column("Share", row => shareOfWall(row.cpu_s / rankCount), percent, "share"),
            column(rankCount > 1 ? "CPU time per rank" : "CPU time", row => row.cpu_s / rankCount, seconds),
            column("Samples", "samples"), column("Rank max", row => row.ranks?.max_s, seconds),
            column("At rank", row => row.ranks?.max_rank, String), textColumn("Source", "source", "text value")],
        ["Laps", lapRows(), nameColumn, time[1], column("Count", "calls"), column("Mean", meanOf, seconds),
            lap("First", laps => laps.first[0]), lap("Last", laps => laps.last.at(-1)),
            lap("Slowest", laps => laps.slowest[0])],
        ["Added times", addedTimeRows(), nameColumn, addedShare, ...time.slice(1), ...calls],
        ...mpiTables(),
        ...gpuTables(columns),
        ["Memory", tables.memory, nameColumn, kindColumn,
            column(rankCount > 1 ? "Peak per rank" : "Peak", row => row.peak_bytes / rankCount, bytes),
            column("Rank max", row => row.ranks?.max_bytes, bytes),
            column("At rank", row => row.ranks?.max_rank, String)],
        ["Counters", tables.counters, nameColumn, column("Count", "count"), column("Last", "last", general),
            column("Mean", row => row.sum / row.count, general),
            ...["Min", "Max", "Sum"].map(title => column(title, title.toLowerCase(), general))],
        ["Marks", tables.marks, nameColumn, column("Count", "count")],
        ...processTables(),
    ].filter(([, rows]) => rows && rows.some(row => !row.isAbsent)).map(([title, rows, ...all]) => ({
        title, rows, columns: all.filter(each => rows.some(row => !row.isAbsent && each.value(row) != null)),
    }));
}
