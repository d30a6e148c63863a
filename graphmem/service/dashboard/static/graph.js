// The picture, its legend and its tooltip.

import * as library from "./cytoscape.js";
import { byId, colour, counted, day, dot, element, fill, typeName } from "./elements.js";
import { arrange } from "./layout.js";
import { FONT_SIZE, styles } from "./styles.js";

// The bundler that built the module chose the name of its export.
const cytoscape = Object.values(library).find((value) => value.version);

const LABEL_CHARS = 26;
const MOST_LABELLED = 70;
const PADDING = 28;
const STROKES = { relation: "Relation", same: "Same as", together: "Mentioned together" };

const cy = cytoscape({
  container: byId("graph"),
  // Labels are cached as bitmaps, which blur at a lower ratio.
  pixelRatio: Math.max(devicePixelRatio, 2),
  minZoom: 0.15,
  maxZoom: 3,
  autounselectify: true,
  boxSelectionEnabled: false,
});
const remembered = new Map();
const ruler = document.createElement("canvas").getContext("2d");
const tooltip = byId("tooltip");

export const restyle = () => cy.style(styles());
export const forgetPositions = () => remembered.clear();
export const has = (id) => cy.hasElementWithId(id);

export function listen({ choose, expand }) {
  cy.on("tap", ({ target }) => (target === cy ? choose(null) : target.isNode() && choose(target.data("entity"))));
  cy.on("dbltap", "node", ({ target }) => expand(target.id()));
  cy.on("dragfree", "node", ({ target }) => remembered.set(target.id(), { ...target.position() }));
  cy.on("mouseover", "node, edge", describe);
  cy.on("mouseout viewport grab remove", () => (tooltip.hidden = true));
  byId("graph").onmouseleave = () => (tooltip.hidden = true);
  byId("zoom-in").onclick = () => zoom(1.3);
  byId("zoom-out").onclick = () => zoom(1 / 1.3);
  byId("fit").onclick = fit;
}

/** Replaces the picture. It stays as the user left it unless there is something new; `roomy` makes room for that. */
export function draw({ entities, links }, { roomy }) {
  const most = Math.max(8, ...entities.map(degree));
  ruler.font = `500 ${FONT_SIZE}px ${getComputedStyle(document.body).fontFamily}`;
  const nodes = entities.map((entity) => {
    const size = 14 + 26 * Math.sqrt(degree(entity) / most);
    const letters = [...entity.name];
    const label = letters.length > LABEL_CHARS ? `${letters.slice(0, LABEL_CHARS - 1).join("")}…` : entity.name;
    const data = { id: entity.id, entity, label, size, colour: colour(entity.type) };
    return { id: entity.id, data, width: Math.max(size, ruler.measureText(label).width), height: size + 26 };
  });
  const novel = nodes.some(({ id }) => !remembered.has(id));
  const before = new Map(cy.nodes().map((node) => [node.id(), { ...node.position() }]));
  const [width, height] = [cy.width(), cy.height()].map((length) => Math.max(length - 2 * PADDING, 300));
  if (novel && roomy) remembered.clear();
  arrange(nodes, links, { width, height }, remembered);
  for (const { id, x, y } of nodes) remembered.set(id, { x, y });
  const crowded = links.filter((link) => link.label).length > MOST_LABELLED;
  cy.batch(() => {
    cy.elements().stop().remove();
    cy.add(nodes.map(({ data, x, y }) => ({ group: "nodes", data, position: { x, y } })));
    cy.add(links.map((data) => ({ group: "edges", data, classes: crowded ? "crowded" : "" })));
  });
  drawLegend(entities, links);
  if (novel) fit();
  if (novel && roomy && !matchMedia("(prefers-reduced-motion)").matches) glide(before);
}

/** Moves entities from where they were, so that the eye can follow them to a new layout. */
function glide(before) {
  cy.nodes().filter((node) => before.has(node.id())).forEach((node) => {
    const position = { ...node.position() };
    node.position(before.get(node.id())).animate({ position }, { duration: 350, easing: "ease-in-out" });
  });
}

const degree = (entity) => (entity.memories ?? 0) + (entity.relations ?? 0);

/** Brings forward the chosen entity and its neighbours, or the paths of recalled memories. */
export function emphasise({ chosen, memories = [] }) {
  const centre = cy.getElementById(chosen ?? "");
  const near = centre.closedNeighborhood();
  const lit = cy.collection();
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
}

export function reveal(id) {
  const node = cy.getElementById(id);
  if (node.animated()) return;
  const { x, y } = node.renderedPosition() ?? { x: 0, y: 0 };
  if (x < 0 || y < 0 || x > cy.width() || y > cy.height()) cy.center(node);
}

function fit() {
  cy.resize().fit(PADDING);
  if (cy.zoom() > 1.15) cy.zoom(1.15).center();
}

function zoom(factor) {
  cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
}

const isCut = ({ id, relations }) => relations > cy.getElementById(id).degree();

function drawLegend(entities, links) {
  const types = [...new Set(entities.map((entity) => entity.type))].sort();
  const kinds = Object.keys(STROKES).filter((kind) => links.some((link) => link.kind === kind));
  fill(
    byId("legend"),
    types.map((type) => element("span", dot(type), typeName(type))),
    kinds.map((kind) => element("span", element(`span.stroke.${kind}`), STROKES[kind])),
    entities.some(isCut) && element("span.hint", "Double-click an entity for more of its neighbours"),
  );
}

function describe({ target, renderedPosition: { x, y } }) {
  fill(tooltip, target.isNode() ? aboutEntity(target.data("entity")) : aboutLink(target)).hidden = false;
  tooltip.style.left = `${Math.max(4, Math.min(x + 16, cy.width() - tooltip.offsetWidth - 8))}px`;
  tooltip.style.top = `${y + 16 + tooltip.offsetHeight < cy.height() ? y + 16 : y - 16 - tooltip.offsetHeight}px`;
}

function aboutEntity({ name, type, aliases, memories, relations, created_at }) {
  const counts = () => `${counted(memories, "memory", "memories")} · ${counted(relations, "relation", "relations")}`;
  return [
    element("b", name),
    element("small", dot(type), ` ${typeName(type)} · known since ${day(created_at)}`),
    aliases.length && element("div", `Also ${aliases.slice(0, 5).join(", ")}${aliases.length > 5 ? "…" : ""}`),
    memories !== undefined && element("div", counts()),
  ];
}

function aboutLink(edge) {
  const [a, b] = [edge.source(), edge.target()].map((node) => node.data("entity").name);
  return edge.data("text") ?? `${a} and ${b} share ${counted(edge.data("memories"), "memory", "memories")}`;
}
