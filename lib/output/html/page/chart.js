// A line chart in a figure. `lines` are {name, points: [[x, y]], isGuide, band: [[x, low, high]]}; a y
// that is not finite breaks its line. `x` and `y` are {format, isLog, ticks}. Returns a way to draw it.
function addChart(parent, {title, lines, x, y, hasDots = false}) {
    const HEIGHT = 170, LEFT = 66, RIGHT = 22, TOP = 10, BOTTOM = 22;
    const HUES = [215, 25, 140, 285, 345, 50, 180, 95];
    const canvas = element("canvas"), detail = element("p", {className: "detail"});
    const colourOf = line => line.isGuide ? "#8893a3" : `hsl(${HUES[lines.indexOf(line) % HUES.length]} 65% 50%)`;
    const key = lines.length < 2 ? [] : lines.map(line => {
        const swatch = element("i");
        swatch.style.background = colourOf(line);
        return element("span", {title: visible(line.name)}, swatch, brief(line.name).slice(0, 60));
    });
    parent.append(element("figure", {}, element("figcaption", {}, title), canvas,
        element("div", {className: "key"}, ...key), detail));

    const points = lines.flatMap(line => line.points).filter(point => Number.isFinite(point[1]));
    const heights = [...points.map(point => point[1]),
        ...lines.flatMap(line => line.band ?? []).flatMap(point => point.slice(1))].filter(Number.isFinite);

    function scaleOf({isLog, ticks, format}, values, startsAtZero) {
        const warp = isLog ? Math.log2 : Number;
        let least = values.reduce((a, b) => Math.min(a, b), startsAtZero && !isLog ? 0 : Infinity);
        let most = values.reduce((a, b) => Math.max(a, b), -Infinity);
        if (!(most > least))
            [least, most] = Number.isFinite(least) ? [least, least + (Math.abs(least) || 1)] : [0, 1];
        const rough = (most - least) / 4, unit = 10 ** Math.floor(Math.log10(rough));
        const step = format === bytes ? 2 ** Math.ceil(Math.log2(rough)) :
            unit * ([1, 2, 5].find(each => each * unit >= rough) ?? 10);
        const doublings = Math.ceil(Math.log2(most / least) / 5);
        ticks ??= Array.from({length: 6}, (_, at) => isLog ? 2 ** (Math.ceil(Math.log2(least)) + at * doublings) :
            (Math.ceil(least / step) + at) * step).filter(tick => tick <= most + 1e-9 * Math.abs(most));
        return {ticks, share: value => (warp(value) - warp(least)) / (warp(most) - warp(least))};
    }
    const across = scaleOf(x, points.map(point => point[0]), false), up = scaleOf(y, heights, true);
    const xOf = value => LEFT + across.share(value) * (canvas.clientWidth - LEFT - RIGHT);
    const yOf = value => HEIGHT - BOTTOM - up.share(value) * (HEIGHT - BOTTOM - TOP);

    function drawAxes(context, width) {
        context.textAlign = "right";
        for (const tick of up.ticks) {
            context.fillStyle = themed("line");
            context.fillRect(LEFT, Math.round(yOf(tick)), width - LEFT - RIGHT, 1);
            context.fillStyle = themed("dim");
            context.fillText(y.format(tick), LEFT - 6, yOf(tick));
        }
        context.textAlign = "center";
        let free = 0;
        for (const tick of across.ticks) {
            const half = context.measureText(x.format(tick)).width / 2 + 4;
            if (xOf(tick) - half >= free) {
                context.fillText(x.format(tick), Math.min(xOf(tick), width - half), HEIGHT - 8);
                free = xOf(tick) + half;
            }
        }
    }

    function drawLine(context, line) {
        context.fillStyle = context.strokeStyle = colourOf(line);
        context.beginPath();
        const band = (line.band ?? []).filter(point => point.every(Number.isFinite));
        band.forEach(([at, , high]) => context.lineTo(xOf(at), yOf(high)));
        band.reverse().forEach(([at, low]) => context.lineTo(xOf(at), yOf(low)));
        context.globalAlpha = 0.22;
        context.fill();
        context.globalAlpha = 1;
        context.setLineDash(line.isGuide ? [4, 4] : []);
        context.lineWidth = line.isGuide ? 1 : 1.6;
        context.beginPath();
        line.points.forEach(([at, value], index) => {
            const [follows, leads] = [-1, 1].map(step => Number.isFinite(line.points[index + step]?.[1]));
            if (!Number.isFinite(value))
                return;
            context[follows ? "lineTo" : "moveTo"](xOf(at), yOf(value));
            if (!line.isGuide && (hasDots || (!follows && !leads)))
                context.fillRect(xOf(at) - 2.5, yOf(value) - 2.5, 5, 5);
        });
        context.stroke();
    }

    canvas.onmousemove = ({offsetX}) => {
        const distance = point => Math.abs(xOf(point[0]) - offsetX);
        const [at] = points.reduce((best, point) => distance(point) < distance(best) ? point : best, points[0]) ?? [];
        const figures = lines.filter(line => !line.isGuide).map(line => {
            const value = line.points.find(point => point[0] === at)?.[1], band = line.band?.find(each => each[0] === at);
            return Number.isFinite(value) && `${brief(line.name)}: ${y.format(value)}` +
                (band?.[1] < band?.[2] ? ` (${y.format(band[1])} to ${y.format(band[2])})` : "");
        });
        detail.textContent = at === undefined ? "" : joined([`${x.name} ${x.format(at)}`, ...figures]);
    };

    return () => {
        const {context, width} = freshContext(canvas, HEIGHT);
        drawAxes(context, width);
        lines.forEach(line => drawLine(context, line));
    };
}

// Draws them now, and returns a way to draw them again.
function drawnTogether(charts) {
    const draw = () => charts.forEach(each => each());
    draw();
    return draw;
}
