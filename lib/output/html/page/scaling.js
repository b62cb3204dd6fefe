// What `lapse compare` adds to the page of its largest run.
function showScaling() {
    const MOST_LINES = 6;
    const {runs, rows, scaling, size_key} = extras.scaling, sizeName = visible(size_key ?? "ranks × threads");
    document.title = `Scaling of ${extras.title} · Lapse`;
    byId("title").textContent = `Scaling of ${visible(runs[0].program)}, and the profile of its largest run`;
    byId("scaling-title").textContent = `${scaling === "weak" ? "Weak" : "Strong"} scaling over ${sizeName}`;
    const base = runs.find(run => run.speedup !== null) ?? runs[0];
    const x = {name: "size", format: general, isLog: true, ticks: runs.map(run => run.size)};
    const line = (name, valueOf, isGuide) =>
        ({name, isGuide, points: runs.map((run, at) => [run.size, valueOf(run, at) || NaN])});
    const chart = (title, y, ...lines) => addChart(byId("scaling-charts"), {title, lines, x, y, hasDots: true});
    const losers = rows.filter(row => row.own_lost_s > 0.01 * runs.at(-1).wall_s).slice(0, MOST_LINES);
    return drawnTogether([
        chart("Wall time", {format: seconds}, line("wall time", run => run.wall_s),
            line("ideal", run => base.wall_s * (scaling === "weak" ? 1 : base.size / run.size), true)),
        chart("Speed-up", {format: value => general(Number(value.toPrecision(4))), isLog: true},
            line("speed-up", run => run.speedup), line("ideal", run => run.size / base.size, true)),
        chart("Efficiency", {format: percent}, line("efficiency", run => run.efficiency), line("ideal", () => 1, true)),
        ...losers.length ? [chart("Rows that lose time", {format: seconds},
            ...losers.map(row => line(row.name, (_, at) => row.times_s[at])))] : [],
    ]);
}

function scalingTables() {
    const {runs, rows} = extras.scaling;
    return [
        ["Runs", runs, textColumn("Path", "path", "name"), {...column("Size", "size", general), startsRising: true},
            column("Ranks", "ranks"), column("Threads", "threads"), column("Runs", "runs"),
            column("Wall time", "wall_s", (time, run) => atLeast(time, {unfinished: run.speedup === null})),
            column("Noise", run => run.runs > 1 ? run.noise_s / run.wall_s : null, percent),
            column("Speed-up", "speedup", value => value.toFixed(2)), column("Efficiency", "efficiency", percent, "share"),
            ...Object.keys(runs[0].metadata).map(key => textColumn(visible(key), run => run.metadata[key], "text value"))],
        ["Scaling by row", rows, nameColumn, kindColumn, column("Lost", "own_lost_s", seconds),
            ...runs.map((run, at) => column(`At ${general(run.size)}`, row => row.times_s[at], seconds)),
            column("Efficiency", "efficiency", percent), column("Stops at", "stops_at", general)],
    ];
}
