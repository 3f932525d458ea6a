// Sizes as nested rectangles: folder, file, section, GPU target.

const SIZE_COLOURS = {
  green: "GPU code",
  blue: "Machine code",
  amber: "Symbols and debug information",
  violet: "Other sections",
  grey: "Other files",
};
const TITLE_HEIGHT = 20;
const SMALLEST_TILE = 150; // in square pixels

const isFatbin = (section) => section === ".nv_fatbin" || section === ".hip_fatbin";

function sectionColour(name, executable) {
  if (name.endsWith("fatbin")) return "green";
  if (executable) return "blue";
  return /^(\.|__)(z?debug|symtab|strtab|dynsym|dynstr)/.test(name) ? "amber" : "violet";
}

// A part's children add up to it, so what they leave over becomes one more.
function sizedPart(name, size, colour, children = []) {
  const rest = size - totalSize(children);
  if (children.length > 0 && rest > 0)
    children.push(sizedPart("(headers and padding)", rest, "violet"));
  return { name, size, colour, children: children.sort((a, b) => b.size - a.size) };
}

function binaryParts({ sections, gpu_targets }) {
  const isAmd = (target) => !/^(sm|compute)_/.test(target.name);
  return sections.map(({ name, size, executable }) => {
    const targets = gpu_targets.filter(
      (target) => isFatbin(name) && isAmd(target) === (name === ".hip_fatbin"),
    );
    const children = targets.map((target) => sizedPart(target.name, target.size, "green"));
    return sizedPart(name, size, sectionColour(name, executable), children);
  });
}

// `files` have the `steps` of their paths. A folder that holds one thing is merged with it.
function folderParts(files, depth) {
  const isHere = (file) => file.steps.length === depth + 1;
  const parts = files.filter(isHere).map((file) => ({ ...file.part, name: file.steps[depth] }));
  const deeper = files.filter((file) => !isHere(file));
  for (const inside of groupBy(deeper, (file) => file.steps[depth])) {
    const children = folderParts(inside, depth + 1);
    const name = `${inside[0].steps[depth]}/`;
    if (children.length === 1) parts.push({ ...children[0], name: name + children[0].name });
    else parts.push(sizedPart(name, totalSize(children), "grey", children));
  }
  return parts;
}

// How much of a compressed file each section takes is not known, so those sizes stop at files.
function wheelPart(facts, isPacked) {
  const binaries = new Map(facts.binaries.map((binary) => [binary.member, binary]));
  const files = facts.members.map(({ name, size, packed_size }) => {
    const binary = binaries.get(name);
    const children = binary && !isPacked ? binaryParts(binary) : [];
    const part = sizedPart(name, isPacked ? packed_size : size, binary ? "blue" : "grey", children);
    return { steps: name.split("/"), part: { ...part, isFile: true } };
  });
  const parts = folderParts(files, 0);
  return sizedPart("The wheel", totalSize(parts), "grey", parts);
}

