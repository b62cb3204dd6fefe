// What the page shows is kept after the # of its address, so that a link gives the same view and the
// browser's Back undoes a step.
const address = {
    listeners: [],
    get: key => new URLSearchParams(location.hash.slice(1)).get(key) ?? "",
    // An empty value removes its key. What is being typed makes no step in the history.
    set(changes, {isTyped = false} = {}) {
        const before = new URLSearchParams(location.hash.slice(1)), after = new URLSearchParams(before);
        for (const [key, value] of Object.entries(changes))
            value === "" ? after.delete(key) : after.set(key, value);
        if (String(after) !== String(before))
            history[isTyped ? "replaceState" : "pushState"](null, "", "#" + after);
        address.notify();
    },
    // Calls `listener` now, and whenever one of the keys has changed.
    follow(keys, listener) {
        address.listeners.push({keys, listener});
        address.notify();
    },
    notify() {
        for (const each of address.listeners) {
            const state = JSON.stringify(each.keys.map(address.get));
            if (state !== each.state) {
                each.state = state;
                each.listener();
            }
        }
    },
};
addEventListener("popstate", address.notify);
addEventListener("hashchange", address.notify);
