// Drives Firefox over Marionette, on a loopback port of its own choice. browser.js says what a driver does.
"use strict";
const {spawn} = require("child_process");
const {once} = require("events");
const fs = require("fs");
const net = require("net");
const {setTimeout: sleep} = require("timers/promises");

const PREFERENCES = {
    "marionette.port": 0,
    "devtools.console.stdout.content": true,
    "browser.dom.window.dump.enabled": true,
    "ui.useOverlayScrollbars": 1,
    // Nothing leaves the machine.
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "app.update.disabledForTesting": true,
    "app.normandy.enabled": false,
    "extensions.update.enabled": false,
    "extensions.systemAddon.update.enabled": false,
    "media.gmp-manager.updateEnabled": false,
    "browser.safebrowsing.update.enabled": false,
    "browser.region.update.enabled": false,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "dom.push.connection.enabled": false,
    "datareporting.policy.dataSubmissionEnabled": false,
    "datareporting.healthreport.uploadEnabled": false,
    "toolkit.telemetry.enabled": false,
    // It starts sooner with fewer processes.
    "dom.ipc.processPrelaunch.enabled": false,
    "browser.newtabpage.enabled": false,
    "browser.startup.page": 0,
};
const KEYS = {Enter: "\ue006", Escape: "\ue00c", ArrowLeft: "\ue012", ArrowUp: "\ue013",
    ArrowRight: "\ue014", ArrowDown: "\ue015"};

module.exports = async function start(program, faults) {
    const profile = fs.mkdtempSync("firefox-"), portFile = profile + "/MarionetteActivePort";
    fs.writeFileSync(profile + "/user.js", Object.entries(PREFERENCES).map(([key, value]) =>
        `user_pref("${key}", ${JSON.stringify(value)});\n`).join(""));
    const browser = spawn(program, ["--headless", "--marionette", "--no-remote", "--profile", profile],
        {stdio: ["ignore", "pipe", "pipe"], env: {...process.env, MOZ_CRASHREPORTER_DISABLE: "1"}});
    let log = "";
    for (const stream of [browser.stdout, browser.stderr])
        stream.on("data", text => log += text);
    browser.on("close", status => {
        if (process.exitCode === undefined)
            throw new Error(`Firefox ended with ${status}\n${log}`);
    });

    const readPort = () => fs.existsSync(portFile) && Number(fs.readFileSync(portFile, "utf8"));
    while (!readPort())
        await sleep(50);
    const socket = net.connect(readPort(), "127.0.0.1"), waiting = new Map();
    let received = Buffer.alloc(0), lastId = 0;
    // Each message is its length in bytes, a colon and JSON.
    socket.on("data", bytes => {
        received = Buffer.concat([received, bytes]);
        for (let colon, end; (colon = received.indexOf(":")) > 0 &&
            (end = colon + 1 + Number(received.subarray(0, colon))) <= received.length;) {
            const message = JSON.parse(received.subarray(colon + 1, end));
            received = received.subarray(end);
            waiting.get(message[1])?.(message[2], message[3]);
        }
    });
    await once(socket, "data");

    const send = (command, parameters = {}) => new Promise((resolve, reject) => {
        const text = JSON.stringify([0, ++lastId, command, parameters]);
        waiting.set(lastId, (error, result) =>
            error ? reject(new Error(`${text}: ${error.message}`)) : resolve(result?.value));
        socket.write(`${Buffer.byteLength(text)}:${text}`);
    });
    const perform = (type, actions) => send("WebDriver:PerformActions", {actions: [{type, id: type, actions}]});
    const press = values => perform("key", values.flatMap(value => [{type: "keyDown", value}, {type: "keyUp", value}]));
    const evaluate = expression => send("WebDriver:ExecuteScript", {script: `return ${expression}`, args: []});
    await send("WebDriver:NewSession", {timeouts: {script: 600000}});

    return {
        resize: (width, height) => send("WebDriver:SetWindowRect", {width, height: height + 85}),
        open: url => send("WebDriver:Navigate", {url}),
        evaluate,
        move: ({x, y}) => perform("pointer", [{type: "pointerMove", x: Math.round(x), y: Math.round(y), duration: 0}]),
        click: () => perform("pointer", [{type: "pointerDown", button: 0}, {type: "pointerUp", button: 0}]),
        press: key => press([KEYS[key] ?? key]),
        type: text => press([...text]),
        screenshot: () => send("WebDriver:TakeScreenshot", {full: false}),
        async quit() {
            socket.destroy();
            browser.kill();
            await once(browser, "exit");
            faults.push(...log.split("\n").filter(line => line.includes("JavaScript error: file:")));
        },
    };
};
