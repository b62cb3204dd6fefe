// What the page's parts share. Users' text reaches the page only as text nodes and canvas text.
const byId = id => document.getElementById(id);
const [extras, profile] = JSON.parse(byId("data").textContent);
const processes = profile.processes ?? [profile.process];
const rankCount = extras.balance.ranks.length;
const isMerged = rankCount > 1;

// The page shows time that passed. A row's sum over its threads is kept as summed_s.
for (const row of [profile.nodes, profile.flat, profile.sections].flat().filter(row => row?.overlap_s)) {
    row.summed_s = row.total_s;
    row.total_s = Math.max(row.total_s - row.overlap_s, 0);
    if (row.self_s)
        row.self_s *= row.total_s / row.summed_s;
}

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
    const rows = [profile.nodes, profile.flat, profile.sections, profile.added_times].flat();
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

function scaled(amount, step, units) {
    let unit = 0;
    for (; Math.abs(amount) >= 999.5 && unit < units.length - 1; unit++)
        amount /= step;
    const digits = !unit || Math.abs(amount) >= 99.95 ? 0 : Math.abs(amount) >= 9.995 ? 1 : 2;
    return `${amount.toFixed(digits)} ${units[unit]}`;
}

const seconds = amount => amount ? scaled(amount * 1e9, 1000, ["ns", "µs", "ms", "s"]) : "0";
const bytes = amount => scaled(amount, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const count = amount => amount.toLocaleString("en-US");
const counted = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const percent = fraction => (100 * fraction).toFixed(1) + "%";
const shareOfWall = total => profile.summed_wall_s ? total / profile.summed_wall_s : 0;

// For each row, and last for the roots, the indexes of its children.
function childLists(rows) {
    const lists = Array.from({length: rows.length + 1}, () => []);
    rows.forEach((row, index) => lists[row.parent ?? rows.length].push(index));
    return lists;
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
