// Drives Chromium over its DevTools pipe. browser.js says what a driver does.
"use strict";
const {spawn} = require("child_process");
const fs = require("fs");

module.exports = async function start(program, faults) {
    const browser = spawn(program, [
        "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
        "--disable-background-networking", "--disable-component-update", "--disable-breakpad",
        "--no-pings", "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND",
        "--remote-debugging-pipe", "--user-data-dir=" + fs.mkdtempSync("chromium-"),
        ...process.getuid() === 0 ? ["--no-sandbox"] : [],
    ], {stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"]});

    let log = "", received = "", sessionId, lastId = 0;
    const waiting = new Map();
    browser.stderr.on("data", text => log += text);
    browser.on("exit", status => {
        if (process.exitCode === undefined)
            throw new Error(`Chromium ended with ${status}\n${log}`);
    });
    browser.stdio[4].setEncoding("utf8").on("data", text => {
        const messages = (received + text).split("\0");
        received = messages.pop();
        for (const {id, method, params, result, error} of messages.map(each => JSON.parse(each))) {
            const isRequest = method === "Network.requestWillBeSent" && !/^file:.*\.html$/.test(params.request.url);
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

    const {targetId} = await send("Target.createTarget", {url: "about:blank"});
    ({sessionId} = await send("Target.attachToTarget", {targetId, flatten: true}));
    for (const domain of ["Page", "Runtime", "Network", "Log"])
        await send(domain + ".enable");

    return {
        resize: (width, height) =>
            send("Emulation.setDeviceMetricsOverride", {width, height, deviceScaleFactor: 1, mobile: false}),
        open: url => Promise.all([awaited("Page.loadEventFired"), send("Page.navigate", {url})]),
        async evaluate(expression) {
            const {result, exceptionDetails} =
                await send("Runtime.evaluate", {expression, returnByValue: true, awaitPromise: true});
            if (exceptionDetails)
                throw new Error(`${expression}: ${result.description}`);
            return result.value;
        },
        move: place => send("Input.dispatchMouseEvent", {type: "mouseMoved", ...place}),
        async click(place) {
            for (const type of ["mousePressed", "mouseReleased"])
                await send("Input.dispatchMouseEvent", {type, button: "left", clickCount: 1, ...place});
        },
        async press(key) {
            const isEnter = key === "Enter" && {text: "\r", windowsVirtualKeyCode: 13};
            for (const type of ["keyDown", "keyUp"])
                await send("Input.dispatchKeyEvent", {type, key, ...isEnter});
        },
        type: text => send("Input.insertText", {text}),
        screenshot: async () => (await send("Page.captureScreenshot")).data,
        quit() {
            sessionId = undefined;
            send("Browser.close");
        },
    };
};
