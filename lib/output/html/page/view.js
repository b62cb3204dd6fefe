// The whole run, one rank or one thread, as tables of rows. A row keeps its index in every view, and is
// marked `isAbsent` where the rank or thread lacks it. `time` and `self` are elapsed, for a mean rank.
const ranks = [...new Set(processes.map(process => process.rank))];
const parts = profile.by_rank ?? [];
const rankParts = parts.filter(part => !part.thread);
const VIEW_KEYS = ["rank", "thread"];
const ROW_TABLES = ["sections", "nodes", "flat", "added_times", "memory", "counters", "marks",
    "gpu_sections", "gpu_nodes", "gpu_kernels", "functions"];
const threadKey = part => `${part.pid ?? 0}.${part.thread}`;

const ownProcess = new Map();
for (const process of processes)
    if (!process.forked || !ownProcess.has(process.rank))
        ownProcess.set(process.rank, process);

function describeRank(rank) {
    const {host = "", state = "finished"} = ownProcess.get(rank) ?? {};
    return `Rank ${rank} on ${visible(host)}${state === "finished" ? "" : ` (${state})`}`;
}

for (const text of extras.infinite_counters) {
    const [index, ...values] = text.split(" ").map(word => Number(word.replace("inf", "Infinity")));
    ["sum", "min", "max", "last"].forEach((key, at) => profile.counters[index][key] = values[at]);
}

function withTimes(row, rankCount) {
    if (typeof row.total_s !== "number")
        return row;
    const elapsed = row.total_s - (row.overlap_s ?? 0);
    row.time = elapsed / rankCount;
    if ("self_s" in row)
        row.self = row.self_s * (row.total_s ? elapsed / row.total_s : 1) / rankCount;
    return row;
}

const wholeView = {
    rankCount: ranks.length,
    wall: profile.summed_wall_s / ranks.length,
    tables: Object.fromEntries(ROW_TABLES.map(key =>
        [key, (profile[key] ?? []).map(row => withTimes(row, ranks.length))])),
    threads: profile.threads,
    processes,
};

function rowsOfPart(part, key) {
    const whole = wholeView.tables[key];
    const rows = whole.map(({name, kind, parent, node, source}) => ({name, kind, parent, node, source, isAbsent: true}));
    // Only the whole run says which calls had no end, and they may be this part's.
    const mayBeOpen = ownProcess.get(part.rank)?.state !== "finished";
    for (const [index, calls, total, self = 0, overlap_s] of part[key] ?? []) {
        const figures = key === "memory" ? {peak_bytes: total} : key === "marks" ? {count: calls} :
            key === "functions" ? {samples: calls, cpu_s: total} :
            key === "counters" ? {count: calls, sum: total ?? NaN} :
            {["kernels" in whole[index] ? "kernels" : "calls"]: calls, total_s: total, overlap_s};
        if ("self_s" in whole[index] && !part.thread)
            figures.self_s = self;
        // The part's own count of recursive calls is not kept, so it has no mean.
        const {nested, untimed, unfinished} = whole[index];
        Object.assign(rows[index], figures,
            {isAbsent: false, lacksMean: Boolean(nested || untimed), unfinished: mayBeOpen && unfinished > 0});
        withTimes(rows[index], 1);
    }
    if (part.thread && key === "nodes")
        completeThreadTree(rows);
    return rows;
}

// A worker's regions lie under regions that another thread opened.
function completeThreadTree(rows) {
    const inside = new Float64Array(rows.length);
    for (let index = rows.length - 1; index >= 0; index--) {
        const row = rows[index];
        if (row.isAbsent)
            continue;
        row.time ??= inside[index];
        row.self = Math.max(row.time - inside[index], 0);
        if (row.parent != null) {
            rows[row.parent].isAbsent = false;
            inside[row.parent] += row.time;
        }
    }
}

function viewOfPart(part) {
    const isOwn = thread => thread.rank === part.rank &&
        (!part.thread || (thread.id === part.thread && thread.pid === (part.pid ?? 0)));
    return {
        part,
        rankCount: 1,
        wall: part.wall_s,
        tables: Object.fromEntries(ROW_TABLES.map(key => [key, rowsOfPart(part, key)])),
        threads: profile.threads.filter(isOwn),
        processes: processes.filter(process => process.rank === part.rank),
    };
}

let view = wholeView;
const shareOfWall = time => view.wall ? time / view.wall : 0;

function showPicker() {
    const rankInput = byId("rank"), threadList = byId("thread");
    byId("rank-label").hidden = rankParts.length < 2;
    Object.assign(rankInput, {min: ranks[0], max: ranks.at(-1)});
    rankInput.onchange = () => address.set({rank: rankInput.value, thread: ""});
    threadList.onchange = () => address.set({thread: threadList.value});
    byId("whole").onclick = () => address.set({rank: "", thread: ""});
    byId("link").onclick = () => {
        Object.assign(byId("link-text"), {hidden: false, value: location.href}).select();
        navigator.clipboard?.writeText(location.href).catch(() => {});
    };
    for (const type of ["popstate", "focusout"])
        addEventListener(type, event => byId("link-text").hidden ||= event.target !== byId("link"));

    address.follow(VIEW_KEYS, () => {
        const asked = address.get("rank"), rank = asked === "" && ranks.length === 1 ? ranks[0] : parseInt(asked);
        const threads = parts.filter(part => part.rank === rank && part.thread);
        const part = threads.find(each => threadKey(each) === address.get("thread")) ??
            rankParts.find(each => each.rank === rank && ranks.length > 1);
        view = part ? viewOfPart(part) : wholeView;
        rankInput.value = asked;
        byId("thread-label").hidden = !threads.length;
        threadList.replaceChildren(new Option("all", ""));
        for (const each of threads)
            threadList.append(new Option(`${each.thread} ${visible(each.name)}, pid ${each.pid}`, threadKey(each)));
        threadList.value = part?.thread ? threadKey(part) : "";
        byId("whole").hidden = !part && asked === "";
        byId("viewed").textContent = !part ? asked === "" ? "" : `This page has nothing of rank ${asked}.` :
            `${describeRank(rank)}${part.thread ? `, thread ${part.thread}` : ""}: ` +
            `${seconds(part.wall_s)} of wall time.` + (part.cut ?
                ` Only the largest rows are here; lapse report --html --rank ${rank} has them all.` : "");
    });
}
