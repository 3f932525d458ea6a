// Lays a directed graph out in rows, so that every edge points down. A node has `targets`, a Set of
// nodes; a box is a node that also has a `width` and a `height`.

const ROW_GAP = 40;
const BOX_GAP = 16;

// Returns the nodes with each before its targets. An edge that closes a cycle is removed.
function sortDownwards(nodes) {
  const open = new Set();
  const done = new Set();
  const visit = (node) => {
    open.add(node);
    for (const target of node.targets) {
      if (open.has(target)) node.targets.delete(target);
      else if (!done.has(target)) visit(target);
    }
    open.delete(node);
    done.add(node);
  };
  for (const node of nodes) if (!done.has(node)) visit(node);
  return [...done].reverse();
}

// Removes each edge that a longer path implies.
function removeShortcuts(nodes) {
  const reach = new Map();
  for (const node of sortDownwards(nodes).reverse()) {
    const beyond = new Set([...node.targets].flatMap((target) => [...reach.get(target)]));
    for (const target of beyond) node.targets.delete(target);
    reach.set(node, new Set([...beyond, ...node.targets]));
  }
}

// An edge that spans several rows gets a box of no width in each, which keeps it clear of others.
function fillRows(boxes) {
  const sorted = sortDownwards(boxes);
  for (const box of boxes) Object.assign(box, { row: 0, neighbours: [] });
  for (const box of sorted)
    for (const target of box.targets) target.row = Math.max(target.row, box.row + 1);
  for (const box of sorted.reverse()) {
    if (box.targets.size > 0)
      box.row = [...box.targets].reduce((row, target) => Math.min(row, target.row - 1), Infinity);
  }
  const rows = Array.from({ length: greatest(boxes, (box) => box.row) + 1 }, () => []);
  for (const box of boxes) rows[box.row].push(box);
  const edges = boxes.flatMap((box) =>
    [...box.targets].map((target) => {
      const stops = [box];
      for (let row = box.row + 1; row <= target.row; row++) {
        const stop = row === target.row ? target : { row, width: 0, height: 0, neighbours: [] };
        if (stop !== target) rows[row].push(stop);
        stop.neighbours.push(stops.at(-1));
        stops.at(-1).neighbours.push(stop);
        stops.push(stop);
      }
      return stops;
    }),
  );
  return { rows, edges };
}

// Puts each box as near the middle of its neighbours as the others in its row allow.
function settleRow(row) {
  const linked = row.filter((box) => box.neighbours.length > 0);
  for (const box of linked) box.wanted = sum(box.neighbours, ({ x }) => x) / box.neighbours.length;
  const end = greatest(linked, (box) => box.wanted) + 1;
  for (const box of row) if (box.neighbours.length === 0) box.wanted = end;
  row.sort((a, b) => a.wanted - b.wanted);
  let edge = -Infinity;
  for (const box of row) {
    box.x = Math.max(box.wanted, edge + box.width / 2);
    edge = box.x + box.width / 2 + BOX_GAP;
  }
  const drift = sum(linked, (box) => box.x - box.wanted) / Math.max(linked.length, 1);
  for (const box of row) box.x -= drift;
}

// Gives each box the `x` of its middle, and the `top` and `bottom` of its row. An edge is the array
// of the boxes that it passes.
function layOut(boxes) {
  const { rows, edges } = fillRows(boxes);
  const all = rows.flat();
  for (const box of all) box.x = 0;
  for (let pass = 0; pass < 12; pass++) rows.forEach(settleRow);
  const left = greatest(all, (box) => box.width / 2 - box.x) + 2;
  let top = 2;
  for (const row of rows) {
    const bottom = top + greatest(row, (box) => box.height);
    for (const box of row) Object.assign(box, { x: box.x + left, top, bottom });
    top = bottom + ROW_GAP;
  }
  const width = greatest(all, (box) => box.x + box.width / 2) + 2;
  return { boxes, edges, width, height: top - ROW_GAP + 2 };
}
