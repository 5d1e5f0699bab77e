// The panel's host inside a webview: it has no address bar and no network, so
// it keeps the history itself and sends each request through the extension.

const vscode = acquireVsCodeApi();
const visited = [document.body.dataset.address];
const waiting = new Map();
let lastId = 0;

const go = (address, again) => document.dispatchEvent(new CustomEvent("jatlas:go", { detail: { address, again } }));

globalThis.jatlasHost = {
  address: () => visited.at(-1),
  remember(address, replace) {
    visited[visited.length - (replace ? 1 : 0)] = address;
    vscode.postMessage({ type: "moved", address });
  },
  back() {
    if (visited.length === 1) return;
    visited.pop();
    this.remember(visited.at(-1), true);
    go(visited.at(-1), true);
  },
  request: (address, { method, body, signal }) =>
    new Promise((resolve, reject) => {
      const id = ++lastId;
      waiting.set(id, { resolve, reject });
      signal?.addEventListener("abort", () => waiting.has(id) && vscode.postMessage({ type: "cancel", id }));
      vscode.postMessage({ type: "request", id, address, method, body });
    }),
  open: (place) => vscode.postMessage({ type: "open", ...place }),
  save: (name, text) => vscode.postMessage({ type: "save", name, text }),
};

addEventListener("message", ({ data, origin }) => {
  if (origin !== globalThis.origin) return;
  if (data.type === "go") {
    go(data.address, false);
  } else if (data.type === "response") {
    const { resolve, reject } = waiting.get(data.id) ?? {};
    waiting.delete(data.id);
    if (data.response) resolve?.(data.response);
    else reject?.(new Error("no answer"));
  }
});

// A "go" that was sent while this page was loading has been lost.
addEventListener("load", () => vscode.postMessage({ type: "loaded", address: visited.at(-1) }));
