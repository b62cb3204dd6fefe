// The call tree, root at the top. Only boxes wide enough to see are visited, and nothing recurses.
function showFlameGraph() {
    const LEVEL = 22, MOST_LEVELS = 24, LEAST_WIDTH = 2;
    const HUES = {region: 20, lap: 20, copy: 130, fence: 270}, KERNEL_HUE = 185;
    const canvas = byId("flame-canvas"), search = byId("flame-search");
    const children = childLists(profile.nodes), root = profile.nodes.length;
    const totalOf = indexes => sum(indexes.map(index => profile.nodes[index].total_s));
    const nodes = [...profile.nodes, {name: "all", total_s: totalOf(children[root])}];
    const parentOf = index => nodes[index].parent ?? root;
    const depths = new Uint32Array(nodes.length);
    let levels = 1;
    for (let index = 0; index < root; index++)
        levels = Math.max(levels, (depths[index] = depths[parentOf(index)] + 1) + 1);
    levels = Math.min(levels, MOST_LEVELS);
    for (const list of children)
        list.sort((a, b) => nodes[b].total_s - nodes[a].total_s);

    let zoomed = root, cursor = null, boxes = [];
    let matches = [], isMatch = [], holdsMatch = [];

    function hueOf({name, kind}) {
        let hash = 0;
        for (const character of name.slice(-32))
            hash = (hash * 31 + character.codePointAt(0)) % 9973;
        return (HUES[kind] ?? KERNEL_HUE) + hash % 36 - 12;
    }

    // A box of `rest` stands for its node and all narrower siblings.
    function layOut(width) {
        boxes = [{index: zoomed, x: 0, width, level: 0}];
        for (const box of boxes) {
            if (box.rest || box.level === levels - 1)
                continue;
            const list = children[box.index], inside = totalOf(list);
            const scale = box.width / Math.max(nodes[box.index].total_s, inside, Number.MIN_VALUE);
            let x = box.x;
            for (const [at, index] of list.entries()) {
                const isWide = nodes[index].total_s * scale >= LEAST_WIDTH;
                const rest = isWide ? null : list.slice(at);
                const own = (rest ? totalOf(rest) : nodes[index].total_s) * scale || 0;
                boxes.push({index, x, width: own, level: box.level + 1, rest});
                x += own;
                if (rest)
                    break;
            }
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

    function draw() {
        const {context, width} = freshContext(canvas, levels * LEVEL);
        const [ink, plain, found, colour, light] =
            ["ink", "even", "found", "box-colour", "box-light"].map(themed);
        layOut(width);
        for (const box of boxes) {
            const node = nodes[box.index], y = box.level * LEVEL, inner = Math.max(box.width - 1, 1);
            const isLit = box.rest?.some(index => holdsMatch[index]) ??
                (box.level === levels - 1 ? holdsMatch : isMatch)[box.index];
            const isPlain = box.rest || box.index === root || search.value;
            context.fillStyle = isLit ? found : isPlain ? plain : `hsl(${hueOf(node)} ${colour} ${light})`;
            context.fillRect(box.x, y, inner, LEVEL - 1);
            if (box.width > 30) {
                let label = box.rest ? `${count(box.rest.length)} more` : visible(node.name.slice(0, 400));
                if (!box.rest && context.measureText(label).width > inner - 8)
                    label = brief(node.name);
                context.fillStyle = ink;
                context.fillText(fitted(context, label, inner - 8), box.x + 5, y + LEVEL / 2);
            }
            if (box.index === cursor || box.rest?.includes(cursor)) {
                context.strokeStyle = ink;
                context.strokeRect(box.x + 0.5, y + 0.5, inner - 1, LEVEL - 2);
            }
        }
    }

    function describe(index) {
        const node = nodes[index], parts = [visible(node.name)];
        parts.push(`${node.unfinished ? "≥ " : ""}${seconds(node.total_s / rankCount)}` +
            `${isMerged ? " per rank" : ""}, ${percent(shareOfWall(node.total_s))} of wall time`);
        if (index !== root)
            parts.push(`self ${seconds(node.self_s / rankCount)}`, counted(node.calls, "call"), node.kind);
        if (node.ranks)
            parts.push(`most on rank ${node.ranks.max_rank}: ${seconds(node.ranks.max_s)}`);
        return parts.join("  ·  ");
    }

    function point(index) {
        cursor = index;
        byId("flame-detail").textContent = index !== null ? describe(index) :
            "Click to zoom; click the top box to zoom out. Keys: arrows, Enter, Escape.";
        draw();
    }

    function zoom(index, pointed = index) {
        zoomed = index;
        const path = [];
        for (let at = index; at !== root; at = parentOf(at))
            path.unshift(at);
        const link = at => element("button", {onclick: () => zoom(at)}, brief(nodes[at].name));
        byId("flame-path").replaceChildren(...!path.length ? [] :
            [link(root), path.length > 6 ? "› … " : "", ...path.slice(-6).flatMap(at => ["›", link(at)])]);
        point(pointed);
    }

    const boxAt = ({offsetX, offsetY}) => boxes.find(box =>
        box.level === Math.floor(offsetY / LEVEL) && offsetX >= box.x && offsetX < box.x + box.width);
    canvas.onmousemove = event => {
        const index = boxAt(event)?.index ?? null;
        if (index !== cursor)
            point(index);
    };
    canvas.onmouseleave = () => document.activeElement === canvas || point(null);
    canvas.onclick = event => {
        const box = boxAt(event);
        if (box)
            zoom(box.index === zoomed ? parentOf(zoomed) : box.index);
    };

    canvas.onkeydown = event => {
        const at = cursor ?? zoomed, siblings = at === root ? [] : children[parentOf(at)];
        const moves = {
            ArrowUp: parentOf(at),
            ArrowDown: children[at][0],
            ArrowLeft: siblings[siblings.indexOf(at) - 1],
            ArrowRight: siblings[siblings.indexOf(at) + 1],
        };
        if (event.key in moves) {
            const to = moves[event.key] ?? at;
            const isDrawn = boxes.some(box => box.index === to || box.rest?.includes(to));
            zoom(isDrawn ? zoomed : depths[to] > depths[at] ? at : to, to);
        } else if (event.key === "Enter") {
            zoom(at);
        } else if (event.key === "Escape") {
            zoom(parentOf(zoomed));
        } else {
            return;
        }
        event.preventDefault();
    };

    search.oninput = () => {
        isMatch = nodes.map((node, index) =>
            index !== root && search.value !== "" && contains(node.name, search.value));
        matches = [...nodes.keys()].filter(index => isMatch[index]);
        matches.sort((a, b) => nodes[b].total_s - nodes[a].total_s);
        holdsMatch = [...isMatch];
        for (let index = root - 1; index >= 0; index--)
            holdsMatch[parentOf(index)] ||= holdsMatch[index];
        // The time of a match inside another counts once.
        const isInside = new Uint8Array(nodes.length);
        for (let index = 0; index < root; index++)
            isInside[index] = isInside[parentOf(index)] || isMatch[parentOf(index)];
        const share = percent(shareOfWall(totalOf(matches.filter(index => !isInside[index]))));
        byId("flame-found").textContent =
            search.value && `${count(matches.length)} found, ${share} of wall time`;
        draw();
    };
    search.onkeydown = event => {
        if (event.key === "Enter" && matches.length)
            zoom(matches[(matches.indexOf(zoomed) + 1) % matches.length]);
    };
    addEventListener("keydown", event => {
        if (event.key === "/" && event.target.tagName !== "INPUT") {
            search.focus();
            event.preventDefault();
        }
    });

    point(null);
    return draw;
}
