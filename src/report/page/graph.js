// The library graph, and the needs of the box that is chosen in it.

const GRAPH_COLOURS = {
  violet: "Extension module or program",
  blue: "Library in the wheel",
  green: "From a requirement or another wheel",
  grey: "From the system or the GPU driver",
  red: "Missing",
};
const SOURCES = {
  wheel: ["blue", "in the wheel"],
  companion: ["green", "from --with"],
  requirement: ["green", "from a requirement"],
  system: ["grey", "from the system"],
  excluded: ["grey", "excluded"],
  driver: ["grey", "from the GPU driver"],
  missing: ["red", "missing"],
};
const LINE_HEIGHT = 17;
const LETTER_WIDTH = 7.3;
const MOST_LINES = 8;
const MOST_LETTERS = 32;

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children.flat()) made.append(child);
  return made;
}

// Without a module's suffix, or the hash and the version of a bundled library.
function shortLabel(path) {
  const label = baseName(path).replace(/\.(cpython-|cp3|pypy|abi3).*(so|pyd)$|-[0-9a-f]{8}\b.*/, "");
  return label.length > MOST_LETTERS ? `${label.slice(0, MOST_LETTERS - 1)}…` : label;
}

// One node for each binary and for each library outside the wheel.
function graphNodes(binaries, withSystem) {
  const nodes = new Map();
  const nodeOf = (source, name, fields) => {
    const key = `${source} ${name}`;
    if (!nodes.has(key)) {
      const links = { targets: new Set(), opens: new Set(), users: [] };
      nodes.set(key, { id: nodes.size, name, colour: SOURCES[source][0], ...links, ...fields });
    }
    return nodes.get(key);
  };
  for (const binary of binaries) {
    const colour = binary.kind === "library" ? "blue" : "violet";
    nodeOf("wheel", binary.member, { binary, colour });
  }
  for (const binary of binaries) {
    const user = nodeOf("wheel", binary.member);
    for (const need of binary.needs.filter(({ source }) => withSystem || source !== "system")) {
      const target = nodeOf(need.source, need.member ?? need.name, { need });
      target.users.push(binary.member);
      user.targets.add(target);
      if (need.dlopen) user.opens.add(target);
    }
  }
  return [...nodes.values()];
}

// Nodes that would be drawn alike share a box, so that a hundred extension modules take one.
function graphBoxes(nodes) {
  removeShortcuts(nodes);
  const sources = new Map(nodes.map((node) => [node, []]));
  for (const node of nodes) for (const target of node.targets) sources.get(target).push(node.id);
  const likeness = (node) =>
    [node.colour, sources.get(node), [...node.targets].map(({ id }) => id).sort()].join(" ");
  const boxOf = new Map();
  const boxes = groupBy(nodes, likeness).map((alike) => {
    const lines = alike.map(({ name }) => shortLabel(name));
    if (lines.length > MOST_LINES)
      lines.splice(MOST_LINES - 1, Infinity, `and ${lines.length - MOST_LINES + 1} more`);
    const width = greatest(lines, (line) => line.length) * LETTER_WIDTH + 20;
    const box = { nodes: alike, lines, width, height: lines.length * LINE_HEIGHT + 12 };
    for (const node of alike) boxOf.set(node, box);
    return box;
  });
  for (const box of boxes)
    box.targets = new Set([...box.nodes[0].targets].map((node) => boxOf.get(node)));
  return boxes;
}

// The layout runs downwards. One that is to run to the right is made for boxes on their sides, and
// mirrored in the diagonal.
function layOutSideways(boxes) {
  const turn = (box) => Object.assign(box, { width: box.height, height: box.width });
  boxes.forEach(turn);
  return turn({ ...layOut(boxes), isSideways: true });
}

function drawEdge(stops, isSideways) {
  const at = (x, y) => (isSideways ? `${y},${x}` : `${x},${y}`);
  const [from, to] = [stops[0], stops.at(-1)];
  let path = `M${at(from.x, from.top + from.height)}`;
  stops.slice(1).forEach((stop, index) => {
    const { x, bottom } = stops[index];
    const middle = bottom + ROW_GAP / 2;
    path += `L${at(x, bottom)}C${at(x, middle)} ${at(stop.x, middle)} ${at(stop.x, stop.top)}`;
  });
  const isOpened = from.nodes[0].opens.has(to.nodes[0]);
  return svgElement("path", { d: path, class: isOpened ? "dlopen" : "" });
}

