// Sends each form as soon as it changes, then brings the marked parts of the page up to date.
// Only what differs is replaced, so that typing, focus and scrolling go on undisturbed.
"use strict";

const statusLine = document.getElementById("status");
const outlined = document.getElementById("outlined");
// A page's named images and fields hide the methods of its own document and forms.
const within = (page, selector) => Document.prototype.querySelectorAll.call(page, selector);
const failing = () => statusLine.className === "warning";
let queue = Promise.resolve();
let unsaved = 0;

function say(text, failed = false) {
  statusLine.textContent = text;
  statusLine.className = failed ? "warning" : "quiet";
}

function send(form) {
  const body = new URLSearchParams(new FormData(form));
  if ("clears" in form.dataset && ![...body.values()].join("").trim()) return;
  if ("clears" in form.dataset) form.reset();
  // A failure stays in view, whatever becomes of the actions that were waiting behind it.
  if (!unsaved || !failing()) say(form.dataset.busy ?? "Saving…");
  unsaved += 1;
  queue = queue.then(async () => {
    let saved = false;
    try {
      const response = await fetch(form.action, { method: "POST", body, keepalive: true });
      if (!response.ok) throw new Error(await response.text());
      saved = true;
      if ("redraws" in form.dataset) redraw();
      await update();
      if (unsaved === 1 && !failing()) say("Saved");
    } catch (error) {
      const cause = error instanceof TypeError ? "The workbench has stopped." : error.message;
      say(saved ? cause : `Not saved. ${cause}`, true);
      if (!saved && "clears" in form.dataset) form.elements[0].value = [...body.values()][0];
    } finally {
      unsaved -= 1;
    }
  });
}

async function update() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(await response.text());
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const each = (selector, change) => {
    for (const part of document.querySelectorAll(selector)) {
      const next = fresh.getElementById(part.id);
      if (next) change(part, next);
    }
  };
  each("[data-live-list]", (list, next) => {
    const wanted = [...next.children].map(
      (item) => document.getElementById(item.id) ?? item.cloneNode(true),
    );
    for (const item of [...list.children]) if (!wanted.includes(item)) item.remove();
    wanted.forEach((item, at) => {
      if (list.children[at] !== item) list.insertBefore(item, list.children[at] ?? null);
    });
  });
  each("[data-live]", (part, next) => {
    if (part.innerHTML !== next.innerHTML) part.innerHTML = next.innerHTML;
  });
  each("[data-live-value]", (field, next) => {
    if (field !== document.activeElement && unsaved === 1) field.value = next.value;
  });
  mark();
}

document.addEventListener("change", ({ target }) => {
  if (target.form && "onChange" in target.form.dataset) send(target.form);
});
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const risky = form.dataset.confirmIf && document.querySelector(form.dataset.confirmIf);
  if (!risky || confirm("Delete this clip with its notes and tags?")) send(form);
});
// Leaving by a link waits for what is still being saved.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([target])");
  if (!link || !unsaved) return;
  event.preventDefault();
  queue.then(() => failing() || location.assign(link.href));
});
addEventListener("beforeunload", (event) => {
  document.activeElement?.blur();
  if (unsaved > 1) event.preventDefault();
});

for (const kind of ["click", "focusin"]) {
  document.addEventListener(kind, ({ target }) => {
    const row = target.closest("[data-preview]:not(.selected)");
    if (!row) return;
    document.querySelector(".selected")?.classList.remove("selected");
    row.classList.add("selected");
    document.getElementById("preview").contentWindow.location.replace(row.dataset.preview);
  });
}

// Shows in the frame which blocks are clipped and which one is open.
function mark() {
  if (!outlined?.contentDocument) return;
  for (const part of within(outlined.contentDocument, "[data-block]")) {
    const item = document.getElementById(`block-${part.getAttribute("data-block")}`);
    const colour = item.querySelector(".badge") ? "#ffd33d55" : "transparent";
    part.style.cursor = "pointer";
    part.style.boxShadow = `inset 0 0 0 100vmax ${colour}${item.open ? ", 0 0 0 3px #111" : ""}`;
  }
}

function redraw() {
  const top = outlined.contentWindow.scrollY;
  outlined.addEventListener("load", () => outlined.contentWindow.scrollTo(0, top), { once: true });
  outlined.contentWindow.location.reload();
}

function clipAt(event) {
  event.preventDefault();
  const part = Element.prototype.closest.call(event.target, "[data-block]");
  if (!part || !outlined.contentWindow.getSelection().isCollapsed) return;
  const index = part.getAttribute("data-block");
  const item = document.getElementById(`block-${index}`);
  item.dataset.fromPage = "";
  item.open = true;
  item.scrollIntoView({ block: "nearest" });
  const clipper = document.getElementById(`clipper-${index}`);
  if (clipper) send(clipper);
}

for (const frame of document.querySelectorAll("iframe[id]")) {
  const ready = () => {
    const page = frame.contentDocument;
    if (!page) return;
    for (const link of within(page, "a[href]")) link.setAttribute("href", "#");
    const onClick = frame === outlined ? clipAt : (event) => event.preventDefault();
    EventTarget.prototype.addEventListener.call(page, "click", onClick);
    mark();
    frame.dataset.ready = page.URL;
  };
  frame.addEventListener("load", ready);
  ready();
}

for (const item of document.querySelectorAll("[data-index]")) {
  item.addEventListener("toggle", () => {
    mark();
    if (item.open && !("fromPage" in item.dataset)) {
      const [first] = within(outlined.contentDocument, `[data-block="${item.dataset.index}"]`);
      first?.scrollIntoView({ block: "nearest" });
    }
    delete item.dataset.fromPage;
  });
}
