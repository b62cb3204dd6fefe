// What the page's parts share. Users' text reaches the page only as text nodes and canvas text.
const byId = id => document.getElementById(id);
const [extras, profile] = JSON.parse(byId("data").textContent);
const processes = profile.processes ?? [profile.process];

function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

// Controls, a blank at the end, and characters that are invisible or reorder a line become escapes.
const visible = text => text.replace(/[\p{Cc}\p{Cf}]| $/gu,
    character => "\\u" + character.codePointAt(0).toString(16).padStart(4, "0"));

// For a place that cuts a name's end off: a long name loses the stretches that it shares with
// others, so that what tells it apart comes early.
const brief = (() => {
    const LONG = 24, LEAST_SHARED = 14;
    const rows = [profile.nodes, profile.flat, profile.sections, profile.added_times, profile.functions ?? []].flat();
    const names = [...new Set(rows.map(row => row.name))].filter(name => name.length > LONG).sort();
    const places = new Map(names.map((name, at) => [name, at])), made = new Map();
    const shared = names.map((name, at) => {
        let length = 0;
        while (at && length < name.length && name[length] === names[at - 1][length])
            length++;
        return length;
    });
    function shorten(name) {
        const forks = new Set([0]), place = places.get(name);
        for (const step of [-1, 1])
            for (let at = place + (step > 0), least = Infinity; least && at in shared; at += step)
                forks.add(least = Math.min(least, shared[at]));
        const starts = [...forks].sort((a, b) => a - b);
        return starts.map((start, at) => {
            const part = [...name.slice(start, starts[at + 1])];
            const isKept = at === starts.length - 1 || part.length < LEAST_SHARED;
            return (isKept ? part : [...part.slice(0, 6), "…", ...part.slice(-4)]).join("");
        }).join("");
    }
    return name => {
        if (places.has(name) && !made.has(name))
            made.set(name, shorten(name));
        return visible((made.get(name) ?? name).slice(0, 400));
    };
})();
const contains = (text, query) => text.toLowerCase().includes(query.toLowerCase());
const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const greatest = numbers => numbers.reduce((most, number) => Math.max(most, number), 0);

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
    }
    return groups;
}

function scaled(amount, step, units) {
    let unit = 0;
    for (; Math.abs(amount) >= 999.5 && unit < units.length - 1; unit++)
        amount /= step;
    const digits = !unit || Math.abs(amount) >= 99.95 ? 0 : Math.abs(amount) >= 9.995 ? 1 : 2;
    return `${amount.toFixed(digits)} ${units[unit]}`;
}

const seconds = amount => amount ? scaled(amount * 1e9, 1000, ["ns", "µs", "ms", "s"]) : "0";
const atLeast = (amount, row) => (row.unfinished ? "≥ " : "") + seconds(amount);
const bytes = amount => scaled(amount, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const count = amount => amount.toLocaleString("en-US");
const counted = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const percent = fraction => (100 * fraction).toFixed(1) + "%";
const joined = parts => parts.filter(Boolean).join("  ·  ");

// As C's "%g", which the terminal uses.
function general(amount) {
    if (!Number.isFinite(amount))
        return Number.isNaN(amount) ? "nan" : amount > 0 ? "inf" : "-inf";
    const [digits, exponent] = amount.toExponential(5).split("e");
    return exponent >= -4 && exponent < 6 ? String(Number(amount.toPrecision(6))) :
        `${Number(digits)}e${exponent[0]}${exponent.slice(1).padStart(2, "0")}`;
}

// Such as "0-4,6", of numbers in rising order.
function ranges(numbers) {
    const parts = [];
    for (const number of new Set(numbers)) {
        if (parts.at(-1)?.[1] === number - 1)
            parts.at(-1)[1] = number;
        else
            parts.push([number, number]);
    }
    return parts.slice(0, 12).map(([first, last]) => first === last ? first : `${first}-${last}`).join(",") +
        (parts.length > 12 ? ",…" : "");
}

// For each row, and last for the roots, the indexes of its children.
function childLists(rows) {
    const lists = Array.from({length: rows.length + 1}, () => []);
    rows.forEach((row, index) => lists[row.parent ?? rows.length].push(index));
    return lists;
}

const cellAt = (share, cells) => Math.max(Math.min(Math.floor(share * cells), cells - 1), 0);

// Of the items that share a cell, the index of the one whose gap is the largest, either way.
function farthestInCell(gapOf, itemCount, cell, cells) {
    const end = Math.floor((cell + 1) * itemCount / cells);
    let farthest = Math.floor(cell * itemCount / cells);
    for (let at = farthest + 1; at < end; at++)
        farthest = Math.abs(gapOf(at)) > Math.abs(gapOf(farthest)) ? at : farthest;
    return farthest;
}

const themed = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name);

// Clears a canvas and gives a context that draws in CSS pixels, sharp on any screen.
function freshContext(canvas, height) {
    canvas.style.height = height + "px";
    const width = canvas.clientWidth;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
    return {context, width};
}
