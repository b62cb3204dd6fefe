// The most uneven rows, with each rank's time. An added time that is longer than the run was simulated,
// or is from elsewhere: it comes last, and has a scale of its own.
function unevenRows() {
    const MOST_ROWS = 24;
    const rows = ["sections", "flat", "added_times"].flatMap(key => {
        const timesByRow = new Map();
        rankParts.forEach((part, at) => {
            for (const [index, , total, , overlap = 0] of part[key] ?? []) {
                if (!timesByRow.has(index))
                    timesByRow.set(index, new Float64Array(rankParts.length));
                timesByRow.get(index)[at] = total - overlap;
            }
        });
        return [...timesByRow].map(([index, times]) => stripOf(profile[key][index], times));
    });
    rows.sort((a, b) => a.isForeign - b.isForeign || b.gap - a.gap);
    return [...rows.slice(0, MOST_ROWS),
        stripOf({name: "(wall time)", kind: "process"}, rankParts.map(part => part.wall_s))];
}

function stripOf({name, kind}, times) {
    const sorted = Float64Array.from(times).sort(), [least, most] = [sorted[0], sorted.at(-1)];
    const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
    const gap = Math.max(most - median, median - least);
    return {name, kind, times, median, most, gap, isForeign: Math.max(most, -least) > 1.01 * profile.wall_s};
}

// A strip for each row, with ranks from left to right, and the chosen row's times as bars.
function showBalance() {
    const STRIP = 19, BARS = 64, LEAST_CELL = 4, FIRST_ROWS = 7;
    const rows = unevenRows(), rankCount = rankParts.length, bars = byId("balance-bars");
    const rankAt = at => rankParts[at].rank;

    // Measured against the whole run, so that a balanced run stays pale.
    const fullColour = Math.max(0.1 * profile.wall_s, 1e-9, ...rows.map(row => row.isForeign ? 0 : row.gap));
    const strengthOf = (row, time) => Math.abs(time - row.median) /
        (row.isForeign ? Math.max(row.gap, 0.1 * Math.abs(row.median)) : fullColour);
    byId("balance-scale").textContent = "±" + seconds(fullColour);

    // Where ranks must share a cell, it shows the one farthest from the median.
    const cellCount = width => Math.max(Math.min(rankCount, Math.floor(width / LEAST_CELL)), 1);
    const rankInCell = (row, cell, cells) => farthestInCell(at => row.times[at] - row.median, rankCount, cell, cells);

    function paint(canvas, row, height, heightOf) {
        const {context, width} = freshContext(canvas, height);
        const [even, more, less] = [canvas === bars ? "line" : "even", "more", "less"].map(themed);
        const cells = cellCount(width), gap = width / cells > 8 ? 1 : 0;
        for (let cell = 0; cell < cells; cell++) {
            const time = row.times[rankInCell(row, cell, cells)], tall = heightOf(time);
            const left = Math.round(cell * width / cells), right = Math.round((cell + 1) * width / cells);
            for (const [colour, strength] of [[even, 1],
                [time > row.median ? more : less, strengthOf(row, time)]]) {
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
    function pointedAt(row, {offsetX, target}) {
        const cells = cellCount(target.clientWidth);
        return rankInCell(row, cellAt(offsetX / target.clientWidth, cells), cells);
    }

    function describe(row, event) {
        const at = pointedAt(row, event);
        byId("balance-detail").textContent = joined([describeRank(rankAt(at)),
            `${visible(row.name)}: ${seconds(row.times[at])}`, `median ${seconds(row.median)}`]);
    }

    function pick(row, event) {
        chosen = row;
        address.set({rank: rankAt(pointedAt(row, event)), thread: ""});
        draw();
    }

    const strips = rows.map((row, at) => {
        const onclick = () => (chosen = row, draw());
        const name = visible(row.name), slowest = rankAt(row.times.indexOf(row.most));
        row.button = element("button", {onclick, title: row.kind ? `${name} (${row.kind})` : name}, brief(row.name));
        row.canvas = element("canvas", {onclick: event => pick(row, event), onmousemove: event => describe(row, event)});
        const hidden = at >= FIRST_ROWS && at < rows.length - 1;
        return element("div", {className: "strip", hidden}, row.button, row.canvas,
            element("span", {}, `max ${seconds(row.most)}, rank ${slowest}`));
    });
    byId("balance-rows").append(...strips);
    bars.onmousemove = event => describe(chosen, event);
    bars.onclick = event => pick(chosen, event);
    const more = byId("balance-more");
    more.hidden = !strips.some(strip => strip.hidden);
    more.onclick = () => {
        strips.forEach(strip => strip.hidden = false);
        more.hidden = true;
        draw();
    };

    const step = 2 ** Math.max(Math.ceil(Math.log2(rankCount / 16)), 0);
    for (let at = 0; at < rankCount; at += step) {
        const label = element("span", {}, String(rankAt(at)));
        label.style.left = percent((at + 0.5) / rankCount);
        byId("balance-axis").append(label);
    }
    byId("balance-detail").textContent = "Most uneven first. Point at a rank for its time; click it for its tree.";
    draw();
    return draw;
}
