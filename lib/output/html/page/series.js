// A chart for each series: laps first, and the process's own last.
function showSeries() {
    const FIRST_CHARTS = 4;
    const FORMATS = {s: seconds, bytes, share: percent};
    const MEANINGS = {lap: "time of a lap", pace: "from call to call", counter: "counter",
        space: "memory allocated", process: ""};
    const placeOf = ({kind}) => kind === "lap" || kind === "pace" ? 0 : kind === "process" ? 2 : 1;
    const all = [...extras.pace ? [{...extras.pace, kind: "pace"}] : [], ...profile.series]
        .sort((a, b) => placeOf(a) - placeOf(b));

    function chartOf(series) {
        const isLap = series.kind === "lap", meaning = MEANINGS[series.kind] ?? "time of a call";
        const xAt = at => isLap ? series.iteration?.[at] ?? at * series.width : at * series.width;
        const kept = [...series.mean.keys()].filter(at => series.mean[at] !== null);
        const bound = (key, at) => series[key]?.[at] ?? series.mean[at];
        return addChart(byId("series-charts"), {
            title: joined([visible(series.name), meaning, series.spike_period && `a spike every ${series.spike_period} laps`]),
            lines: [{name: "mean", points: kept.map(at => [xAt(at), series.mean[at]]),
                band: kept.map(at => [xAt(at), bound("min", at), bound("max", at)])}],
            x: isLap ? {name: "lap", format: general} : {name: "at", format: seconds},
            y: {format: FORMATS[series.unit] ?? general},
        });
    }

    const charts = all.slice(0, FIRST_CHARTS).map(chartOf), draw = drawnTogether(charts);
    const more = byId("series-more");
    more.hidden = charts.length === all.length;
    more.onclick = () => {
        charts.push(...all.slice(charts.length).map(chartOf));
        more.hidden = true;
        draw();
    };
    return draw;
}
