// Where entities go. Unlike the library's own layouts, this one leaves room for names, fills the window, gives
// the same picture every time, and can add to a picture without moving it, which replaying needs.

import { untangle } from "./untangling.js";

const LINK = 135;
const AREA = { least: 12_500, most: 45_000 };
const GOLDEN_ANGLE = 2.39996;

/** Sets `x` and `y` on nodes `{id, width, height}`. Those in `remembered` stay where it says that they were. */
export function arrange(nodes, links, frame, remembered) {
  const beside = new Map(nodes.map((node) => [node.id, []]));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const ends = links
    .map(({ source, target, label }) => ({ a: byId.get(source), b: byId.get(target), label, weight: label ? 1 : 0.25 }))
    .filter(({ a, b }) => a !== b);
  for (const { a, b } of ends) {
    beside.get(a.id).push(b);
    beside.get(b.id).push(a);
  }
  const placed = nodes.filter((node) => remembered.has(node.id));
  const aspect = frame.width / frame.height;
  for (const node of placed) Object.assign(node, remembered.get(node.id));
  const added = nodes.filter(({ id }) => !remembered.has(id));
  if (!added.length) return;
  const box = boxFor(nodes, frame);
  if (!placed.length) {
    pack(components(nodes, beside).map((group) => relax(group, beside)), aspect);
    stretch(nodes, box);
    untangle(nodes, nodes, ends, box, seeded());
    return separate(nodes);
  }
  for (const node of added) {
    const { x, y } = beside.get(node.id).find((other) => placed.includes(other)) ?? { x: 0, y: 0 };
    settle([Object.assign(node, { x, y })], placed, aspect, 20);
    placed.push(node);
  }
  const reach = (axis) => 2 * Math.max(...nodes.map((node) => Math.abs(node[axis]))) + LINK;
  const room = { width: Math.max(box.width, reach("x")), height: Math.max(box.height, reach("y")) };
  untangle(added, nodes, ends, room, seeded());
}

function hops(start, beside) {
  const found = new Map([[start, 0]]);
  for (const [node, distance] of found) {
    for (const other of beside.get(node.id)) if (!found.has(other)) found.set(other, distance + 1);
  }
  return found;
}

function components(nodes, beside) {
  const left = new Set(nodes);
  const groups = [];
  for (const node of left) {
    groups.push([...hops(node, beside).keys()]);
    for (const member of groups.at(-1)) left.delete(member);
  }
  return groups.sort((a, b) => b.length - a.length);
}

/** Stress minimisation: each pair is nudged toward the distance that its hops suggest, ever more gently. */
function relax(group, beside) {
  const pairs = [];
  group.forEach((a, i) => {
    Object.assign(a, spiral(i, LINK / 2));
    const distances = hops(a, beside);
    for (const b of group.slice(0, i)) pairs.push({ a, b, apart: distances.get(b) });
  });
  const random = seeded();
  for (let step = 40; step > 0.01; step *= 0.87) {
    for (let i = pairs.length - 1; i >= 0; i--) {
      const j = Math.floor(random() * (i + 1));
      [pairs[i], pairs[j]] = [pairs[j], pairs[i]];
      const { a, b, apart } = pairs[i];
      const length = Math.hypot(a.x - b.x, a.y - b.y) || 1;
      const pull = (Math.min(step / apart ** 2, 1) * (length - apart * LINK)) / length / 2;
      push(a, b, (b.x - a.x) * pull, (b.y - a.y) * pull);
    }
  }
  return level(group);
}

/** Centres a group, and turns its longest axis to the horizontal. */
function level(group) {
  const mean = (value) => group.reduce((sum, node) => sum + value(node), 0) / group.length;
  shift(group, -mean(({ x }) => x), -mean(({ y }) => y));
  const angle = Math.atan2(2 * mean(({ x, y }) => x * y), mean(({ x, y }) => x * x - y * y)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (const node of group) [node.x, node.y] = [node.x * cos + node.y * sin, node.y * cos - node.x * sin];
  return group;
}

function pack(groups, aspect) {
  const placed = [];
  for (const group of groups) {
    separate(group);
    settle(group, placed, aspect, 52);
    placed.push(...group);
  }
}

/** Moves a group outward to the first spot where it is clear of what is placed. */
function settle(group, placed, aspect, margin) {
  for (let turn = 0; ; turn++) {
    const { x, y } = spiral(turn, 12);
    const clear = (a) => placed.every((b) => !overlap({ ...a, x: a.x + x * aspect, y: a.y + y }, b, margin));
    if (group.every(clear)) return shift(group, x * aspect, y);
  }
}

/** The frame, or one of its shape with a fair area for each node: a large picture is zoomed out to fit. */
function boxFor(nodes, { width, height }) {
  const area = (width * height) / nodes.length;
  const scale = Math.sqrt(Math.min(Math.max(area, AREA.least), AREA.most) / area);
  return { width: width * scale, height: height * scale };
}

function stretch(nodes, box) {
  for (const [axis, room] of [["x", box.width - 100], ["y", box.height - 50]]) {
    const values = nodes.map((node) => node[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    for (const node of nodes) node[axis] = (node[axis] - (low + high) / 2) * Math.min(room / (high - low), 2);
  }
}

function seeded() {
  let seed = 1;
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

function separate(nodes) {
  for (let round = 0, moved = true; moved && round < 150; round++) {
    moved = false;
    nodes.forEach((a, i) => {
      for (const b of nodes.slice(0, i)) {
        const depth = overlap(a, b, 12);
        if (!depth) continue;
        moved = true;
        if (depth.x < depth.y) push(a, b, (a.x < b.x ? -1 : 1) * (depth.x / 2 + 1), 0);
        else push(a, b, 0, (a.y < b.y ? -1 : 1) * (depth.y / 2 + 1));
      }
    });
  }
}

function overlap(a, b, margin) {
  const x = (a.width + b.width) / 2 + margin - Math.abs(a.x - b.x);
  const y = (a.height + b.height) / 2 + margin - Math.abs(a.y - b.y);
  return x > 0 && y > 0 ? { x, y } : null;
}

function spiral(turn, spacing) {
  const radius = spacing * Math.sqrt(turn);
  return { x: radius * Math.cos(turn * GOLDEN_ANGLE), y: radius * Math.sin(turn * GOLDEN_ANGLE) };
}

function push(a, b, x, y) {
  shift([a], x, y);
  shift([b], -x, -y);
}

function shift(nodes, x, y) {
  for (const node of nodes) {
    node.x += x;
    node.y += y;
  }
}
