// The files of this folder are joined into one script. Text from the wheel enters the page only
// through append() and setAttribute(), never as markup.

const byId = (id) => document.getElementById(id);
const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
const totalSize = (parts) => sum(parts, (part) => part.size);
const greatest = (items, measure) => items.reduce((most, item) => Math.max(most, measure(item)), 0);
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  for (const child of children.flat()) made.append(child);
  return made;
}

const named = (text) => element("span", "name", text);
const faint = (text) => element("span", "faint", text);
const toned = (tone, text) => element("span", `toned ${tone}`, text);

function formatSize(bytes) {
  if (bytes >= 2 ** 30) return `${(bytes / 2 ** 30).toFixed(2)} GiB`;
  if (bytes >= 2 ** 20) return `${(bytes / 2 ** 20).toFixed(1)} MiB`;
  return bytes >= 2 ** 10 ? `${(bytes / 2 ** 10).toFixed(1)} KiB` : `${bytes} B`;
}

// Returns arrays of the items that share a key, in the order in which each key first occurs.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

// Renders the first `most` items, and says in an element of `tag` how many are left.
function renderSome(items, most, render, tag) {
  const rendered = items.slice(0, most).map(render);
  const rest = items.length - most;
  if (rest > 0) rendered.push(element(tag, "faint", `and ${rest.toLocaleString("en")} more`));
  return rendered;
}

function bar(name, size, largest, colour, onClick) {
  const figure = element("span", "", formatSize(size));
  const row = element("button", `bar ${colour}`, named(name), figure);
  row.style.setProperty("--share", `${(100 * size) / (largest || 1)}%`);
  row.title = `${name}: ${counted(size, "byte")}`;
  row.disabled = !onClick;
  row.onclick = onClick;
  return row;
}

function showLegend(id, labels) {
  for (const [colour, label] of Object.entries(labels))
    byId(id).append(element("span", colour, label));
}
