// How the graph is drawn, in the colours of the page's theme.

import { FONT_SIZE } from "./labels.js";

/** A length that grows as the picture is zoomed out, so that it stays readable. */
const scaled = (length) => (one) => length * (one.data("scale") ?? 1);
const size = (node) => node.data("size") * Math.sqrt(node.data("scale") ?? 1);

export function styles() {
  const page = getComputedStyle(document.body);
  const [ground, text, muted, line, accent, same, lit] = [
    "ground",
    "text",
    "muted",
    "line",
    "accent",
    "same",
    "lit",
  ].map((name) => page.getPropertyValue(`--${name}`).trim());
  const stroke = (colour) => ({ "line-color": colour, "target-arrow-color": colour });
  const rules = {
    node: {
      width: size,
      height: size,
      "background-color": "data(colour)",
      "border-width": 2,
      "border-color": ground,
      "underlay-shape": "ellipse",
      "underlay-color": "data(colour)",
      "underlay-opacity": 0.16,
      "underlay-padding": 4,
      "overlay-opacity": 0,
      label: "data(label)",
      color: text,
      "font-family": page.fontFamily,
      "font-size": scaled(FONT_SIZE),
      "font-weight": 500,
      "text-valign": "bottom",
      "text-margin-y": 6,
      "text-outline-color": ground,
      "text-outline-width": scaled(2.5),
      "text-events": "yes",
    },
    edge: {
      ...stroke(line),
      width: scaled(1.4),
      "curve-style": "bezier",
      "control-point-step-size": 36,
      "target-arrow-shape": "triangle",
      "source-endpoint": "outside-to-node-or-label",
      "target-endpoint": "outside-to-node-or-label",
      "target-distance-from-node": 4,
      "source-distance-from-node": 4,
      "arrow-scale": 0.85,
      "overlay-opacity": 0,
      label: "data(label)",
      color: muted,
      "font-family": page.fontFamily,
      "font-size": scaled(11.5),
      "text-rotation": "autorotate",
      "text-background-color": ground,
      "text-background-opacity": 1,
      "text-background-padding": 2,
    },
    "edge.crowded": { width: scaled(1), "line-opacity": 0.7 },
    "edge[?mutual]": { "target-arrow-shape": "none" },
    'edge[kind = "together"]': { "line-style": "dashed", "line-dash-pattern": [2, 4], "line-opacity": 0.7 },
    "edge.near": { ...stroke(accent), color: text, "line-opacity": 1, width: scaled(1.8), "z-index": 2 },
    "edge.lit": { ...stroke(lit), color: text, "line-opacity": 1, width: scaled(3), "z-index": 3 },
    'edge[kind = "same"]': {
      ...stroke(same),
      color: same,
      width: scaled(2.4),
      "line-style": "dashed",
      "line-dash-pattern": [7, 4],
      "font-weight": 600,
    },
    'edge[kind = "same"].lit': { ...stroke(lit), width: scaled(3) },
    "node.lit": { "underlay-color": lit, "underlay-opacity": 0.5, "underlay-padding": 6 },
    "node.chosen": { "underlay-opacity": 0.4, "underlay-padding": 9, "font-weight": 700 },
    "node.faded": { "background-opacity": 0.7, color: muted, "underlay-opacity": 0 },
    "edge.faded": { "line-opacity": 0.55 },
    ".unlabelled": { label: "" },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
