// A strip for each row, with ranks from left to right, and the chosen row's times as bars.
function showBalance() {
    const STRIP = 19, BARS = 64, LEAST_CELL = 4, FIRST_ROWS = 7;
    const {ranks} = extras.balance, bars = byId("balance-bars");
    const ownProcess = new Map();
    for (const process of processes)
        if (!process.forked || !ownProcess.has(process.rank))
            ownProcess.set(process.rank, process);
    const rows = extras.balance.rows.map(row => ({...row, times: row.seconds.split(" ").map(Number)}));
    rows.push(
        {name: "(wall time)", kind: "process", times: ranks.map(rank => ownProcess.get(rank).wall_s)});

    // Measured against the whole run, so that a balanced run stays pale.
    let fullColour = Math.max(0.1 * profile.wall_s, 1e-9);
    for (const row of rows) {
        const sorted = Float64Array.from(row.times).sort();
        row.median = (sorted[(rankCount - 1) >> 1] + sorted[rankCount >> 1]) / 2;
        row.most = sorted[rankCount - 1];
        fullColour = Math.max(fullColour, row.most - row.median, row.median - sorted[0]);
    }
    byId("balance-scale").textContent = "±" + seconds(fullColour);

    // Where ranks must share a cell, it shows the one farthest from the median.
    const cellCount = width => Math.max(Math.min(rankCount, Math.floor(width / LEAST_CELL)), 1);
    function rankInCell(row, cell, cells) {
        const gap = at => Math.abs(row.times[at] - row.median);
        const end = Math.floor((cell + 1) * rankCount / cells);
        let farthest = Math.floor(cell * rankCount / cells);
        for (let at = farthest + 1; at < end; at++)
            farthest = gap(at) > gap(farthest) ? at : farthest;
        return farthest;
    }

    function paint(canvas, row, height, heightOf) {
        const {context, width} = freshContext(canvas, height);
        const [even, more, less] = [canvas === bars ? "line" : "even", "more", "less"].map(themed);
        const cells = cellCount(width), gap = width / cells > 8 ? 1 : 0;
        for (let cell = 0; cell < cells; cell++) {
            const time = row.times[rankInCell(row, cell, cells)], tall = heightOf(time);
            const left = Math.round(cell * width / cells), right = Math.round((cell + 1) * width / cells);
            for (const [colour, strength] of [[even, 1],
                [time > row.median ? more : less, Math.abs(time - row.median) / fullColour]]) {
                Object.assign(context, {fillStyle: colour, globalAlpha: strength});
                context.fillRect(left, height - tall, right - left - gap, tall);
            }
        }
    }

    let chosen = rows[0];
    function draw() {
        for (const row of rows) {
            row.button.setAttribute("aria-pressed", row === chosen);
            paint(row.canvas, row, STRIP, () => STRIP);
        }
        paint(bars, chosen, BARS, time => BARS * time / chosen.most || 0);
        byId("balance-chosen").textContent = `${brief(chosen.name)}\n0 to ${seconds(chosen.most)}`;
    }

    const kept = time => time ? seconds(time) : "under 0.1% of wall time";
    function describe(row, {offsetX, target}) {
        const cells = cellCount(target.clientWidth);
        const cell = Math.max(Math.min(Math.floor(offsetX / target.clientWidth * cells), cells - 1), 0);
        const at = rankInCell(row, cell, cells), {host, state} = ownProcess.get(ranks[at]);
        byId("balance-detail").textContent = [
            `Rank ${ranks[at]} on ${visible(host)}${state === "finished" ? "" : ` (${state})`}`,
            `${visible(row.name)}: ${kept(row.times[at])}`,
            `median ${kept(row.median)}`,
        ].join("  ·  ");
    }

    const strips = rows.map((row, at) => {
        const onclick = () => (chosen = row, draw());
        const name = visible(row.name), slowest = ranks[row.times.indexOf(row.most)];
        row.button = element("button", {onclick, title: `${name} (${row.kind})`}, brief(row.name));
        row.canvas = element("canvas", {onclick, onmousemove: event => describe(row, event)});
        const hidden = at >= FIRST_ROWS && at < rows.length - 1;
        return element("div", {className: "strip", hidden}, row.button, row.canvas,
            element("span", {}, `max ${seconds(row.most)}, rank ${slowest}`));
    });
    byId("balance-rows").append(...strips);
    bars.onmousemove = event => describe(chosen, event);
    const more = byId("balance-more");
    more.hidden = !strips.some(strip => strip.hidden);
    more.onclick = () => {
        strips.forEach(strip => strip.hidden = false);
        more.hidden = true;
        draw();
    };

    const step = 2 ** Math.max(Math.ceil(Math.log2(rankCount / 16)), 0);
    for (let at = 0; at < rankCount; at += step) {
        const label = element("span", {}, String(ranks[at]));
        label.style.left = percent((at + 0.5) / rankCount);
        byId("balance-axis").append(label);
    }
    byId("balance-detail").textContent = "Most uneven first. Point at a rank for its time.";
    draw();
    return draw;
}
