// Works the frames that show pages, from outside, since no script runs in them.
"use strict";

const outlined = () => document.getElementById("outlined");
// A page's named images and fields hide the methods of its own document and forms.
const within = (page, selector) => Document.prototype.querySelectorAll.call(page, selector);
const closest = (element, selector) => Element.prototype.closest.call(element, selector);
const listen = (page, kind, handler) => EventTarget.prototype.addEventListener.call(page, kind, handler);
const itemOf = (part) => document.querySelector(`[data-index="${part.getAttribute("data-block")}"]`);
const DOUBLE_CLICK_MS = 500; // The usual default of operating systems.
let waiting = null; // A clip that waits to see whether its click selects a word.
let scrolled = null; // Where the outlined page was, for when it is drawn again.

function scrollFrame(frame, element, margin = 8) {
  const view = frame.contentWindow;
  view.scrollTo(0, view.scrollY + element.getBoundingClientRect().top - margin);
}

// Shows in the frame which blocks are clipped and which one is open.
function markBlocks() {
  if (!outlined()?.contentDocument) return;
  const items = document.querySelectorAll("[data-index]");
  for (const part of within(outlined().contentDocument, "[data-block]")) {
    const item = items[part.getAttribute("data-block")];
    const colour = item?.querySelector(".badge") ? "#ffd33d55" : "transparent";
    part.style.cursor = "pointer";
    part.style.boxShadow = `inset 0 0 0 100vmax ${colour}${item?.open ? ", 0 0 0 3px #111" : ""}`;
  }
}

function showBlock(item) {
  const [first] = within(outlined().contentDocument, `[data-block="${item.dataset.index}"]`);
  if (first) scrollFrame(outlined(), first, 40);
}

function endWait(clips = true) {
  clearTimeout(waiting?.timer);
  const clipper = waiting?.item.querySelector(".clipper");
  waiting = null;
  if (clips && clipper) send(clipper);
}

function clipAt(event) {
  const part = closest(event.target, "[data-block]");
  if (!part || event.detail > 1 || !outlined().contentWindow.getSelection().isCollapsed) return;
  const item = itemOf(part);
  item.open = true;
  item.scrollIntoView({ block: "nearest" });
  endWait();
  waiting = { item, timer: setTimeout(endWait, DOUBLE_CLICK_MS) };
}

function ready(frame) {
  const page = frame.contentDocument;
  if (!page || page.URL === "about:blank" || page.readyState !== "complete") return;
  for (const link of within(page, "a[href]")) link.setAttribute("href", "#");
  listen(page, "click", (event) => {
    if (closest(event.target, "summary") && !closest(event.target, "a")) return;
    event.preventDefault();
    if (frame === outlined()) clipAt(event);
  });
  const [[start], [body]] = [within(page, "[data-start]"), within(page, "body")];
  if (start) {
    body.style.setProperty("padding-bottom", "90vh", "important"); // Room to scroll to it.
    scrollFrame(frame, start, frame === outlined() ? 40 : 8);
  }
  if (frame === outlined()) {
    const linked = document.getElementById(location.hash.slice(1))?.closest("[data-index]");
    if (scrolled !== null) frame.contentWindow.scrollTo(0, scrolled);
    else if (linked) {
      linked.open = true;
      showBlock(linked);
    }
    listen(page, "scroll", () => (scrolled = frame.contentWindow.scrollY));
    listen(page, "mousedown", (event) => endWait(event.detail === 1));
    markBlocks();
  }
  frame.dataset.ready = page.URL;
}

document.addEventListener("load", ({ target }) => target.tagName === "IFRAME" && ready(target), true);
document.querySelectorAll("iframe").forEach(ready);
document.addEventListener("updated", markBlocks);
document.addEventListener("toggle", markBlocks, true);
document.addEventListener("pointerdown", () => endWait());
addEventListener("beforeunload", () => endWait());

for (const kind of ["click", "focusin"]) {
  document.addEventListener(kind, ({ target }) => {
    const item = target.closest("summary")?.closest("[data-index]:not([open])");
    if (item && kind === "click") showBlock(item);
    const row = target.closest("[data-preview]:not([aria-current])");
    if (!row) return;
    document.querySelector("main [aria-current]")?.removeAttribute("aria-current");
    row.setAttribute("aria-current", "true");
    document.getElementById("preview").contentWindow.location.replace(row.dataset.preview);
  });
}
