// Time in MPI by rank, and the bytes that ranks sent each other.
function showMpi() {
    const draws = [showMpiTime()];
    byId("traffic").hidden = !profile.traffic?.length;
    if (profile.traffic?.length)
        draws.push(showTraffic());
    return drawnTogether(draws);
}

// A bar for each rank. Where ranks must share one, it shows the one farthest from the median.
function showMpiTime() {
    const HEIGHT = 220, AXIS = 18, LEAST_CELL = 3, LABEL_WIDTH = 50;
    const canvas = byId("mpi-time"), all = profile.mpi_ranks, longest = greatest(all.map(each => each.run_s));
    const median = Float64Array.from(all, each => each.mpi_s).sort()[all.length >> 1];
    const cellCount = () => Math.max(Math.min(all.length, Math.floor(canvas.clientWidth / LEAST_CELL)), 1);
    const inCell = cell => all[farthestInCell(at => all[at].mpi_s - median, all.length, cell, cellCount())];
    const pointedAt = ({offsetX}) => inCell(cellAt(offsetX / canvas.clientWidth, cellCount()));
    const detail = byId("mpi-detail");
    detail.textContent = `The full height is ${seconds(longest)}. Click a rank for its tree.`;
    canvas.onmousemove = event => {
        const {rank, mpi_s, run_s} = pointedAt(event);
        detail.textContent = joined([describeRank(rank), `in MPI ${seconds(mpi_s)}, ${percent(mpi_s / run_s || 0)}`,
            `outside ${seconds(run_s - mpi_s)}`]);
    };
    canvas.onclick = event => address.set({rank: pointedAt(event).rank, thread: ""});
    return () => {
        const {context, width} = freshContext(canvas, HEIGHT + AXIS), cells = cellCount();
        const [outside, inside] = ["less", "more"].map(themed), gap = Math.floor(width / cells / 8);
        context.textAlign = "center";
        for (let cell = 0; cell < cells; cell++) {
            const {rank, mpi_s, run_s} = inCell(cell);
            const [left, right] = [cell, cell + 1].map(edge => Math.round(edge * width / cells));
            for (const [colour, time] of [[inside, run_s], [outside, run_s - mpi_s]]) {
                context.fillStyle = colour;
                context.fillRect(left, HEIGHT, right - left - gap, -HEIGHT * time / longest);
            }
            context.fillStyle = themed("dim");
            if (cell % Math.ceil(LABEL_WIDTH * cells / width) === 0)
                context.fillText(rank, Math.max((left + right - gap) / 2, 6), HEIGHT + AXIS / 2 + 1);
        }
    };
}

// Senders from top to bottom, and receivers from left to right. In a large job a cell sums a block.
function showTraffic() {
    const SIDE = 240, MOST_CELLS = 100;
    const canvas = byId("traffic-canvas"), detail = byId("traffic-detail");
    const rankCount = 1 + greatest(profile.traffic.map(({from, to}) => Math.max(from, to, ranks.at(-1))));
    const block = Math.ceil(rankCount / MOST_CELLS), cells = Math.ceil(rankCount / block);
    const sums = new Float64Array(cells * cells);
    for (const {from, to, bytes} of profile.traffic)
        sums[Math.floor(from / block) * cells + Math.floor(to / block)] += bytes;
    const most = greatest(sums);
    const named = cell => block === 1 ? `rank ${cell}` :
        `ranks ${cell * block}-${Math.min((cell + 1) * block, rankCount) - 1}`;
    detail.textContent = `Senders down, receivers across. Full colour is ${bytes(most)}. Collectives are left out.`;
    canvas.onmousemove = ({offsetX, offsetY}) => {
        const [from, to] = [offsetY / SIDE, offsetX / canvas.clientWidth].map(share => cellAt(share, cells));
        detail.textContent = `From ${named(from)} to ${named(to)}: ${bytes(sums[from * cells + to])}`;
    };
    return () => {
        const {context, width} = freshContext(canvas, SIDE), gap = cells <= 32 ? 1 : 0;
        context.fillStyle = themed("even");
        context.fillRect(0, 0, width, SIDE);
        context.fillStyle = themed("more");
        sums.forEach((amount, at) => {
            // The least traffic still shows.
            context.globalAlpha = amount && 0.12 + 0.78 * amount / most;
            context.fillRect(at % cells * width / cells, Math.floor(at / cells) * SIDE / cells,
                width / cells - gap, SIDE / cells - gap);
        });
    };
}

function mpiTables() {
    const isViewed = rank => !view.part || rank === view.part.rank;
    const figures = (profile.mpi_ranks ?? []).filter(row => isViewed(row.rank));
    const traffic = (profile.traffic ?? []).filter(row => isViewed(row.from) || isViewed(row.to));
    return [
        ["MPI by rank", figures, textColumn("Host", row => ownProcess.get(row.rank)?.host, "name"),
            column("In MPI", "mpi_s", seconds), column("Share", row => row.mpi_s / row.run_s || 0, percent, "share"),
            column("Outside", row => row.run_s - row.mpi_s, seconds), column("Rank", "rank", String)],
        ["Between ranks", traffic.map(row => ({...row, members: [row.from, row.to]})),
            textColumn("From → to", row => `${row.from} → ${row.to}`, "name"), column("Bytes", "bytes", bytes)],
    ];
}
