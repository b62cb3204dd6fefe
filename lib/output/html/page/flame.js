// The call tree, root at the top. Only boxes wide enough to see are visited, and nothing recurses.
function showFlameGraph() {
    const LEVEL = 22, MOST_LEVELS = 24, LEAST_WIDTH = 2, MOST_OPENED = 20, MORE_SHARE = 0.12;
    const HUES = {region: 20, lap: 20, copy: 130, fill: 130, fence: 270, mpi: 225, function: 60};
    const KERNEL_HUE = 185;
    const canvas = byId("flame-canvas"), search = byId("flame-search");
    let nodes, root, outside, children, parentOf, depths, timeOf, levels;
    // Unless it is null, a box of the zoomed node's narrow children is open, and this many come before.
    let zoomed, skipped = null, cursor = null, pointedRest = null, boxes = [];
    let matches = [], isMatch = [], holdsMatch = [];

    function hueOf({name, kind}) {
        let hash = 0;
        for (const character of name.slice(-32))
            hash = (hash * 31 + character.codePointAt(0)) % 9973;
        return (HUES[kind] ?? KERNEL_HUE) + hash % 36 - 12;
    }

    // A box with a `rest` stands for those siblings, which begin at `from` among its parent's children.
    function layOutChildren(box, list, first, scale) {
        let x = box.x;
        const add = (index, width, more) => {
            boxes.push({index, x, width, level: box.level + 1, ...more});
            x += width;
        };
        const narrowAt = list.findIndex(index => !(nodes[index].time * scale >= LEAST_WIDTH));
        const wide = narrowAt < 0 ? list : list.slice(0, narrowAt);
        const rest = list.slice(wide.length).filter(index => index !== outside);
        wide.forEach(index => add(index, nodes[index].time * scale));
        if (rest.length)
            add(rest[0], timeOf(rest) * scale || 0, rest.length > 1 && {rest, from: first + wide.length});
        if (narrowAt >= 0 && list.at(-1) === outside)
            add(outside, nodes[outside].time * scale || 0);
    }

    const openedMembers = () => children[zoomed].slice(skipped).filter(index => index !== outside);

    // An opened box shows a screenful of its members, and the way on to the others.
    function layOutOpened(box) {
        const members = openedMembers();
        const shown = members.slice(0, MOST_OPENED), rest = members.slice(MOST_OPENED);
        const width = box.width * (rest.length ? 1 - MORE_SHARE : 1);
        layOutChildren(box, shown, skipped, width / timeOf(shown));
        if (rest.length)
            boxes.push({index: rest[0], x: width, width: box.width - width, level: 1, rest, from: skipped + shown.length});
    }

    function layOut(width) {
        boxes = [{index: zoomed, x: 0, width, level: 0}];
        for (const box of boxes) {
            const list = children[box.index];
            if (!box.level && skipped !== null)
                layOutOpened(box);
            else if (!box.rest && box.level < levels - 1)
                layOutChildren(box, list, 0, box.width / Math.max(nodes[box.index].time, timeOf(list)));
        }
    }

    function fitted(context, text, width) {
        const characters = [...text];
        for (let kept = characters.length, over; kept && (over = context.measureText(text).width / width) > 1;) {
            kept = Math.min(kept - 1, Math.ceil(kept / over));
            text = characters.slice(0, kept).join("") + "…";
        }
        return text;
    }

    function labelOf(box, context) {
        if (box.rest)
            return `${count(box.rest.length)} more`;
        const {name} = nodes[box.index], whole = visible(name.slice(0, 400));
        return context.measureText(whole).width > box.width - 9 ? brief(name) : whole;
    }

    function draw() {
        const {context, width} = freshContext(canvas, levels * LEVEL);
        const [ink, plain, found, colour, light] =
            ["ink", "even", "found", "box-colour", "box-light"].map(themed);
        layOut(width);
        for (const box of boxes) {
            const node = nodes[box.index], y = box.level * LEVEL, inner = Math.max(box.width - 1, 1);
            const isLit = box.rest?.some(index => holdsMatch[index]) ??
                (box.level === levels - 1 ? holdsMatch : isMatch)[box.index];
            const isPlain = box.rest || box.index === root || box.index === outside || search.value;
            context.fillStyle = isLit ? found : isPlain ? plain : `hsl(${hueOf(node)} ${colour} ${light})`;
            context.fillRect(box.x, y, inner, LEVEL - 1);
            if (box.width > 30) {
                context.fillStyle = ink;
                context.fillText(fitted(context, labelOf(box, context), inner - 8), box.x + 5, y + LEVEL / 2);
            }
            if (box.index === cursor || box.rest?.includes(cursor)) {
                context.strokeStyle = ink;
                context.strokeRect(box.x + 0.5, y + 0.5, inner - 1, LEVEL - 2);
            }
        }
    }

    const describeRest = rest => joined([`${count(rest.length)} more`, describeTime(timeOf(rest)),
        counted(sum(rest.map(index => nodes[index].calls ?? 0)), "call"), "click to open them"]);

    // With nothing pointed at, the zoomed node's whole name stays there to be copied.
    function point(index, rest = null) {
        [cursor, pointedRest] = [index, rest];
        const described = index ?? (zoomed === root ? null : zoomed);
        byId("flame-detail").textContent = rest ? describeRest(rest) :
            described !== null ? describeNode(nodes[described]) :
            "Click to zoom; click the top box to zoom out. Keys: arrows, Enter, Escape.";
        draw();
    }

    function zoom(index, from = "") {
        address.set({zoom: index === root ? "" : index, from});
        point(index);
    }
    const zoomOut = () => zoom(skipped !== null ? zoomed : parentOf(zoomed));

    function showZoom() {
        const asked = parseInt(address.get("zoom"));
        zoomed = nodes[asked] && !nodes[asked].isAbsent ? asked : root;
        const from = parseInt(address.get("from"));
        skipped = from in children[zoomed] ? from : null;
        const path = [];
        for (let at = zoomed; at !== root; at = parentOf(at))
            path.unshift(at);
        const link = at => element("button", {onclick: () => zoom(at)}, brief(nodes[at].name));
        byId("flame-path").replaceChildren(...!path.length && skipped === null ? [] :
            [link(root), path.length > 6 ? "› … " : "", ...path.slice(-6).flatMap(at => ["›", link(at)]),
                skipped === null ? "" : `› ${count(openedMembers().length)} more`]);
        point(null);
    }

    function showSearch() {
        const query = search.value = address.get("search");
        isMatch = nodes.map((node, index) =>
            query !== "" && index !== root && index !== outside && !node.isAbsent && contains(node.name, query));
        matches = [...nodes.keys()].filter(index => isMatch[index]);
        matches.sort((a, b) => nodes[b].time - nodes[a].time);
        holdsMatch = [...isMatch];
        for (let index = root - 1; index >= 0; index--)
            holdsMatch[parentOf(index)] ||= holdsMatch[index];
        // The time of a match inside another counts once.
        const isInside = new Uint8Array(nodes.length);
        for (let index = 0; index < root; index++)
            isInside[index] = isInside[parentOf(index)] || isMatch[parentOf(index)];
        const share = percent(shareOfWall(timeOf(matches.filter(index => !isInside[index]))));
        byId("flame-found").textContent = query && `${count(matches.length)} found, ${share} of wall time`;
        draw();
    }

    const boxAt = ({offsetX, offsetY}) => boxes.find(box =>
        box.level === Math.floor(offsetY / LEVEL) && offsetX >= box.x && offsetX < box.x + Math.max(box.width, 1));
    canvas.onmousemove = event => {
        const box = boxAt(event);
        if ((box?.index ?? null) !== cursor || Boolean(box?.rest) !== Boolean(pointedRest))
            point(box?.index ?? null, box?.rest);
    };
    canvas.onmouseleave = () => point(null);
    canvas.onclick = event => {
        const box = boxAt(event);
        if (box?.rest)
            zoom(parentOf(box.index), box.from);
        else if (box)
            box.level ? zoom(box.index) : zoomOut();
    };

    canvas.onkeydown = event => {
        const at = cursor ?? zoomed, siblings = at === root ? [] : children[parentOf(at)];
        const moves = {
            ArrowUp: parentOf(at),
            ArrowDown: children[at][at === zoomed ? skipped ?? 0 : 0],
            ArrowLeft: siblings[siblings.indexOf(at) - 1],
            ArrowRight: siblings[siblings.indexOf(at) + 1],
        };
        if (event.key in moves && !event.altKey) {
            const to = moves[event.key] ?? at;
            if (!boxes.some(box => box.index === to || box.rest?.includes(to)))
                zoom(depths[to] > depths[at] ? at : to);
            point(to);
        } else if (event.key === "Enter") {
            zoom(at);
        } else {
            return;
        }
        event.preventDefault();
    };

    search.oninput = () => address.set({search: search.value}, {isTyped: true});
    search.onkeydown = event => {
        if (event.key === "Enter" && matches.length)
            zoom(matches[(matches.indexOf(zoomed) + 1) % matches.length]);
    };
    addEventListener("keydown", event => {
        const isTyping = event.target.matches("input, select");
        if (event.key === "/" && !isTyping)
            search.focus();
        else if (event.key === "Escape" && (!isTyping || event.target === search))
            zoomed === root && skipped === null ? address.set({search: ""}, {isTyped: true}) : zoomOut();
        else
            return;
        event.preventDefault();
    });

    address.follow(VIEW_KEYS, () => {
        ({nodes, root, outside, children, parentOf, depths, timeOf} = flameTree());
        levels = Math.min(greatest(depths) + 1, MOST_LEVELS);
        showZoom();
        showSearch();
    });
    address.follow(["zoom", "from"], showZoom);
    address.follow(["search"], showSearch);
    return draw;
}
