// One table at a time. Rows with parents stay under them, however they are sorted or filtered.
function showTables() {
    const FIRST_ROWS = 200, MOST_INDENT = 24, LEAST_NAME_WIDTH = 300, LONG_NAME = 80;
    const filter = byId("filter"), collator = new Intl.Collator(undefined, {numeric: true});
    let tables, table, sortedBy, isRising, limit;

    // A number also finds the rows of that rank; after the word "rank", it finds only those.
    function isWanted(row) {
        const [, word, number] = filter.value.match(/^\s*(rank)?\s*(\d+)\s*$/i) ?? [];
        const members = row.members ?? ("rank" in row ? [row.rank] : null);
        if (members && number && (members.includes(Number(number)) || word))
            return members.includes(Number(number));
        return table.columns.some(each => each.isText && contains(each.value(row) ?? "", filter.value));
    }

    function orderedRows() {
        const {rows} = table, isKept = rows.map(row => !row.isAbsent && isWanted(row));
        for (let index = rows.length - 1; index >= 0; index--)
            if (isKept[index] && rows[index].parent != null)
                isKept[rows[index].parent] = true;
        const keys = rows.map(row => sortedBy.value(row) ?? (sortedBy.isText ? "" : -Number.MAX_VALUE));
        const compare = sortedBy.isText ? collator.compare : (a, b) => a - b || 0;
        const isAskedRank = at => String(rows[at].rank) === filter.value.trim();
        const order = (a, b) => isAskedRank(b) - isAskedRank(a) || (isRising ? 1 : -1) * compare(keys[a], keys[b]);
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

    const startsRising = column => Boolean(column.isText || column.startsRising);

    function heading(column) {
        const onclick = () => {
            const rises = column === sortedBy ? !isRising : startsRising(column);
            address.set({sort: column.title, order: rises ? "up" : "down"}, {isTyped: true});
            byId("table").querySelector("[aria-sort] button").focus();
        };
        const made = element("th", {className: column.className}, element("button", {onclick}, column.title));
        if (column === sortedBy)
            made.setAttribute("aria-sort", isRising ? "ascending" : "descending");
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

    // Stacked, each name has a line of its own above its figures.
    function fill(shown, isStacked) {
        const body = element("tbody");
        for (const placed of shown) {
            const cells = table.columns.map(column => cell(column, placed));
            if (isStacked) {
                body.append(element("tr", {}, Object.assign(cells[0], {colSpan: cells.length})));
                cells[0] = element("td");
            }
            body.append(element("tr", {}, ...cells));
        }
        byId("table").classList.toggle("stacked", isStacked);
        byId("table").replaceChildren(element("thead", {}, element("tr", {}, ...table.columns.map(heading))), body);
    }

    function draw() {
        const ordered = orderedRows(), shown = ordered.slice(0, limit);
        fill(shown, false);
        const {scrollWidth, clientWidth} = byId("table").parentElement;
        const hasLongName = shown.some(({row}) => row.name?.length > LONG_NAME);
        if (scrollWidth > clientWidth ||
            (hasLongName && byId("table").querySelector("th").offsetWidth < LEAST_NAME_WIDTH))
            fill(shown, true);
        const all = table.rows.filter(row => !row.isAbsent).length;
        byId("row-count").textContent = `${count(shown.length)} of ${counted(all, "row")}`;
        byId("more").hidden = shown.length === ordered.length;
    }

    filter.oninput = () => address.set({filter: filter.value}, {isTyped: true});
    byId("more").onclick = () => (limit *= 3, draw());
    address.follow(VIEW_KEYS, () => {
        tables = describeTables();
        for (const each of tables) {
            const onclick = () => address.set({table: each.title, sort: "", order: ""});
            each.tab = element("button", {onclick}, each.title);
        }
        byId("tabs").replaceChildren(...tables.map(each => each.tab));
    });
    address.follow([...VIEW_KEYS, "table", "sort", "order", "filter"], () => {
        table = tables.find(each => each.title === address.get("table")) ?? tables[0];
        for (const each of tables)
            each.tab.setAttribute("aria-pressed", each === table);
        sortedBy = table.columns.find(column => column.title === address.get("sort")) ??
            table.columns.find(column => !column.isText) ?? table.columns[0];
        isRising = address.get("order") ? address.get("order") === "up" : startsRising(sortedBy);
        filter.value = address.get("filter");
        limit = FIRST_ROWS;
        draw();
    });
    let drawnWidth = byId("tables").clientWidth;
    return () => drawnWidth !== (drawnWidth = byId("tables").clientWidth) && draw();
}
