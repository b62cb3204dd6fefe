// The tables and their columns. A column that is empty in every row is left out.
function describeTables() {
    // `value` sorts; `format` gets the value and its row.
    const column = (title, value, format = count, className = "") =>
        ({title, format, className, value: typeof value === "string" ? row => row[value] : value});
    const text = (title, value, className = "text") => column(title, value, visible, className);
    const unlessZero = key => row => row[key] || undefined;
    const atLeast = (amount, row) => (row.unfinished ? "≥ " : "") + seconds(amount);
    const number = amount => String(Number(amount.toPrecision(6)));
    const perRank = key => row => key in row ? row[key] / rankCount : undefined;

    const name = text("Name", "name", "name"), kind = text("Kind", "kind");
    const time = [
        column("Share", row => shareOfWall(row.total_s), percent, "share"),
        column(isMerged ? "Rank mean" : "Total", perRank("total_s"), atLeast),
        column("Self", perRank("self_s"), seconds),
        // A rank without the row spent no time in it.
        column("Rank min", ({ranks}) => ranks && (ranks.count < rankCount ? 0 : ranks.min_s), seconds),
        column("Rank max", row => row.ranks?.max_s, seconds),
        column("At rank", row => row.ranks?.max_rank, String),
    ];
    const busiestLead = ({threads, summed_s}) => threads && summed_s ?
        threads.reduce((most, part) => Math.max(most, part[2]), 0) * threads.length / summed_s - 1 : undefined;
    const timed = [
        ...time,
        column("Calls", "calls"),
        column("Call mean", row => (row.summed_s ?? row.total_s) / (row.calls - (row.nested ?? row.untimed ?? 0) || 1), seconds),
        ...isMerged ? [] : [column("Call min", "min_s", seconds)],
        column("Call max", "max_s", seconds),
        column("Median", "median_s", seconds),
        column("99%", "p99_s", seconds),
        column("Threads", busiestLead, (lead, row) => `${row.threads.length}, +${Math.round(100 * lead)}%`),
        column("Summed", perRank("summed_s"), seconds),
        column("Bytes", unlessZero("bytes"), bytes),
        column("Unfinished", unlessZero("unfinished")),
        column("Unmatched", unlessZero("unmatched")),
    ];
    // An added time may be simulated, or from elsewhere, and then is no part of the run's.
    const mostShare = 2 * (isMerged ? 1 : profile.threads.length || 1);
    const addedShare = column("Share", ({total_s}) =>
        Math.abs(shareOfWall(total_s)) > mostShare ? undefined : shareOfWall(total_s), percent, "share");
    const launched = [...time, column("Kernels", "kernels"), column("Copies", unlessZero("copies")),
        column("Copied", unlessZero("bytes"), bytes)];
    const values = ["Sum", "Min", "Max", "Last"].map(title => column(title, title.toLowerCase(), number));
    const open = profile.threads.flatMap(thread =>
        thread.open.map(span => ({...span, rank: thread.rank, thread: thread.name})));

    // Title, rows, and the columns; the first that is not text gives the first order.
    return [
        ["Regions", profile.flat, name, kind, ...timed],
        ["Call tree", profile.nodes, name, kind, ...timed],
        ["Sections", profile.sections, name, ...timed],
        ["Added times", profile.added_times, name, addedShare, ...timed.slice(1)],
        ["GPU kernels", profile.gpu_kernels, name, ...timed],
        ["GPU by region", profile.gpu_nodes, name, ...launched],
        ["GPU by section", profile.gpu_sections, name, ...launched],
        ["GPU metrics", profile.gpu_metrics, name, column("Ranges", "ranges"),
            ...values.map(each => ({...each, value: row => row.kind === "metric" ? each.value(row) : null}))],
        ["Memory", profile.memory, name, kind, column(isMerged ? "Summed peak" : "Peak", "peak_bytes", bytes),
            column("Rank max", row => row.ranks?.max_bytes, bytes),
            column("At rank", row => row.ranks?.max_rank, String)],
        ["Counters", profile.counters, name, column("Count", "count"), ...values],
        ["Marks", profile.marks, name, column("Count", "count")],
        ["Still open", open, name, kind, column("Age", "age_s", seconds), column("Rank", "rank", String),
            text("Thread", "thread"), column("Iteration", "iteration", String)],
        ["Processes", processes, text("Program", "program", "name"), text("Host", "host"),
            text("State", "state"), column("Wall time", "wall_s", seconds), column("Rank", "rank", String),
            column("PID", "pid", String), column("Peak memory", unlessZero("peak_resident_bytes"), bytes),
            column("Started", row => row.start_unix_ns / 1e6, time => new Date(time).toLocaleString())],
        ["Metadata", profile.metadata, name, text("Value", "value", "text value"),
            text("Elsewhere", row => row.differs ? "differs" : undefined)],
    ].filter(([, rows]) => rows?.length).map(([title, rows, ...columns]) => ({
        title, rows, columns: columns.filter(each => rows.some(row => each.value(row) != null)),
    }));
}
