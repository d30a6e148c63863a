// The picture. What is drawn stays where it is, and once the user has moved the picture nothing else moves it.

import { choose, expand, reset } from "./actions.js";
import { byId, colour, element, fill, whenChanged } from "./elements.js";
import { relabel, shortened, widthOf } from "./labels.js";
import { arrange } from "./layout.js";
import { describe, drawLegend, hideTooltip } from "./legend.js";
import { ends } from "./scene.js";
import { styles } from "./styles.js";

const { default: cytoscape } = await import("./cytoscape.js").catch((error) => {
  const advice = element(
    "p",
    "Run ",
    element("code", "graphmem fetch"),
    " on the server while it is online, and reload.",
  );
  fill(byId("notice"), element("h2", "Cytoscape.js, which draws the graph, could not be loaded"), advice);
  throw error;
});

const PADDING = 24;
const STRIDE = 60;

const cy = cytoscape({
  container: byId("graph"),
  style: styles(),
  // Labels are cached as bitmaps, which blur at a lower ratio.
  pixelRatio: Math.max(devicePixelRatio, 2),
  minZoom: 0.1,
  maxZoom: 3,
  autounselectify: true,
  boxSelectionEnabled: false,
});
/** Where each entity is or last was, so that one that comes back takes its old place. */
const positions = new Map();
let moved = false;
let stressed = {};
let relabelling;

export const has = (id) => cy.hasElementWithId(id);

export function draw(picture, { chosen, results }) {
  stressed = chosen ? { chosen } : { facts: results?.facts, memories: results?.memories };
  drawPicture(picture);
  drawStress(picture, stressed);
  reveal(chosen && has(chosen) && chosen);
}

const degree = (entity) => (entity.memories ?? 0) + (entity.relations ?? 0);

const drawPicture = whenChanged(({ entities, links }) => {
  drawLegend(entities, links);
  // The legend's lines decide how much room is left.
  if (cy.height() !== byId("graph").clientHeight) cy.resize();
  const most = Math.max(8, ...entities.map(degree));
  const nodes = entities.map((entity) => {
    const [size, label] = [14 + 26 * Math.sqrt(degree(entity) / most), shortened(entity.name)];
    const data = { id: entity.id, entity, label, size, width: widthOf(label), colour: colour(entity.type) };
    return { id: entity.id, data, width: Math.max(size, data.width), height: size + 26 };
  });
  const added = nodes.filter(({ id }) => !positions.has(id)).length;
  // A few entities, such as a recall's that arrived first, should not decide the shape of many.
  if (!moved && added > 2 * (nodes.length - added)) positions.clear();
  const [width, height] = [cy.width(), cy.height()].map((length) => Math.max(length - 2 * PADDING, 300));
  arrange(nodes, links, { width, height }, positions);
  const kept = new Set([...nodes, ...links].map(({ id }) => id));
  cy.batch(() => {
    cy.elements()
      .filter((one) => !kept.has(one.id()))
      .remove();
    for (const { id, data, x, y } of nodes) {
      positions.set(id, { x, y });
      if (has(id)) cy.getElementById(id).data(data).position({ x, y });
      else cy.add({ group: "nodes", data, position: { x, y } });
    }
    for (const data of links) {
      if (has(data.id)) cy.getElementById(data.id).data(data);
      else cy.add({ group: "edges", data: { ...data } });
    }
  });
  hideTooltip();
  if (!moved && (added === nodes.length || !cy.nodes().every(inSight))) fit();
});

const drawStress = whenChanged(() => emphasise());

/** Brings forward some results, or with none what the view has chosen or recalled. */
export function emphasise({ chosen, facts = [], memories = [] } = stressed) {
  const centre = cy.getElementById(chosen ?? "");
  const near = centre.closedNeighborhood();
  const lit = cy.collection();
  for (const { id } of facts.flatMap((fact) => [fact, ...ends(fact)])) lit.merge(cy.getElementById(id));
  for (const { path, hops } of memories) {
    const stops = path.map((id) => cy.getElementById(id));
    stops.forEach((stop, i) => lit.merge(stop).merge(i && hops ? stop.edgesWith(stops[i - 1]) : cy.collection()));
  }
  cy.batch(() => {
    cy.elements().removeClass("chosen near lit faded");
    centre.addClass("chosen");
    near.addClass("near");
    lit.addClass("lit");
    if (near.length || lit.length) cy.elements().not(near).not(lit).addClass("faded");
  });
  relabel(cy);
}

function inSight(node) {
  const { x, y } = node.renderedPosition();
  return x > 20 && y > 10 && x < cy.width() - 20 && y < cy.height() - 20;
}

const reveal = whenChanged((id) => {
  if (id && !cy.getElementById(id).grabbed() && !inSight(cy.getElementById(id))) cy.center(cy.getElementById(id));
});

function fit() {
  // Labels change size with the zoom, so the first fit is only near.
  for (let pass = 0, before = 0; pass < 3 && Math.abs(cy.zoom() - before) > 0.05; pass++) {
    before = cy.zoom();
    cy.fit(cy.width() < 600 ? PADDING / 3 : PADDING);
    if (cy.zoom() > 1.15) cy.zoom(1.15).center();
    relabel(cy);
  }
}

function zoom(factor) {
  moved = true;
  cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
}

function pan(x, y) {
  moved = true;
  cy.panBy({ x: x * STRIDE, y: y * STRIDE });
}

const KEYS = {
  ArrowLeft: () => pan(1, 0),
  ArrowRight: () => pan(-1, 0),
  ArrowUp: () => pan(0, 1),
  ArrowDown: () => pan(0, -1),
  "+": () => zoom(1.3),
  "=": () => zoom(1.3),
  "-": () => zoom(1 / 1.3),
  0: fit,
};

cy.on("tap", ({ target }) => (target === cy ? choose(null) : target.isNode() && choose(target.id())));
cy.on("dbltap", "node", ({ target }) => expand(target.id()));
cy.on("drag", "node", ({ target }) => positions.set(target.id(), { ...target.position() }));
cy.on("drag dragpan scrollzoom pinchzoom", () => (moved = true));
cy.on("zoom dragfree", () => {
  clearTimeout(relabelling);
  relabelling = setTimeout(relabel, 80, cy);
});
cy.on("resize", () => moved || fit());
cy.on("mouseover", "node, edge", describe);
cy.on("mouseout viewport grab", hideTooltip);
addEventListener("theme", () => cy.style(styles()));
byId("graph").onmouseleave = hideTooltip;
byId("graph").onkeydown = (event) => {
  if (!(event.key in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
};
byId("zoom-in").onclick = KEYS["+"];
byId("zoom-out").onclick = KEYS["-"];
byId("fit").onclick = fit;
byId("reset").onclick = () => {
  moved = false;
  positions.clear();
  drawPicture({ entities: [], links: [] });
  drawStress();
  reset();
};
