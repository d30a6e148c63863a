// The last touch to a layout: small moves that keep links off names, undo crossings and use the whole window.

const MOVES = 12_000;
const MOST_LINKS = 220;
const COST = { crowding: 2.2, length: 0.9, crossing: 0.9, covering: 3, overlap: 12 };

/** Anneals the positions of the `free` ones among the nodes, inside a box of that size around the origin. */
export function untangle(free, nodes, links, box, random) {
  if (links.length > MOST_LINKS) return;
  const ideal = Math.min(170, 0.85 * Math.sqrt((box.width * box.height) / nodes.length));
  const own = new Map(free.map((node) => [node, links.filter(({ a, b }) => a === node || b === node)]));
  const moves = Math.min(MOVES, 500 * free.length);
  const within = (value, room) => Math.max(-room / 2, Math.min(value, room / 2));
  const place = (node, x, y) => {
    node.x = within(x, box.width - node.width);
    node.y = within(y, box.height - node.height);
  };
  for (const node of free) place(node, node.x, node.y);
  for (let move = 0; move < moves; move += 4) {
    const heat = 1 - move / moves;
    const node = free[(move / 4) % free.length];
    let current = cost(node, own.get(node), nodes, links, ideal);
    for (let attempt = 0; attempt < 4; attempt++) {
      const { x, y } = node;
      const reach = ideal * (0.15 + 3 * heat * random());
      place(node, x + (random() - 0.5) * reach, y + (random() - 0.5) * reach);
      const proposed = cost(node, own.get(node), nodes, links, ideal);
      if (proposed < current - 0.25 * heat * Math.log(random())) current = proposed;
      else place(node, x, y);
    }
  }
}

function cost(node, own, nodes, links, ideal) {
  // Without some pull to the middle, entities with no links would line the edges.
  let total = (0.04 * (node.x ** 2 + node.y ** 2)) / ideal ** 2;
  for (const other of nodes) {
    if (other === node) continue;
    const x = Math.abs(node.x - other.x);
    const y = Math.abs(node.y - other.y);
    total += (COST.crowding * ideal ** 2) / (4 * (x * x + y * y) + 400);
    if (x < (node.width + other.width) / 2 + 12 && y < (node.height + other.height) / 2 + 12) total += COST.overlap;
  }
  for (const link of links) total += covering(link, node);
  for (const link of own) {
    const length = Math.sqrt((link.a.x - link.b.x) ** 2 + (link.a.y - link.b.y) ** 2);
    total += COST.length * link.weight * (length < ideal ? 12 : 2) * (length / ideal - 1) ** 2;
    total += hiding(link, link.a) + hiding(link, link.b);
    for (const other of nodes) total += covering(link, other);
    for (const other of links) if (crosses(link, other)) total += COST.crossing * link.weight * other.weight * 3;
  }
  return total;
}

/** What it costs that a link runs through a node or its name, which together fill about an ellipse. */
function covering({ a, b, weight }, node) {
  if (a === node || b === node) return 0;
  const width = node.width / 2 + 18;
  const height = node.height / 2 + 14;
  const x = (node.x - a.x) / width;
  const y = (node.y + 10 - a.y) / height;
  const alongX = (b.x - a.x) / width;
  const alongY = (b.y - a.y) / height;
  const share = Math.max(0, Math.min((x * alongX + y * alongY) / (alongX ** 2 + alongY ** 2 || 1), 1));
  const gap = (x - share * alongX) ** 2 + (y - share * alongY) ** 2;
  return gap < 1 ? COST.covering * weight * (2 - gap) : 0;
}

/** What it costs that the name under one end of a link lies on the link's own label, at its middle. */
function hiding({ a, b, label }, end) {
  if (!label) return 0;
  const share = (3 * label.length) / Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + 1);
  const x = Math.abs((a.x + b.x) / 2 - end.x) - share * Math.abs(a.x - b.x) - end.width / 2;
  const y = Math.abs((a.y + b.y) / 2 - end.y - end.height / 2) - share * Math.abs(a.y - b.y) - 9;
  return x < 6 && y < 6 ? COST.covering : 0;
}

const side = ({ a, b }, point) => (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
const crosses = (p, q) => side(p, q.a) * side(p, q.b) < 0 && side(q, p.a) * side(q, p.b) < 0;
