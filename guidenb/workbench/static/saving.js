// Sends each form as soon as it changes, then brings the page up to date.
// Only what differs is replaced, so that typing, focus and scrolling go on undisturbed.
"use strict";

const statusLine = document.getElementById("status");
const undoForm = document.getElementById("undo");
const failing = () => statusLine.className === "warning";
const CLIENT_ATTRIBUTES = ["open", "aria-current", "data-ready"];
const undos = [];
const edited = new WeakSet(); // Fields with text that has not been sent.
let queue = Promise.resolve();
let unsaved = 0;
let lastSent = null;
let released = Promise.resolve(); // Pending while a mouse button or a finger is down.

function say(text, failed = false) {
  statusLine.textContent = text;
  statusLine.className = failed ? "warning" : "quiet";
}

function offerUndo() {
  undoForm.hidden = !undos.length;
  undoForm.action = undos.at(-1)?.undo ?? "";
  undoForm.elements[0].textContent = `Undo ${undos.at(-1)?.what}`;
}

function send(form, button) {
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form));
  const clears = "clears" in form.dataset;
  const typed = form.elements[0].value;
  // Enter fires both "change" and "submit".
  if ((clears && !typed.trim()) || (unsaved && lastSent === `${action} ${body}`)) return;
  lastSent = `${action} ${body}`;
  for (const field of form.elements) edited.delete(field);
  if (clears) form.reset();
  // A failure stays in view, whatever becomes of the actions that were waiting behind it.
  if (!unsaved || !failing()) say(form.dataset.busy ?? "Saving…");
  if (form === undoForm) undos.pop();
  unsaved += 1;
  queue = queue.then(async () => {
    let saved = false;
    try {
      // Browsers refuse a `keepalive` request of over 64 kB.
      const keepalive = `${body}`.length < 60_000;
      const response = await fetch(action, { method: "POST", body, keepalive });
      if (!response.ok) throw new Error(await response.text());
      saved = true;
      const answer = await response.json();
      if (answer.undo) undos.push(answer);
      if ("resets" in form.dataset) form.reset();
      await update();
      if (unsaved === 1 && !failing()) say("Saved");
    } catch (error) {
      const cause = error instanceof TypeError ? "The workbench has stopped." : error.message;
      if (!saved && clears) form.elements[0].value ||= typed;
      await update().catch(() => showSaved(form));
      say(saved ? cause : `Not saved. ${cause}`, true);
    } finally {
      unsaved -= 1;
      offerUndo();
    }
  });
}

// Puts the saved value back in a field that saves itself, unless it is being typed in.
function showSaved(form) {
  if (!form.matches("[data-on-change]:not([data-clears])")) return;
  if (![...form.elements].some((field) => edited.has(field))) form.reset();
}

async function update() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(await response.text());
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  await released; // A button that moves between the press and the release gets no click.
  patch(document.querySelector("main"), fresh.querySelector("main"));
  if (unsaved <= 1) [...document.forms].forEach(showSaved);
  document.dispatchEvent(new Event("updated"));
}

function patch(node, next) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== next.data) node.data = next.data;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (CLIENT_ATTRIBUTES.includes(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const kind = (child) =>
    [child.nodeName, ...["id", "action", "src"].map((name) => child.getAttribute?.(name))].join();
  const spare = Map.groupBy(node.childNodes, kind);
  const pairs = [...next.childNodes].map((child) => [spare.get(kind(child))?.shift(), child]);
  for (const child of [...spare.values()].flat()) child.remove();
  let place = node.firstChild;
  for (const [old, child] of pairs) {
    // Text is moved, and never an element past it, since moving an element takes its focus away.
    while (old?.nodeType === Node.ELEMENT_NODE && place?.nodeType === Node.TEXT_NODE) {
      const text = place;
      place = place.nextSibling;
      text.remove();
    }
    if (old && old === place) place = place.nextSibling;
    else node.insertBefore(old ?? child, place);
    if (old) patch(old, child);
  }
}

document.addEventListener("pointerdown", ({ target }) => {
  if (target.closest("select")) return; // Its menu takes the release.
  released = new Promise((release) => {
    for (const kind of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
      addEventListener(kind, () => setTimeout(release), { once: true });
    }
  });
});
document.addEventListener("input", ({ target }) => edited.add(target));
document.addEventListener("change", ({ target }) => {
  if (target.form && "onChange" in target.form.dataset) send(target.form);
});
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  const question = event.target.dataset.confirm;
  if (!question || confirm(question)) send(event.target, event.submitter);
});
document.addEventListener("click", (event) => {
  // The second click of a double click may land on the button that took the first one's place.
  if (event.detail > 1 && event.target.closest("button")) return event.preventDefault();
  // Leaving by a link waits for what is still being saved.
  const link = event.target.closest("a[href]:not([target])");
  if (!link || !unsaved) return;
  event.preventDefault();
  queue.then(() => failing() || location.assign(link.href));
});
addEventListener("beforeunload", (event) => {
  document.activeElement?.blur();
  if (unsaved > 1) event.preventDefault();
});
// Another tab or a spreadsheet may have changed the work.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !unsaved) queue = queue.then(update).catch(() => {});
});

// Ticking pages: all at once, or a run of them with Shift.
let lastTicked = null;
document.addEventListener("click", ({ target, shiftKey }) => {
  if (target.name !== "pages") return;
  const [all, ...boxes] = document.querySelectorAll("[type=checkbox][name=pages]");
  const ends = [target, shiftKey && boxes.includes(lastTicked) ? lastTicked : target];
  const [from, to] = ends.map((box) => boxes.indexOf(box)).sort((a, b) => a - b);
  for (const box of target === all ? boxes : boxes.slice(from, to + 1)) box.checked = target.checked;
  if (target !== all) all.checked = false;
  lastTicked = target;
});
