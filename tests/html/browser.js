// node browser.js CHROMIUM PAGE STEPS: opens the page offline, and takes the steps with real mouse
// and key events. Prints the value of each "read" as a JSON array. A script error in the page, or
// a request for anything else, is a failure.
"use strict";
const {spawn} = require("child_process");
const fs = require("fs");
const {pathToFileURL} = require("url");

const [chromium, page, steps] = process.argv.slice(2);
const address = pathToFileURL(page).href;
const browser = spawn(chromium, [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
    "--user-data-dir=" + fs.mkdtempSync("chromium-"),
    ...process.getuid() === 0 ? ["--no-sandbox"] : [],
], {stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"]});

let log = "", received = "", sessionId, lastId = 0;
const waiting = new Map(), faults = [];
browser.stderr.on("data", text => log += text);
browser.on("exit", status => {
    if (process.exitCode === undefined) {
        console.error(`Chromium ended with ${status}\n${log}`);
        process.exitCode = 1;
    }
});
browser.stdio[4].setEncoding("utf8").on("data", text => {
    const messages = (received + text).split("\0");
    received = messages.pop();
    for (const {id, method, params, result, error} of messages.map(each => JSON.parse(each))) {
        const isRequest = method === "Network.requestWillBeSent" && params.request.url !== address;
        if (error || isRequest || method === "Runtime.exceptionThrown" || method === "Log.entryAdded")
            faults.push(JSON.stringify(error ?? params));
        waiting.get(id ?? method)?.(result);
    }
});

const awaited = key => new Promise(resolve => waiting.set(key, resolve));
function send(method, params = {}) {
    browser.stdio[3].write(JSON.stringify({id: ++lastId, sessionId, method, params}) + "\0");
    return awaited(lastId);
}

async function evaluate(expression) {
    const {result, exceptionDetails} =
        await send("Runtime.evaluate", {expression, returnByValue: true, includeCommandLineAPI: true});
    if (exceptionDetails)
        throw new Error(`${expression}: ${result.description}`);
    return result.value;
}

// The element that matches, and has this text if one is given; `x` and `y` are fractions of it.
async function moveTo(selector, {text, x = 0.5, y = 0.5}) {
    const box = await evaluate(`{
        const found = $$(${JSON.stringify(selector)})
            .find(each => ${!text} || each.textContent === ${JSON.stringify(text)});
        found.scrollIntoView({block: "nearest"});
        found.getBoundingClientRect().toJSON();
    }`);
    const place = {x: box.x + x * box.width, y: box.y + y * box.height};
    await send("Input.dispatchMouseEvent", {type: "mouseMoved", ...place});
    return place;
}

const values = [];
const actions = {
    hover: moveTo,
    async click(selector, step) {
        const place = await moveTo(selector, step);
        for (const type of ["mousePressed", "mouseReleased"])
            await send("Input.dispatchMouseEvent", {type, button: "left", clickCount: 1, ...place});
    },
    async keys(keys) {
        for (const key of keys.split(" "))
            for (const type of ["keyDown", "keyUp"])
                await send("Input.dispatchKeyEvent", {type, key});
    },
    type: text => send("Input.insertText", {text}),
    read: async selector => values.push(await evaluate(
        `$$(${JSON.stringify(selector)}).filter(each => each.checkVisibility()).map(each => each.textContent)`)),
    evaluate: async expression => values.push(await evaluate(expression)),
    async screenshot(path) {
        fs.writeFileSync(path, (await send("Page.captureScreenshot")).data, "base64");
    },
};

async function main() {
    const {targetId} = await send("Target.createTarget", {url: "about:blank"});
    ({sessionId} = await send("Target.attachToTarget", {targetId, flatten: true}));
    for (const domain of ["Page", "Runtime", "Network", "Log"])
        await send(domain + ".enable");
    await send("Emulation.setDeviceMetricsOverride",
        {width: 1200, height: 1000, deviceScaleFactor: 1, mobile: false});
    await Promise.all([awaited("Page.loadEventFired"), send("Page.navigate", {url: address})]);
    for (const step of JSON.parse(steps)) {
        const action = Object.keys(actions).find(name => name in step);
        await actions[action](step[action], step);
    }
}

main().catch(error => faults.push(error.message)).then(() => {
    console.log(JSON.stringify(values));
    faults.forEach(fault => console.error(fault));
    process.exitCode = faults.length ? 1 : 0;
    sessionId = undefined;
    send("Browser.close");
});
