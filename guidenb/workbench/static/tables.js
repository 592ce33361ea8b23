// Shows a cell's source on its page, and takes the value that is pointed at there.
"use strict";

const main = document.querySelector("main");
const pointed = document.getElementById("pointed");
const teach = document.getElementById("teach");
const addressButton = document.getElementById("address");
const FRAME_STYLE = `
  mark { background: none; color: inherit }
  mark, img { cursor: pointer }
  :is(mark, img):hover { outline: 1px solid #0969da }
  img:not([src]) { display: inline-block; min-width: 24px; min-height: 24px; border: 1px dashed #999 }
  [data-cells] { background: #dafbe1 }
  [data-source] { background: #ffd33d; outline: 2px solid #9a6700 }
  [data-picked] { background: #b6e3ff; outline: 2px solid #0969da }`;
let shown = { page: null, drawing: null };
let cell = null; // The id of the chosen one.
let address = "";

function flag(attribute, elements) {
  for (const old of within(pointed.contentDocument, `[${attribute}]`)) old.removeAttribute(attribute);
  for (const element of elements) element.setAttribute(attribute, "");
}

function highlight() {
  const chosen = document.getElementById(cell);
  const selector = `[data-cells~="${chosen?.dataset.cell}"]`;
  const sources = [...within(pointed.contentDocument, selector)];
  flag("data-source", sources);
  document.getElementById("unprinted").hidden = !chosen?.textContent || sources.length > 0;
  return sources[0];
}

function pick(element, value, link = "") {
  flag("data-picked", element ? [element] : []);
  if (!teach) return;
  teach.elements.value.value = value.replace(/\s+/g, " ").trim();
  address = link;
  addressButton.disabled = !link;
}

function show(page) {
  const { drawing, pages } = main.dataset;
  if (teach) teach.elements.page.value = page;
  if (page !== shown.page || drawing !== shown.drawing) {
    const top = page === shown.page ? pointed.contentWindow.scrollY : null;
    if (page !== shown.page) pick(null, "");
    shown = { page, drawing, top };
    delete pointed.dataset.ready;
    pointed.contentWindow.location.replace(`${pages}${page}?drawing=${drawing}`);
  }
}

function onClick({ target }) {
  const selected = `${pointed.contentWindow.getSelection()}`.trim();
  const element = closest(target, "mark, img");
  const link = closest(target, "a")?.getAttribute("data-address");
  if (selected) pick(null, selected, link);
  else if (element) pick(element, element.getAttribute("data-address") ?? element.textContent, link);
}

pointed.addEventListener("load", () => {
  const page = pointed.contentDocument;
  within(page, "body")[0].insertAdjacentHTML("beforeend", `<style>${FRAME_STYLE}</style>`);
  listen(page, "click", onClick);
  const first = highlight() ?? within(page, "[data-cells]")[0];
  if (shown.top !== null) pointed.contentWindow.scrollTo(0, shown.top);
  else if (first) scrollFrame(pointed, first, 80);
});

document.addEventListener("focusin", ({ target }) => {
  if (!target.matches("tbody td")) return;
  document.querySelector("main [aria-current]")?.removeAttribute("aria-current");
  target.setAttribute("aria-current", "true");
  cell = target.id;
  if (teach && target.dataset.column) teach.elements.column.value = target.dataset.column;
  const loaded = shown.page === target.parentNode.dataset.page;
  show(target.parentNode.dataset.page);
  const source = loaded && highlight();
  const top = source && source.getBoundingClientRect().top;
  if (source && (top < 0 || top > pointed.clientHeight - 40)) scrollFrame(pointed, source, 80);
});

addressButton?.addEventListener("click", () => (teach.elements.value.value = address));

function follow() {
  const page = shown.page ?? document.querySelector("[data-page]")?.dataset.page;
  if (page) show(page);
}
document.addEventListener("updated", follow);
follow();
