// node browser.js chromium|firefox PROGRAM PAGE STEPS: opens the page offline, and takes the steps with
// real mouse and key events. Prints the value of each "read" and "evaluate" as a JSON array. A script
// error in the page is a failure, and in Chromium so is a request for anything else.
//
// A driver starts its browser, adds what goes wrong to `faults`, and gives the calls that are used here.
"use strict";
const fs = require("fs");
const {pathToFileURL} = require("url");

const [kind, program, page, steps] = process.argv.slice(2);
const address = pathToFileURL(page).href, values = [], faults = [];
let driver;

const evaluate = expression => driver.evaluate(
    `(($$, $) => ${expression})(all => [...document.querySelectorAll(all)], one => document.querySelector(one))`);
const nextFrames = () => evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");

// The element that matches, and has this text if one is given; `x` and `y` are fractions of it.
async function moveTo(selector, {text, x = 0.5, y = 0.5}) {
    const box = await evaluate(`{
        const found = $$(${JSON.stringify(selector)})
            .find(each => ${!text} || each.textContent === ${JSON.stringify(text)});
        found.scrollIntoView({block: "nearest"});
        const {x, y, width, height} = found.getBoundingClientRect();
        return {x, y, width, height};
    }`);
    const place = {x: box.x + x * box.width, y: box.y + y * box.height};
    await driver.move(place);
    return place;
}

const actions = {
    hover: moveTo,
    click: async (selector, step) => driver.click(await moveTo(selector, step)),
    async keys(keys) {
        for (const key of keys.split(" "))
            await driver.press(key);
    },
    type: text => driver.type(text),
    read: async selector => values.push(await evaluate(
        `$$(${JSON.stringify(selector)}).filter(each => each.checkVisibility()).map(each => each.textContent)`)),
    evaluate: async expression => values.push(await evaluate(expression)),
    back: () => evaluate(
        "new Promise(done => (addEventListener('popstate', () => setTimeout(done), {once: true}), history.back()))"),
    // As one does who is sent the link.
    async reopen() {
        const link = await evaluate("location.href");
        await driver.open("about:blank");
        await driver.open(link);
    },
    async open(other) {
        await driver.open(pathToFileURL(other).href);
    },
    async width(pixels) {
        await driver.resize(pixels, 1000);
        await nextFrames();
    },
    screenshot: async path => fs.writeFileSync(path, await driver.screenshot(), "base64"),
};

async function main() {
    driver = await require(`./${kind}.js`)(program, faults);
    await driver.resize(1200, 1000);
    await driver.open(address);
    for (const step of JSON.parse(steps)) {
        const action = Object.keys(actions).find(name => name in step);
        await actions[action](step[action], step);
    }
}

main().catch(error => faults.push(error.message)).then(async () => {
    process.exitCode = 0;
    await driver?.quit();
    console.log(JSON.stringify(values));
    faults.forEach(fault => console.error(fault));
    process.exitCode = faults.length ? 1 : 0;
});
