// Follows links and forms by fetching the view and patching it into the page,
// so that focus, scrolling and the picture's position survive.
//
// The panel's scripts share no code, because the extension inlines each one.
// They meet in events on the document: "jatlas:go" and "jatlas:save" ask for
// something, and "jatlas:shown" follows each patch.

const refreshEvery = 2000;
const pollEvery = 700;
const typingPause = 120;
const quietWait = 1000;

// The host is what differs between a browser and the extension's webview,
// which defines its own.
const host = globalThis.jatlasHost ?? {
  address: () => location.pathname + location.search + location.hash,
  remember(address, replace) {
    history[replace ? "replaceState" : "pushState"](null, "", address);
  },
  async request(address, { method, body, signal }) {
    const headers = { "Jatlas-Panel": "1", "Content-Type": "application/x-www-form-urlencoded" };
    const response = await fetch(address, { method, body, signal, headers });
    return { status: response.status, text: await response.text() };
  },
  save(name, text) {
    const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob([text])) });
    link.click();
    URL.revokeObjectURL(link.href);
  },
};

const app = document.getElementById("app");
const toast = document.getElementById("toast");
const parse = (address) => new URL(address, "http://panel");
const spell = (url) => url.pathname + url.search + url.hash;

// patch makes old like fresh. An element whose id differs is replaced whole.
// A background patch leaves alone what is marked data-kept.
function patch(old, fresh, how) {
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) {
    old.replaceWith(fresh);
    return;
  }
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (how.background && old.hasAttribute("data-kept")) return;
  const { value, checked } = fresh;
  const patched = (name) => name !== "open"; // the reader opens and closes details
  for (const name of old.getAttributeNames().filter(patched)) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const name of fresh.getAttributeNames().filter(patched)) {
    if (old.getAttribute(name) !== fresh.getAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
  }
  const olds = [...old.childNodes];
  const freshes = [...fresh.childNodes];
  freshes.forEach((child, i) => (i < olds.length ? patch(olds[i], child, how) : old.append(child)));
  for (const child of olds.slice(freshes.length)) child.remove();
  if (old.matches("input, select") && !((how.typed || how.background) && old === document.activeElement)) Object.assign(old, { value, checked });
}

// left holds, by address, how a page was scrolled and unfolded when the reader left it.
const left = new Map();
const scrollers = () => [...app.querySelectorAll("main, .scroller, .side-body, .members-body")];
let shownAddress;

function leave() {
  const open = [...app.querySelectorAll("main details[id][open]")].map((details) => details.id);
  left.set(shownAddress, { open, tops: scrollers().map((scroller) => scroller.scrollTop), href: document.activeElement?.getAttribute("href") });
}

function restore({ open, tops, href }) {
  for (const details of app.querySelectorAll("main details[id]")) details.open = open.includes(details.id);
  scrollers().forEach((scroller, i) => (scroller.scrollTop = tops[i] ?? 0));
  if (href) app.querySelector(`main a[href="${CSS.escape(href)}"]`)?.focus({ preventScroll: true });
}

// subject names what the page is about. Options, filters and selections leave it as it is.
function subject() {
  const view = document.querySelector("main > *");
  return `${view?.id} ${view?.dataset.subject}`;
}

function show(page, address, how) {
  const focused = document.activeElement;
  const key = focused?.dataset?.key;
  const before = subject();
  if (!how.background) leave();
  shownAddress = address;
  document.title = page.title;
  patch(app, page.getElementById("app"), how);
  if (!how.background) settle(address, how, { focused, key, moved: before !== subject() });
  document.dispatchEvent(new CustomEvent("jatlas:shown"));
}

// settle puts the new page in sight, and the focus where the reader goes on.
function settle(address, how, { focused, key, moved }) {
  const content = document.getElementById("content");
  if (moved) content.scrollTop = 0;
  if (key && document.activeElement?.dataset?.key !== key) {
    app.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  }
  if (how.typed) return;
  // A webview that takes the focus as it loads would steal it from the editor.
  if (document.hasFocus()) {
    const now = document.activeElement;
    const lost = now === document.body || !now.checkVisibility() || (moved && now.getBoundingClientRect().top > innerHeight);
    if (lost && focused !== document.body) (app.querySelector(".detail") ?? content).focus({ preventScroll: true });
    const field = app.querySelector("[data-focus]");
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }
  if (how.again && left.has(address)) restore(left.get(address));
  else reveal(address);
}

function reveal(address) {
  // In one column the explorer does not scroll by itself, and must not pull the page down.
  const current = app.querySelector(".explorer [aria-current]:not(:focus)");
  const side = current?.closest(".side-body");
  if (side && side.scrollHeight > side.clientHeight && !side.contains(document.activeElement)) current.scrollIntoView({ block: "nearest" });
  app.querySelector(".source .marked")?.scrollIntoView({ block: "center", inline: "start" });
  app.querySelector("[data-reveal]")?.scrollIntoView({ block: "start" });
  document.getElementById(decodeURIComponent(parse(address).hash.slice(1)))?.scrollIntoView();
}

function showFailure(title, detail) {
  const notice = document.getElementById("unreachable").content.firstElementChild.cloneNode(true);
  notice.id = "failure";
  notice.querySelector("h2").textContent = title;
  notice.querySelector("p").textContent = detail;
  notice.querySelector("a").setAttribute("href", host.address());
  document.getElementById("content").replaceChildren(notice);
}

