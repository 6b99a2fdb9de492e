// Keeps the page in step with the daemon. The server draws and escapes everything; this only swaps it in.

const PAUSE = 150; // milliseconds between looks
const HIDDEN_PAUSE = 3000;

const main = document.querySelector("main");
const problem = document.querySelector("#problem");
const gone = document.querySelector("#gone").innerHTML;
const drawnFrom = new WeakMap(); // the markup that each section came as
let version = "";
let wake = () => {};
let isPressed = false; // a link that is replaced between press and release would lose its click

function show(html) {
  const incoming = document.createElement("template");
  incoming.innerHTML = html;
  const sections = [...incoming.content.children];
  const ids = new Set(sections.map((section) => section.id));
  for (const old of [...main.children]) if (!ids.has(old.id)) old.remove();
  sections.forEach((section, position) => {
    const old = document.getElementById(section.id);
    if (old && drawnFrom.get(old) === section.outerHTML) return;
    drawnFrom.set(section, section.outerHTML);
    if (old) replace(old, section);
    else main.insertBefore(section, main.children[position] ?? null);
  });
}

// What the reader has opened, scrolled or focused stays so.
function replace(old, section) {
  const opened = [...old.querySelectorAll("details[open]")].map((details) => details.id);
  const offsets = [...old.querySelectorAll(".scroll")].map((box) => [box.scrollLeft, box.scrollTop]);
  const focused = [...old.querySelectorAll("a, summary")].indexOf(document.activeElement);
  for (const details of section.querySelectorAll("details")) details.open = opened.includes(details.id);
  old.replaceWith(section);
  section.querySelectorAll(".scroll").forEach((box, index) => offsets[index]?.some(Boolean) && box.scrollTo(...offsets[index]));
  section.querySelectorAll("a, summary")[focused]?.focus({ preventScroll: true });
}

function explain(html) {
  if (drawnFrom.get(problem) !== html) problem.innerHTML = html;
  drawnFrom.set(problem, html);
  main.classList.toggle("stale", Boolean(html));
  if (html) document.querySelector("#loading")?.remove();
}

async function look() {
  const query = location.search;
  const reply = await fetch(`view${query}`, { headers: { "X-Version": version } });
  const html = await reply.text();
  if (query !== location.search || isPressed) return;
  if (reply.status === 403) return explain(gone); // another dashboard has the port now
  explain(reply.ok ? "" : html);
  if (reply.status !== 200) return;
  show(html);
  version = reply.headers.get("X-Version");
}

function lookAfresh() {
  version = "";
  wake();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-stay]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  lookAfresh();
});
addEventListener("popstate", lookAfresh);
addEventListener("pointerdown", (event) => (isPressed = !event.button && Boolean(event.target.closest("a, summary"))));
for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, () => (isPressed = false));
document.addEventListener("visibilitychange", () => wake());

async function follow() {
  for (;;) {
    await look().catch(() => explain(gone));
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, document.hidden ? HIDDEN_PAUSE : PAUSE);
    });
  }
}

follow();
