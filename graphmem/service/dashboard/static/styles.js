// How the graph is drawn, in the colours of the page's theme.

export const FONT_SIZE = 13;

export function styles() {
  const page = getComputedStyle(document.body);
  const [ground, text, muted, line, accent, same, lit] = ["ground", "text", "muted", "line", "accent", "same", "lit"]
    .map((name) => page.getPropertyValue(`--${name}`).trim());
  const stroke = (colour) => ({ "line-color": colour, "target-arrow-color": colour });
  const rules = {
    node: {
      width: "data(size)",
      height: "data(size)",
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
      "font-size": FONT_SIZE,
      "font-weight": 500,
      "text-valign": "bottom",
      "text-margin-y": 6,
      "text-outline-color": ground,
      "text-outline-width": 2.5,
      "text-events": "yes",
    },
    edge: {
      ...stroke(line),
      width: 1.4,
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
      "font-size": 11,
      "text-rotation": "autorotate",
      "text-background-color": ground,
      "text-background-opacity": 1,
      "text-background-padding": 2,
    },
    "edge.crowded": { "text-opacity": 0, width: 1, "line-opacity": 0.7 },
    'edge[type = "SPOUSE_OF"], edge[kind != "relation"]': { "target-arrow-shape": "none" },
    'edge[kind = "together"]': { "line-style": "dashed", "line-dash-pattern": [2, 4], "line-opacity": 0.7 },
    "edge.near": { ...stroke(accent), color: text, "text-opacity": 1, "line-opacity": 1, width: 1.8, "z-index": 2 },
    "edge.lit": { ...stroke(lit), color: text, "text-opacity": 1, "line-opacity": 1, width: 3, "z-index": 3 },
    'edge[kind = "same"]': {
      ...stroke(same),
      color: same,
      width: 2.4,
      "line-style": "dashed",
      "line-dash-pattern": [7, 4],
      "text-opacity": 1,
      "font-weight": 600,
    },
    'edge[kind = "same"].lit': { ...stroke(lit), width: 3 },
    "node.lit": { "underlay-color": lit, "underlay-opacity": 0.5, "underlay-padding": 6 },
    "node.chosen": { "underlay-opacity": 0.4, "underlay-padding": 9, "font-weight": 700 },
    "node.faded": { "background-opacity": 0.7, color: muted, "underlay-opacity": 0 },
    "edge.faded": { "line-opacity": 0.65 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
