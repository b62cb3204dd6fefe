// One table at a time. Rows with parents stay under them, however they are sorted or filtered.
function showTables(tables) {
    const FIRST_ROWS = 200, MOST_INDENT = 24;
    const filter = byId("filter"), collator = new Intl.Collator(undefined, {numeric: true});
    const isText = column => column.format === visible;
    let table, limit;

    function orderedRows() {
        const {rows, sortedBy, isRising} = table, texts = table.columns.filter(isText);
        const isKept = rows.map(row => texts.some(each => contains(each.value(row) ?? "", filter.value)));
        for (let index = rows.length - 1; index >= 0; index--)
            if (isKept[index] && rows[index].parent != null)
                isKept[rows[index].parent] = true;
        const keys = rows.map(row => sortedBy.value(row) ?? (isText(sortedBy) ? "" : -Number.MAX_VALUE));
        const compare = isText(sortedBy) ? collator.compare : (a, b) => a - b;
        const order = (a, b) => (isRising ? 1 : -1) * compare(keys[a], keys[b]);
        const children = childLists(rows), pending = [[rows.length, -1]], ordered = [];
        while (pending.length) {
            const [index, depth] = pending.pop();
            if (depth >= 0)
                ordered.push({row: rows[index], depth});
            for (const child of children[index].filter(at => isKept[at]).sort(order).reverse())
                pending.push([child, depth + 1]);
        }
        return ordered;
    }

    function heading(column) {
        const onclick = () => {
            table.isRising = column === table.sortedBy ? !table.isRising : isText(column);
            table.sortedBy = column;
            draw();
            byId("table").querySelector("[aria-sort] button").focus();
        };
        const made = element("th", {className: column.className}, element("button", {onclick}, column.title));
        if (column === table.sortedBy)
            made.setAttribute("aria-sort", table.isRising ? "ascending" : "descending");
        return made;
    }

    function cell(column, {row, depth}) {
        const value = column.value(row), {className} = column;
        const made = element("td", {className}, value == null ? "" : column.format(value, row));
        if (className === "share")
            made.style.setProperty("--share", percent(value));
        if (className === "name")
            made.style.paddingLeft = 10 + 14 * Math.min(depth, MOST_INDENT) + "px";
        return made;
    }

    function draw() {
        const ordered = orderedRows(), shown = ordered.slice(0, limit);
        const body = element("tbody");
        for (const placed of shown)
            body.append(element("tr", {}, ...table.columns.map(column => cell(column, placed))));
        byId("table").replaceChildren(
            element("thead", {}, element("tr", {}, ...table.columns.map(heading))), body);
        byId("row-count").textContent = `${count(shown.length)} of ${counted(table.rows.length, "row")}`;
        byId("more").hidden = shown.length === ordered.length;
    }

    function choose(chosen) {
        table = chosen;
        limit = FIRST_ROWS;
        for (const each of tables)
            each.tab.setAttribute("aria-pressed", each === table);
        draw();
    }

    for (const each of tables) {
        each.sortedBy = each.columns.find(column => !isText(column)) ?? each.columns[0];
        each.isRising = isText(each.sortedBy);
        each.tab = element("button", {onclick: () => choose(each)}, each.title);
        byId("tabs").append(each.tab);
    }
    filter.oninput = () => choose(table);
    byId("more").onclick = () => (limit *= 3, draw());
    choose(tables[0]);
}