// The squarified layout of Bruls, Huizing and van Wijk: fill a strip along the shorter side for as
// long as that makes its tiles squarer. `parts` are in descending order, and none is empty.
function squarify(parts, { x, y, width, height }) {
  const scale = (width * height) / totalSize(parts);
  const areas = parts.map((part) => part.size * scale);
  const boxes = [];
  for (let start = 0, end; start < parts.length; start = end) {
    const side = Math.min(width, height);
    const worstRatio = (total, last) =>
      Math.max((side ** 2 * areas[start]) / total ** 2, total ** 2 / (side ** 2 * areas[last]));
    let total = areas[start];
    end = start + 1;
    while (end < parts.length && worstRatio(total + areas[end], end) <= worstRatio(total, end - 1))
      total += areas[end++];
    const thickness = total / side;
    const isColumn = width >= height;
    let offset = 0;
    for (const area of areas.slice(start, end)) {
      const length = area / thickness;
      if (isColumn) boxes.push({ x, y: y + offset, width: thickness, height: length });
      else boxes.push({ x: x + offset, y, width: length, height: thickness });
      offset += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

// The parts that are large enough to be seen, and one that stands for the others.
function visibleParts(parent, area) {
  const least = (SMALLEST_TILE / area) * totalSize(parent.children);
  const large = parent.children.filter((part) => part.size > least);
  const small = parent.children.slice(large.length);
  if (small.length > 0) {
    const rest = sizedPart(`(${small.length} smaller)`, totalSize(small), small[0].colour);
    large.push(small.length === 1 ? small[0] : rest);
  }
  return large.filter((part) => part.size > 0).sort((a, b) => b.size - a.size);
}

// `trail` leads from the whole wheel to the part whose children are drawn.
function drawTiles(container, trail, area, zoom) {
  const parts = visibleParts(trail.at(-1), area.width * area.height);
  squarify(parts, area).forEach(({ x, y, width, height }, index) => {
    const part = parts[index];
    const below = [...trail, part];
    const size = formatSize(part.size);
    const tile = element("div", `tile ${part.colour}`);
    for (const [key, pixels] of Object.entries({ left: x, top: y, width, height }))
      tile.style[key] = `${pixels}px`;
    const names = below.slice(1).map(({ name }) => name);
    tile.title = `${names.join(" ")}\n${size}`;
    if (part.children.length > 0 && width > 70 && height > 3 * TITLE_HEIGHT) {
      tile.classList.add("frame");
      tile.append(element("p", "", part.name, " ", faint(size)));
      const inner = { x: 2, y: TITLE_HEIGHT, width: width - 6, height: height - TITLE_HEIGHT - 4 };
      drawTiles(tile, below, inner, zoom);
    } else if (width > 44 && height > TITLE_HEIGHT) {
      tile.append(element("p", "", part.name));
      if (width > 76 && height > 2 * TITLE_HEIGHT) tile.append(element("p", "", size));
    }
    if (part.children.length > 0) {
      tile.classList.add("zooms");
      tile.onclick = (event) => {
        event.stopPropagation();
        zoom(below);
      };
    }
    container.append(tile);
  });
}

function drawTrail(trail, zoom) {
  const steps = trail.map((part, index) => {
    const step = element("button", "", part.name);
    step.disabled = index === trail.length - 1;
    if (step.disabled) step.append(faint(` ${formatSize(part.size)}`));
    step.onclick = () => zoom(trail.slice(0, index + 1));
    return step;
  });
  byId("trail").replaceChildren(...steps);
}

// The trail to each file below the part that `trail` leads to.
function trailsToFiles(trail) {
  const part = trail.at(-1);
  return part.isFile ? [trail] : part.children.flatMap((child) => trailsToFiles([...trail, child]));
}

function drawLists(trail, zoom) {
  const list = (title, trails) => {
    const row = (to) => {
      const { name, size, colour, children } = to.at(-1);
      const onClick = children.length > 0 ? () => zoom(to) : null;
      return bar(name, size, trails[0].at(-1).size, colour, onClick);
    };
    return [element("p", "faint", title), ...renderSome(trails, 200, row, "p")];
  };
  const contents = trail.at(-1).children.map((part) => [...trail, part]);
  const files = trailsToFiles(trail)
    .sort((a, b) => b.at(-1).size - a.at(-1).size)
    .slice(0, 8);
  const hasFolders = files.some((file) => file.length > trail.length + 1);
  byId("parts").replaceChildren(
    ...(hasFolders ? list("Largest files", files) : []),
    ...list("Contents", contents),
  );
}

function showSizes(facts) {
  const zoom = (trail) => {
    const map = byId("treemap");
    drawTrail(trail, zoom);
    drawLists(trail, zoom);
    map.replaceChildren();
    drawTiles(map, trail, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight }, zoom);
    window.onresize = () => zoom(trail);
  };
  const start = () => zoom([wheelPart(facts, byId("packed").checked)]);
  byId("packed").onchange = start;
  showLegend("size-legend", SIZE_COLOURS);
  start();
}
