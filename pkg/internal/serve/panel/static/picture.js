// Pans, zooms and exports a picture. The server lays it out.

const [leastScale, readableScale, mostScale] = [0.05, 0.7, 2.5];
const zoomStep = 1.25;
const panStep = 60;
const dragThreshold = 4;

// The picture follows its content until the reader has moved it.
let view = { subject: "", x: 0, y: 0, scale: 1, moved: false };
// anchor is the node last clicked, which stays under the pointer when the layout changes.
let anchor;
let drag;

const canvas = () => document.querySelector(".canvas");
const picture = () => canvas()?.closest(".picture");
const sizeOf = (svg) => ({ width: Number(svg.dataset.width), height: Number(svg.dataset.height) });

function apply() {
  canvas().querySelector(".scene").setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
  const frame = canvas().getBoundingClientRect();
  const outside = [...canvas().querySelectorAll(".node")].map((node) => node.getBoundingClientRect())
    .map((box) => [box.left + box.width / 2, box.top + box.height / 2])
    .filter(([x, y]) => x < frame.left || x > frame.right || y < frame.top || y > frame.bottom).length;
  const remark = picture().querySelector(".out-of-sight");
  remark.hidden = outside === 0;
  remark.firstElementChild.textContent = outside === 1 ? "1 box is out of sight." : `${outside} boxes are out of sight.`;
}

function pan(dx, dy) {
  view.x += dx;
  view.y += dy;
  apply();
}

function zoom(factor, at) {
  const frame = canvas().getBoundingClientRect();
  const [x, y] = at ? [at.clientX - frame.left, at.clientY - frame.top] : [frame.width / 2, frame.height / 2];
  const scale = Math.min(Math.max(view.scale * factor, leastScale), mostScale);
  const ratio = scale / view.scale;
  view = { ...view, x: x - (x - view.x) * ratio, y: y - (y - view.y) * ratio, scale, moved: true };
  apply();
}

// fit shows the whole picture, if that takes a scale of at least floor, and
// otherwise as much as it can around the given node.
function fit(floor, node) {
  const frame = canvas().getBoundingClientRect();
  const { width, height } = sizeOf(canvas());
  const scale = Math.max(Math.min(frame.width / width, frame.height / height, 1), floor);
  view = { ...view, x: 0, y: 0, scale, moved: false };
  apply();
  const box = (node ?? canvas().querySelector(".node.selected") ?? canvas().querySelector(".node.root") ?? canvas()).getBoundingClientRect();
  const place = (room, size, middle) => (size <= room + 1 ? (room - size) / 2 : Math.min(Math.max(room / 2 - middle, room - size), 0));
  pan(place(frame.width, width * scale, box.left + box.width / 2 - frame.left), place(frame.height, height * scale, box.top + box.height / 2 - frame.top));
}

const resized = new ResizeObserver(() => canvas()?.getClientRects().length && !view.moved && fit(readableScale, anchored()));
const anchored = () => anchor && canvas().querySelector(`[data-node="${CSS.escape(anchor.key)}"]`);

function shown() {
  resized.disconnect();
  const subject = picture()?.dataset.picture;
  if (subject !== view.subject) [view, anchor] = [{ ...view, subject, moved: false }, undefined];
  if (!canvas()) return;
  resized.observe(picture());
  if (!view.moved) {
    fit(readableScale, anchored());
    return;
  }
  apply();
  const now = anchored()?.getBoundingClientRect();
  if (now) pan(anchor.left - now.left, anchor.top - now.top);
  anchor = undefined;
}

