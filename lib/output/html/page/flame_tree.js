// The tree that the flame graph draws: a view's nodes, then the time outside them, then the sampled
// functions in each node's self time, and last the root, which is the wall time.
function flameTree() {
    const nodes = view.tables.nodes.slice(), outside = nodes.length;
    const covered = sum(nodes.filter(node => node.parent == null && !node.isAbsent).map(node => node.time));
    const rest = Math.max(view.wall - covered, 0);
    nodes.push({name: "(outside every region)", kind: "outside", time: rest, self: rest,
        isAbsent: rest < 1e-4 * view.wall});

    const functions = view.tables.functions.filter(row => !row.isAbsent);
    for (const [parent, rows] of groupBy(functions, row => row.node ?? outside)) {
        // Several threads' CPU time can exceed the elapsed time that it lies in.
        const scale = Math.min(1 / view.rankCount, nodes[parent].self / sum(rows.map(row => row.cpu_s))) || 0;
        for (const row of rows)
            nodes.push({...row, kind: "function", parent, time: row.cpu_s * scale, isAbsent: nodes[parent].isAbsent});
    }

    const root = nodes.length, timeOf = indexes => sum(indexes.map(index => nodes[index].time));
    const children = childLists(nodes).map(list =>
        list.filter(index => !nodes[index].isAbsent).sort((a, b) =>
            (a === outside) - (b === outside) || nodes[b].time - nodes[a].time));
    nodes.push({name: "all", kind: "root", time: view.wall});
    const parentOf = index => nodes[index].parent ?? root;
    const depths = new Uint32Array(nodes.length);
    for (let index = 0; index < root; index++)
        depths[index] = nodes[index].isAbsent ? 0 : depths[parentOf(index)] + 1;
    return {nodes, root, outside, children, parentOf, depths, timeOf};
}

function describeTime(time, row = {}) {
    return `${atLeast(time, row)}${view.rankCount > 1 ? " per rank" : ""}, ${percent(shareOfWall(time))} of wall time`;
}

function describeNode(node) {
    if (node.kind === "function")
        return joined([visible(node.name), `${seconds(node.cpu_s / view.rankCount)} of CPU time` +
            (view.rankCount > 1 ? " per rank" : ""), counted(node.samples, "sample"),
            node.source ? visible(node.source) : "function"]);
    const isRow = "calls" in node;
    return joined([visible(node.name), describeTime(node.time, node), isRow && `self ${seconds(node.self)}`,
        isRow && counted(node.calls, "call"), isRow && node.kind, node.bytes && bytes(node.bytes),
        node.ranks && `most on rank ${node.ranks.max_rank}: ${atLeast(node.ranks.max_s, node)}`]);
}
