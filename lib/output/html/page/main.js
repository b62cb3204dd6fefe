// The terminal's sentences, each on one line again.
const sentences = text => text.replaceAll("\n  ", " ").split("\n").filter(Boolean);
const [title, ...notes] = sentences(extras.heading);
document.title = `${extras.title} · Lapse`;
byId("title").textContent = title;
// A finding leads to the first ranks that it names.
function noteOf(text) {
    const MOST_LINKS = 4, unspaced = words => words.replace(/\s/g, "");
    const finding = [profile.verdict, ...profile.findings ?? []].find(each => each && unspaced(each.text) === unspaced(text));
    const named = finding && rankParts.length > 1 && finding.ranks.length < ranks.length ? finding.ranks : [];
    return element("p", {className: "note"}, text, ...named.slice(0, MOST_LINKS).map(rank =>
        element("button", {onclick: () => address.set({rank, thread: ""})}, `See rank ${rank}`)));
}
byId("notes").append(...notes.map(noteOf));
byId("footing").append(...sentences(extras.footing).map(note => element("p", {}, note)));
byId("text").textContent = extras.text;

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const pageClasses = document.documentElement.classList;
pageClasses.toggle("dark", systemIsDark.matches);

showPicker();
// A section, whether the run has anything for it, and what fills it and returns a way to redraw it.
const pictures = [
    ["scaling", extras.scaling, showScaling],
    ["series", profile.series?.length, showSeries],
    ["flame", profile.nodes.length || profile.functions?.length, showFlameGraph],
    ["balance", rankParts.length > 1, showBalance],
    ["mpi", profile.mpi_ranks?.length > 1, showMpi],
    ["tables", true, showTables],
].flatMap(([id, hasData, show]) => (byId(id).hidden = !hasData) ? [] : [show()]);
const redraw = () => pictures.forEach(draw => draw());

function setDark(isDark) {
    pageClasses.toggle("dark", isDark);
    redraw();
}
systemIsDark.onchange = () => setDark(systemIsDark.matches);
byId("theme").onclick = () => setDark(!pageClasses.contains("dark"));
// Not the window's resize event, which a scroll bar that comes or goes does not send.
new ResizeObserver(redraw).observe(document.querySelector("header"));