// load shows a view, unless the reader has moved on by the time that it comes.
async function load(address, how, signal) {
  let response;
  try {
    response = await host.request(address, { method: how.body === undefined ? "GET" : "POST", body: how.body, signal });
  } catch {
    if (!signal.aborted) showFailure("jatlas is not answering", "Check that “jatlas serve” is still running.");
    return;
  }
  if (signal.aborted || address !== host.address()) return;
  const page = new DOMParser().parseFromString(response.text, "text/html");
  if (page.getElementById("app")) show(page, address, how);
  else showFailure(`jatlas answered with status ${response.status}`, response.text.slice(0, 500));
}

// tellProgress says what the project is busy with, for as long as a view keeps the reader waiting.
async function tellProgress(request) {
  const { signal } = request;
  const pause = () => new Promise((resolve) => setTimeout(resolve, quietWait));
  const state = "/ui/state?" + new URLSearchParams({ project: app.dataset.project });
  for (await pause(); !signal.aborted; await pause()) {
    const work = await host.request(state, { method: "GET", signal }).then((r) => JSON.parse(r.text).work).catch(() => "");
    if (underWay === request) toast.textContent = work || "Working…";
  }
}

let underWay;
let typing;
let typedIn;

async function go(address, how = {}) {
  clearTimeout(typing);
  // One run of typing in one field is one step of the history.
  if (!how.again) host.remember(address, (how.field !== undefined && how.field === typedIn) || address === host.address());
  typedIn = how.field;
  // An action runs to its end, whatever the reader does meanwhile.
  if (!underWay?.posts) underWay?.abort();
  const mine = Object.assign(new AbortController(), { posts: how.body !== undefined });
  underWay = mine;
  document.body.classList.add("loading");
  void tellProgress(mine);
  await load(address, how, mine.signal);
  mine.abort();
  if (underWay === mine) {
    underWay = undefined;
    document.body.classList.remove("loading");
    toast.textContent = "";
  }
}

// refresh keeps a view live that asks for it, and brings the status view back when the server returns.
async function refresh() {
  const address = host.address();
  const live = app.querySelector("[data-refresh]") ?? (parse(address).pathname === "/ui/" && app.querySelector("#failure"));
  if (live && !document.hidden && (!underWay || underWay.posts)) {
    await load(address, { background: true }, new AbortController().signal);
  }
  setTimeout(refresh, refreshEvery);
}

// poll keeps one element live, where its whole view would cost too much to ask for again.
async function poll() {
  const live = app.querySelector("[data-poll]");
  if (live && !document.hidden && !underWay) {
    const response = await host.request(live.dataset.poll, { method: "GET" }).catch(() => undefined);
    const fresh = new DOMParser().parseFromString(response?.text ?? "", "text/html").getElementById(live.id);
    if (fresh && live.isConnected && !underWay) patch(live, fresh, { background: true });
  }
  setTimeout(poll, pollEvery);
}

// submit puts a form's fields into its address. Only the button's value is posted.
function submit(form, button, typed, changed) {
  const url = parse(form.getAttribute("action"));
  for (const field of form.querySelectorAll("input, select")) {
    if (field.value === "" || (field.type === "checkbox" && !field.checked)) url.searchParams.delete(field.name);
    else url.searchParams.set(field.name, field.value);
  }
  const posts = form.getAttribute("method") === "post";
  return go(spell(url), { typed, field: changed?.type === "text" ? changed.name : undefined, body: posts ? String(new URLSearchParams(button?.name ? { [button.name]: button.value } : {})) : undefined });
}

// placeAt returns the line of the project that an element stands for.
function placeAt(element) {
  const line = element.closest("[data-line]");
  const file = line?.dataset.file ?? line?.closest("[data-source]")?.dataset.source;
  return file && { project: app.dataset.project, file, line: Number(line.dataset.line) };
}

async function download({ address, download: name }) {
  const response = await host.request(address, { method: "GET" }).catch(() => undefined);
  // A page in place of the file is one that says what went wrong.
  if (response?.status === 200 && !response.text.startsWith("<!doctype")) host.save(name, response.text);
  else await go(host.address());
}

function follow(event) {
  const place = host.open && placeAt(event.target);
  const href = event.target.closest("a[href]")?.getAttribute("href");
  const exported = event.target.closest("[data-download]");
  if (exported) void download(exported.dataset);
  if (event.target.closest("[data-back]")) host.back();
  const inNewTab = !host.open && (event.ctrlKey || event.metaKey || event.shiftKey);
  if (event.defaultPrevented || inNewTab || !(place || href)) return;
  // A webview would otherwise hand the link to the system's browser as well.
  event.preventDefault();
  event.stopPropagation();
  if (place) host.open(place);
  else if (href.startsWith("#")) document.querySelector(href).focus();
  else if (href.includes("#") && href.split("#")[0] === host.address().split("#")[0]) reveal(href);
  else void go(href);
}

document.addEventListener("click", follow, true);
document.addEventListener("submit", (event) => {
  event.preventDefault();
  void submit(event.target, event.submitter, event.target.hasAttribute("data-live"));
});
document.addEventListener("input", ({ target }) => {
  const { form } = target;
  if (!form?.hasAttribute("data-live")) return;
  clearTimeout(typing);
  typing = setTimeout(() => form.isConnected && submit(form, undefined, true, target), typingPause);
});
document.addEventListener("jatlas:go", ({ detail }) => void go(detail.address, detail));
document.addEventListener("jatlas:save", ({ detail }) => host.save(detail.name, detail.text));
addEventListener("popstate", () => void go(host.address(), { again: true }));

void go(host.address(), { again: true });
setTimeout(refresh, refreshEvery);
setTimeout(poll, pollEvery);
