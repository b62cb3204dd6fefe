// Tables that the terminal shows and the profile does not hold as such.

// Threads with the same stack are one row. The rarest is usually the one that the others wait for.
function openStacks() {
    const span = (values, format) => {
        const least = values.reduce((a, b) => Math.min(a, b)), most = values.reduce((a, b) => Math.max(a, b));
        return format(least) === format(most) ? format(most) : `${format(least)} to ${format(most)}`;
    };
    const groups = groupBy(view.threads.filter(thread => thread.open.length),
        thread => JSON.stringify(thread.open.map(({name, kind}) => [name, kind])));
    return [...groups.values()].map(threads => {
        let depth = 0;
        const lines = threads[0].open.map(({name, kind, iteration}, at) => {
            const each = key => threads.map(thread => thread.open[at][key]);
            const indent = kind === "section" ? "" : "  ".repeat(Math.min(depth++, 12));
            const tag = iteration !== undefined ? " " + span(each("iteration"), String) :
                kind === "region" ? "" : ` [${kind}]`;
            return `${indent}${visible(name)}${tag}  ·  ${span(each("age_s"), seconds)}`;
        });
        const members = threads.map(thread => thread.rank);
        return {stack: lines.join("\n"), threadCount: threads.length, members,
            thread: threads.length === 1 ? threads[0].name : undefined};
    });
}

// A lap goes by the name of its step.
function lapRows() {
    const {nodes} = view.tables;
    return nodes.filter(node => node.kind === "lap" && !node.isAbsent).map(({parent, ...node}) =>
        ({...node, name: nodes[parent]?.name ?? node.name}));
}

// Added times lie under the part of their name before the first dot.
function addedTimeRows() {
    const rows = [], present = view.tables.added_times.filter(row => !row.isAbsent);
    for (const [name, members] of groupBy(present, row => row.name.split(".")[0])) {
        const total = key => sum(members.map(row => row[key]));
        const parent = members.length > 1 ? rows.length : null;
        if (parent !== null)
            rows.push({name, calls: total("calls"), total_s: total("total_s"), time: total("time")});
        members.forEach(row => rows.push({...row, parent}));
    }
    return rows;
}

const functionRows = () => view.tables.functions.map(row => ({...row, region: profile.nodes[row.node]?.name}));
