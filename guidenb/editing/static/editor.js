// Sends what is typed, and shows what the server has merged. No merging is done here.
const POLL_MS = 250, TIMEOUT_MS = 10000;
const STYLE = `
  [data-block] { outline-color: #0002 !important; outline-width: 1px !important; background: none !important }
  [data-name]::before { content: none !important }
  [data-who] { outline: 2px solid var(--who) !important; position: relative !important }
  [data-who]::after { content: attr(data-who); position: absolute; top: 0; right: 0; padding: 1px 6px;
    font: bold 12px/1.4 sans-serif; color: white; background: var(--who); pointer-events: none }
  [contenteditable] { cursor: text; outline: 0; white-space: pre-wrap !important }
  [contenteditable]:is(:hover, :focus) { background: #ffd33d33 }
  [contenteditable]:empty { display: inline-block; min-width: 1em; min-height: 1em; background: #ffd33d66 }`;
const [frame, nameField, others, status] = ["iframe", "#name", "#others", "#status"].map(
  (selector) => document.querySelector(selector));
const colour = (number) => `hsl(${(number * 137) % 360} 70% 35%)`;

async function post(path, body) {
  const headers = { "Content-Type": "application/json" }, signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(path, { method: "POST", headers, body, signal });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { refused: true });
  return response.json();
}

await new Promise((loaded) => Object.assign(frame, { onload: loaded, src: "/page" }));
const page = frame.contentDocument;
// An <img name="getElementById"> of the page's would hide the method of that name.
const call = (method, ...values) => Document.prototype[method].call(page, ...values);
const joined = await post("/join");
const texts = new Map(), versions = {};
let edits = {}, sending = false, composing = null, undoable = true, marked = [];

nameField.value = localStorage.getItem("name") ?? "";
nameField.oninput = () => localStorage.setItem("name", nameField.value);
call("querySelector", "head").append(Object.assign(document.createElement("style"), { textContent: STYLE }));
for (const link of call("querySelectorAll", "a")) link.draggable = false;
for (const kind of ["click", "drop"]) call("addEventListener", kind, (event) => event.preventDefault());
onbeforeunload = (event) => { if (sending || Object.keys(edits).length) event.preventDefault(); };

for (const [at, known] of Object.entries(joined.texts)) {
  const element = call("getElementById", joined.prefix + at), text = { at, element, known };
  const hasLines = joined.preformatted.includes(+at);
  texts.set(at, text);
  Object.assign(element, { textContent: known, contentEditable: "plaintext-only" });
  element.addEventListener("compositionstart", () => { composing = text; });
  element.addEventListener("compositionend", () => { composing = null; record(text); });
  element.addEventListener("input", () => composing === text || record(text));
  element.addEventListener("beforeinput", (event) => {
    // The browser's undo goes by positions, so after others' edits it would remove the wrong words.
    const isLine = /^insert(Paragraph|LineBreak)/.test(event.inputType);
    if (isLine ? !hasLines : event.inputType.startsWith("history") && !undoable) event.preventDefault();
  });
  element.addEventListener("paste", (event) => {
    event.preventDefault();
    const pasted = event.clipboardData.getData("text/plain").replace(/\r\n?/g, "\n");
    call("execCommand", "insertText", false, hasLines ? pasted : pasted.replace(/[\t\n]+/g, " "));
  });
}

// Note one change as a splice, in code points. The caret settles where a repeated letter went in.
function record(text) {
  const before = [...text.known], after = [...text.element.textContent];
  const selection = call("getSelection"), tail = call("createRange");
  tail.selectNodeContents(text.element);
  if (text.element.contains(selection.focusNode)) tail.setStart(selection.focusNode, selection.focusOffset);
  const shortest = Math.min(before.length, after.length), most = Math.min(shortest, [...`${tail}`].length);
  let start = 0, end = 0;
  while (end < most && before.at(-1 - end) === after.at(-1 - end)) end++;
  while (start + end < shortest && before[start] === after[start]) start++;
  if (text.known === text.element.textContent) return;
  (edits[text.at] ??= []).push([start, before.length - start - end, after.slice(start, after.length - end).join("")]);
  Object.assign(text, { known: text.element.textContent, typedIn: true });
  if (!status.className) status.textContent = "Saving";
}

// Editing the text node, and not replacing it, keeps the caret among the same words.
function apply(text, splices) {
  const { element } = text;
  element.normalize();
  if (element.childNodes.length !== 1 || element.firstChild.nodeType !== Node.TEXT_NODE) element.replaceChildren(text.known);
  const node = element.firstChild;
  for (const [start, removed, added] of splices) {
    const [first, last] = [start, start + removed].map((count) => [...node.data].slice(0, count).join("").length);
    node.replaceData(first, last - first, added);
    undoable &&= !text.typedIn;
  }
  text.known = node.data;
}

function showOthers(people) {
  for (const block of marked.splice(0)) delete block.dataset.who;
  others.replaceChildren(...people.map(({ number, name, at }) => {
    const block = texts.get(`${at}`)?.element.closest("[data-block]");
    if (block) {
      block.dataset.who = block.dataset.who ? `${block.dataset.who}, ${name}` : name;
      block.style.setProperty("--who", colour(number));
      marked.push(block);
    }
    return Object.assign(document.createElement("span"), { textContent: name, style: `background: ${colour(number)}` });
  }));
}

// A message that fails is sent again unchanged, since it may have arrived.
for (let message = null; ; await new Promise((wake) => setTimeout(wake, POLL_MS))) {
  if (!message) {
    const at = call("querySelector", "[contenteditable]:focus")?.id.slice(joined.prefix.length) ?? null;
    message = JSON.stringify({ id: joined.id, name: nameField.value, at, versions, edits });
    [sending, edits] = [Object.keys(edits).length > 0, {}];
  }
  try {
    const answer = await post("/sync", message);
    [message, sending] = [null, false];
    Object.assign(versions, answer.versions);
    for (const [at, [version, splices]] of Object.entries(answer.news)) {
      // The splices do not fit a text that has been typed in since. The next answer will.
      if (edits[at] || composing?.at === at) continue;
      apply(texts.get(at), splices);
      versions[at] = version;
    }
    showOthers(answer.others);
    Object.assign(status, { className: "", textContent: Object.keys(edits).length ? "Saving" : "Saved" });
  } catch (error) {
    const cause = error.refused ? error.message : "No connection. Keep this tab open, and go on typing.";
    Object.assign(status, { className: "warning", textContent: `Not saved. ${cause}` });
  }
}
