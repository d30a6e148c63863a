// What explains the picture: its legend and its tooltip.

import { byId, counted, day, dot, element, fill, typeName } from "./elements.js";

const STROKES = { relation: "Relation", same: "Same as", together: "Mentioned together" };
const tooltip = byId("tooltip");

export function drawLegend(entities, links) {
  const types = [...new Set(entities.map(({ type }) => type))].sort();
  const kinds = Object.keys(STROKES).filter((kind) => links.some((link) => link.kind === kind));
  fill(
    byId("legend"),
    types.map((type) => element("span", dot(type), typeName(type))),
    kinds.map((kind) => element("span", element(`span.stroke.${kind}`), STROKES[kind])),
  );
}

export function hideTooltip() {
  fill(tooltip).hidden = true;
}

export function describe({ cy, target, renderedPosition: { x, y } }) {
  fill(tooltip, target.isNode() ? aboutEntity(target.data("entity")) : aboutLink(target)).hidden = false;
  tooltip.style.left = `${Math.max(4, Math.min(x + 16, cy.width() - tooltip.offsetWidth - 8))}px`;
  tooltip.style.top = `${y + 16 + tooltip.offsetHeight < cy.height() ? y + 16 : y - 16 - tooltip.offsetHeight}px`;
}

function aboutEntity({ name, type, aliases = [], memories, relations, created_at }) {
  const counts = () => `${counted(memories, "memory", "memories")} · ${counted(relations, "relation", "relations")}`;
  return [
    element("b", name),
    element("small", dot(type), ` ${typeName(type)}`, created_at && ` · known since ${day(created_at)}`),
    aliases.length && element("div", `Also ${aliases.slice(0, 5).join(", ")}${aliases.length > 5 ? "…" : ""}`),
    memories !== undefined && element("div", counts()),
  ];
}

function aboutLink(edge) {
  const [a, b] = [edge.source(), edge.target()].map((node) => node.data("entity").name);
  return edge.data("text") ?? `${a} and ${b} share ${counted(edge.data("memories"), "memory", "memories")}`;
}