function drawBox(box, isSideways) {
  const { nodes, lines } = box;
  const order = (across, along) => (isSideways ? [along, across] : [across, along]);
  const [left, top] = order(box.x - box.width / 2, box.top);
  const [width, height] = order(box.width, box.height);
  const names = nodes.slice(0, 40).map(({ name }) => name);
  return svgElement(
    "g",
    { class: nodes[0].colour, tabindex: 0, role: "button" },
    svgElement("title", {}, names.join("\n")),
    svgElement("rect", { x: left, y: top, width, height, rx: 6 }),
    lines.map((line, index) =>
      svgElement("text", { x: left + 10, y: top + 2 + (index + 1) * LINE_HEIGHT }, line),
    ),
  );
}

function renderRow(tag, contents) {
  const cells = contents.map((content) => element(tag, "", content));
  return element("tr", "", cells);
}

function renderNeed({ name, dlopen, source, member, how, tried, machine }) {
  const place =
    source === "wheel"
      ? named(member)
      : element("span", source === "missing" ? "toned error" : "", SOURCES[source][1]);
  const why = tried?.length ? `tried ${tried.join("; ")}` : (how ?? "");
  const when = faint(`${dlopen ? " by dlopen" : ""}${machine ? ` on ${machine}` : ""}`);
  return renderRow("td", [[named(name), when], place, faint(why)]);
}

function renderNode({ name, binary, need, users }) {
  const what = binary
    ? `${[binary.kind, binary.machines ?? []].flat().join(", ")}, ` +
      `maps ${formatSize(binary.mapped_span)}`
    : [SOURCES[need.source][1], need.how ?? []].flat().join(": ");
  const panel = element("div", "panel", element("strong", "name", name), " ", faint(what));
  if (users.length > 0)
    panel.append(element("p", "name faint", `needed by ${users.map(baseName).join(", ")}`));
  if (binary?.needs.length) {
    const head = renderRow("th", ["Needs", "Resolves to", "Why"]);
    panel.append(element("table", "", head, binary.needs.map(renderNeed)));
  }
  return panel;
}

function drawGraph(binaries) {
  const [down, right] = [layOut, layOutSideways].map((arrange) =>
    arrange(graphBoxes(graphNodes(binaries, byId("system").checked))),
  );
  const { boxes, edges, width, height, isSideways } =
    down.width <= Math.max(byId("graph").clientWidth, right.width) ? down : right;
  const paths = edges.map((stops) => drawEdge(stops, isSideways));
  const shapes = boxes.map((box) => drawBox(box, isSideways));
  const choose = (chosen) => {
    shapes.forEach((shape, index) => shape.classList.toggle("chosen", boxes[index] === chosen));
    paths.forEach((path, index) => path.classList.toggle("chosen", edges[index].includes(chosen)));
    byId("needs").replaceChildren(...renderSome(chosen.nodes, 200, renderNode, "p"));
  };
  shapes.forEach((shape, index) => (shape.onclick = shape.onfocus = () => choose(boxes[index])));
  const arrow = svgElement(
    "marker",
    { id: "arrow", refX: 5, refY: 2.5, markerWidth: 5, markerHeight: 5, orient: "auto" },
    svgElement("polygon", { points: "0,0 5,2.5 0,5" }),
  );
  const picture = svgElement("svg", { viewBox: `0 0 ${width} ${height}` }, arrow, paths, shapes);
  // It shrinks to fit, but scrolls rather than become illegible.
  Object.assign(picture.style, { maxWidth: `${width}px`, minWidth: `${0.75 * width}px` });
  byId("graph").replaceChildren(picture);
  byId("needs").replaceChildren();
}

function showLibraries({ binaries }) {
  byId("libraries").hidden = binaries.length === 0;
  if (binaries.length === 0) return;
  byId("system").onchange = () => drawGraph(binaries);
  showLegend("graph-legend", GRAPH_COLOURS);
  drawGraph(binaries);
}