// standalone returns the picture as a file that needs no stylesheet, with its legend.
function standalone() {
  const properties = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "font-family", "font-size", "font-weight", "text-anchor"];
  const make = (name, attributes, text = "") => {
    const element = document.createElementNS(canvas().namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    element.textContent = text;
    return element;
  };
  const copy = (from) => {
    const name = from.localName === "a" ? "g" : from.localName;
    const geometry = from.getAttributeNames().filter((key) => /^(d|x|y|r|rx|width|height|transform)$/.test(key));
    const to = make(name, Object.fromEntries(geometry.map((key) => [key, from.getAttribute(key)])), from.children.length ? "" : from.textContent);
    if (name !== "g" && name !== "title") {
      for (const key of properties) to.setAttribute(key, getComputedStyle(from).getPropertyValue(key));
    }
    to.append(...[...from.children].filter((child) => !child.matches(".hit, .handle")).map(copy));
    return to;
  };
  const kinds = [...picture().querySelectorAll(".legend li")];
  const remarks = [...picture().querySelectorAll(".remark:not(.out-of-sight) span")];
  const [entryWidth, margin, leading] = [140, 28, 18];
  const size = sizeOf(canvas());
  const [width, height] = [Math.max(size.width, 2 * margin + entryWidth * Math.max(kinds.length, 3)), size.height + margin + leading * remarks.length];
  const words = (from, x, y) => make("text", { x, y, fill: getComputedStyle(from).color, "font-family": "sans-serif", "font-size": 11 }, from.textContent);
  const file = make("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  file.append(make("rect", { width, height, fill: getComputedStyle(picture()).backgroundColor }), copy(canvas().querySelector(".scene > g")));
  kinds.forEach((kind, i) => {
    const entry = make("g", { transform: `translate(${margin + i * entryWidth} ${size.height})` });
    entry.append(copy(kind.querySelector("path")), words(kind, 30, 9));
    file.append(entry);
  });
  file.append(...remarks.map((remark, i) => words(remark, margin, size.height + 9 + leading * (i + 1))));
  return new XMLSerializer().serializeToString(file);
}

const nudge = (dx, dy) => () => {
  view.moved = true;
  pan(dx * panStep, dy * panStep);
};
const actions = {
  in: () => zoom(zoomStep),
  out: () => zoom(1 / zoomStep),
  fit: () => {
    fit(leastScale);
    view.moved = view.scale < readableScale;
  },
  export: () => document.dispatchEvent(new CustomEvent("jatlas:save", { detail: { name: `${picture().dataset.fileName}.svg`, text: standalone() } })),
};
const keys = {
  "+": actions.in, "=": actions.in, "-": actions.out, 0: actions.fit,
  ArrowLeft: nudge(1, 0), ArrowRight: nudge(-1, 0), ArrowUp: nudge(0, 1), ArrowDown: nudge(0, -1),
};

document.addEventListener("jatlas:shown", shown);

addEventListener("click", (event) => {
  // The click that ends a drag follows no link.
  if (drag?.began) event.preventDefault();
  drag = undefined;
  const node = event.target.closest("[data-node]");
  if (node) {
    const { left, top } = node.getBoundingClientRect();
    anchor = { key: node.dataset.node, left, top };
  }
  actions[event.target.closest("[data-picture-action]")?.dataset.pictureAction]?.();
}, true);

document.addEventListener("keydown", (event) => {
  if (!event.target.closest(".canvas") || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});

// trace stresses the edges of the node under the pointer or with the focus, or else of the selected one.
function trace(target) {
  const key = (target?.closest?.("[data-node]") ?? canvas()?.querySelector(".node.selected"))?.dataset.node;
  for (const edge of canvas()?.querySelectorAll(".edge") ?? []) {
    edge.classList.toggle("faint", key !== undefined && edge.dataset.from !== key && edge.dataset.to !== key);
  }
}
document.addEventListener("pointerover", ({ target }) => trace(target));
document.addEventListener("focusin", ({ target }) => trace(target));
document.addEventListener("jatlas:shown", () => trace());

// Tabbing to a node that is out of sight brings it in.
document.addEventListener("focusin", ({ target }) => {
  if (!target.matches(".canvas a:focus-visible")) return;
  const [frame, box] = [canvas().getBoundingClientRect(), target.getBoundingClientRect()];
  const into = (before, after) => Math.max(before + panStep / 2, 0) || Math.min(after - panStep / 2, 0);
  pan(into(frame.left - box.left, frame.right - box.right), into(frame.top - box.top, frame.bottom - box.bottom));
});

document.addEventListener("wheel", (event) => {
  // A picture in a page that scrolls leaves the plain wheel to the page.
  if (!event.target.closest(".canvas") || (event.target.closest(".drawing") && !event.ctrlKey)) return;
  event.preventDefault();
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) nudge(-event.deltaX / panStep, 0)();
  // A pinch on a touchpad comes as small steps with the control key.
  else zoom(Math.exp(-Math.max(Math.min(event.deltaY * (event.ctrlKey ? 5 : 1), 120), -120) / 600), event);
}, { passive: false });

document.addEventListener("pointerdown", (event) => {
  drag = event.button === 0 && event.target.closest(".canvas") ? { x: event.clientX, y: event.clientY, began: false } : undefined;
});
document.addEventListener("pointermove", (event) => {
  if (!drag || event.buttons !== 1 || !canvas()) return;
  const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
  if (!drag.began && Math.hypot(dx, dy) < dragThreshold) return;
  if (!drag.began) canvas().setPointerCapture(event.pointerId);
  drag = { x: event.clientX, y: event.clientY, began: true };
  view.moved = true;
  pan(dx, dy);
});
document.addEventListener("dragstart", (event) => drag && event.preventDefault());
