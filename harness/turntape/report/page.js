// The report's search, keys and detail pane. Captured text enters the page only as text nodes.
"use strict";

const [form, grid, pane, count, nothing] = ["filters", "grid", "detail", "count", "nothing"].map((id) =>
  document.getElementById(id),
);
const cells = [...grid.querySelectorAll("button")];
let current = null; // The grid's one tab stop.
let opened = null;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const unpacked = new Map();
async function detailOf(cell) {
  const name = cell.id.split("/")[2];
  if (!unpacked.has(name)) {
    const bytes = Uint8Array.from(atob(document.getElementById(`packed:${name}`).text), (c) => c.charCodeAt(0));
    const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(name, new Response(text).json());
  }
  return (await unpacked.get(name))[cell.id];
}

// Filters

let filtering = 0;
async function filter() {
  const turn = ++filtering;
  const wanted = new FormData(form);
  const [cli, kinds] = [wanted.get("cli"), wanted.getAll("kind")];
  const words = wanted.get("search").toLowerCase().split(/\s+/).filter(Boolean);
  const shown = new Set();
  for (const cell of cells) {
    const data = cell.dataset;
    if (cli && !cell.id.startsWith(`${cli}/`)) continue;
    if (kinds.length && !kinds.includes(data.kind)) continue;
    if (["cause", "format", "provenance"].some((key) => wanted.get(key) && wanted.get(key) !== data[key])) continue;
    if (["changed", "unmet"].some((key) => wanted.has(key) && !(key in data))) continue;
    let text = `${cell.id} ${data.kind} ${data.cause} ${cell.title}`;
    if (words.length && wanted.has("output")) {
      const { streams = {} } = await detailOf(cell);
      if (turn !== filtering) return;
      text += Object.values(streams).flatMap((lines) => lines.map((line) => `\n${line[1]}`));
    }
    text = text.toLowerCase();
    if (words.every((word) => text.includes(word))) shown.add(cell);
  }
  const others = [...grid.rows[0].cells].map((head) => Boolean(cli && head.dataset.cli && head.dataset.cli !== cli));
  for (const cell of cells) cell.hidden = !shown.has(cell);
  for (const row of grid.rows) {
    [...row.cells].forEach((box, column) => (box.hidden = others[column]));
    row.hidden = row.rowIndex > 0 && !row.querySelector("button:not([hidden])");
  }
  count.textContent = `${shown.size < cells.length ? `${shown.size} of ` : ""}${cells.length} entries`;
  nothing.hidden = shown.size > 0;
  if (!shown.has(current)) makeCurrent([...shown][0]);
}

// The detail pane

function streamOf(lines) {
  const box = element("div", { className: "stream" });
  let last = 0;
  for (const [number, text, deciding] of lines) {
    if (number > last + 1) box.append(element("p", {}, `${number - last - 1} lines are left out`));
    const summary = element("summary", { title: deciding ? "This line decided the verdict" : "" }, text);
    summary.dataset.number = last = number;
    box.append(element("details", { className: deciding ? "deciding" : "", open: deciding }, summary));
  }
  return box;
}

function changesOf({ previous, changes }) {
  const heading = element("h3", {}, `${changes.length ? "Changes" : "No changes"} since ${previous}`);
  const levels = [...Map.groupBy(changes, (change) => change[0])].map(([title, group], rank) => {
    const rows = group.flatMap(([, place, change, before, after]) => [
      element("div", { className: "where" }, `${place} `, element("span", {}, change)),
      before === null ? "" : element("del", {}, before),
      after === null ? "" : element("ins", {}, after),
    ]);
    const open = rank === 0 || !title.startsWith("Added");
    return element("details", { className: "changes", open }, element("summary", {}, `${title} (${group.length})`), ...rows);
  });
  return [heading, ...levels];
}

async function show(cell) {
  opened?.removeAttribute("aria-current");
  opened = cell;
  cell.setAttribute("aria-current", "true");
  history.replaceState(null, "", `#${cell.id}`);
  const entry = await detailOf(cell);
  if (opened !== cell) return;
  const verdict = element("span", { className: "chip" }, entry.verdict);
  verdict.dataset.kind = cell.dataset.kind;
  const facts = Object.entries(entry.facts).flatMap(([key, value]) => [element("dt", {}, key), element("dd", {}, value)]);
  pane.replaceChildren(
    element("button", { onclick: hide }, "Close"),
    element("h2", {}, cell.id),
    verdict,
    element("p", {}, entry.description ?? ""),
    entry.command ? element("pre", {}, entry.command) : "",
    element("dl", {}, ...facts),
    ...Object.entries(entry.streams ?? {}).flatMap(([name, lines]) => [element("h3", {}, name), streamOf(lines)]),
    ...(entry.previous ? changesOf(entry) : []),
  );
  pane.hidden = false;
  pane.scrollTop = 0;
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function hide() {
  opened?.removeAttribute("aria-current");
  opened = null;
  pane.hidden = true;
  history.replaceState(null, "", "#");
  current?.focus();
}

// Keys

function makeCurrent(cell) {
  if (current) current.tabIndex = -1;
  current = cell;
  if (cell) cell.tabIndex = 0;
}

const visibleIn = (row) => [...row.querySelectorAll("button:not([hidden])")];
const columnOf = (cell) => cell.parentElement.cellIndex;

function across(step) {
  const row = visibleIn(current.closest("tr"));
  return row[Math.max(0, Math.min(row.length - 1, row.indexOf(current) + step))];
}

function down(step) {
  const rows = [...grid.tBodies[0].rows].filter((row) => !row.hidden);
  const row = rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(current.closest("tr")) + step))];
  const distance = (cell) => Math.abs(columnOf(cell) - columnOf(current));
  return visibleIn(row).sort((a, b) => distance(a) - distance(b))[0];
}

const MOVES = {
  ArrowLeft: [across, -1],
  ArrowRight: [across, 1],
  Home: [across, -Infinity],
  End: [across, Infinity],
  ArrowUp: [down, -1],
  ArrowDown: [down, 1],
  PageUp: [down, -15],
  PageDown: [down, 15],
};

document.addEventListener("keydown", (event) => {
  const searching = event.target === form.search;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "/" && !searching) {
    form.search.focus();
  } else if (event.key === "Escape" && opened && !searching) {
    hide();
  } else if (searching && ["Enter", "ArrowDown"].includes(event.key)) {
    current?.focus();
  } else if (event.target === current && event.key in MOVES) {
    const [move, step] = MOVES[event.key];
    makeCurrent(move(step));
    current.focus();
    if (opened) show(current);
  } else {
    return;
  }
  event.preventDefault();
});

grid.addEventListener("click", (event) => {
  const cell = event.target.closest("button");
  if (cell) {
    makeCurrent(cell);
    show(cell);
  }
});
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());

function followLink() {
  const cell = cells.find(({ id }) => `#${id}` === location.hash);
  cell?.focus();
  cell?.click();
}
window.addEventListener("hashchange", followLink);
makeCurrent(cells[0]);
followLink();
