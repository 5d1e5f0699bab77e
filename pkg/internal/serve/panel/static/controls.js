// The keyboard, the menus and the copy buttons.

const visible = (element) => element.checkVisibility();
const first = (selector) => [...document.querySelectorAll(selector)].find(visible);

// step moves the focus among the rows of one pane. Its filter field is the row above the first.
function step(from, by) {
  const pane = from.closest("aside, .detail, .page");
  const rows = [...(pane?.querySelectorAll("[data-live] input:not([type]), [data-row]") ?? [])].filter(visible);
  const next = rows[rows.indexOf(from) + by];
  next?.focus();
  return next;
}

// toggle opens or closes the row that has the focus, if it is the other way.
function toggle(row, open) {
  if (row.matches("summary[data-row]")) {
    row.parentElement.open = open;
    return true;
  }
  const twisty = row.matches("[data-toggle]") ? row : row.closest(".branch")?.querySelector("[data-toggle]");
  if (twisty?.getAttribute("aria-expanded") !== String(!open)) return false;
  twisty.click();
  return true;
}

function dismiss() {
  const menu = document.querySelector(".menu[open]");
  if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else {
    document.querySelector("[data-close]")?.click();
  }
  return true;
}

function find() {
  const field = first("[data-find]") ?? first("main input:not([type])");
  field?.select();
  field?.focus();
  return field;
}

// press reports whether the key did something.
function press({ key, target }) {
  const typing = target.matches("input, select");
  if (key === "Escape") return dismiss();
  if (target.matches("select")) return false;
  if (key.startsWith("Arrow") && target.matches(".canvas, .canvas *, .scroller, pre")) return false;
  if (key === "ArrowDown" || key === "ArrowUp") return target.matches("input, [data-row]") && step(target, key === "ArrowDown" ? 1 : -1);
  if (typing) return false;
  if (key === "ArrowRight" || key === "ArrowLeft") return toggle(target, key === "ArrowRight");
  if (key === "/") return find();
  const view = /^[1-9]$/.test(key) && document.querySelectorAll(".top nav a")[key - 1];
  if (view) view.click();
  return view;
}

document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && !event.isComposing && press(event)) event.preventDefault();
});

async function copy(button) {
  const text = button.closest("figure").querySelector("pre");
  const toast = document.getElementById("toast");
  // The clipboard is closed to a page that is served over plain HTTP from another machine.
  const message = await (navigator.clipboard?.writeText(text.textContent) ?? Promise.reject(new Error("no clipboard"))).then(
    () => "Copied",
    () => {
      getSelection().selectAllChildren(text);
      return "Selected. Copy it with the keyboard.";
    },
  );
  toast.textContent = message;
  setTimeout(() => toast.textContent === message && toast.replaceChildren(), 2000);
}

addEventListener("click", ({ target }) => {
  const chose = target.closest(".popup a, .popup button");
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (chose || !menu.contains(target)) menu.open = false;
  }
  const button = target.closest("[data-copy]");
  if (button) void copy(button);
}, true);
