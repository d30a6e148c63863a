// Which names are written. Text never shrinks below what can be read, so a picture that is zoomed out has fewer.

export const FONT_SIZE = 13;

const SMALLEST = 11.5;
const LABEL_CHARS = 26;
const MOST_LABELLED = 70;
const ruler = document.createElement("canvas").getContext("2d");

export function shortened(name) {
  const letters = [...name];
  return letters.length > LABEL_CHARS ? `${letters.slice(0, LABEL_CHARS - 1).join("")}…` : name;
}

export function widthOf(label) {
  ruler.font = `500 ${FONT_SIZE}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(label).width;
}

const rank = (one) => ["near", "lit", "chosen"].findLastIndex((name) => one.hasClass(name));
const collide = (a, b) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

/** Gives room to the labels that matter most, and takes away those that would lie on them. */
export function relabel(cy) {
  const scale = Math.max(1, SMALLEST / FONT_SIZE / cy.zoom());
  const crowded = cy.edges('[kind != "together"]').length > MOST_LABELLED;
  const taken = [];
  const place = (one, box) => {
    const fits = box && !taken.some((other) => collide(box, other));
    if (fits) taken.push(box);
    one.toggleClass("unlabelled", !fits);
  };
  cy.batch(() => {
    cy.elements()
      .filter((one) => one.data("scale") !== scale)
      .data("scale", scale);
    for (const node of cy.nodes().sort((a, b) => rank(b) - rank(a) || b.data("size") - a.data("size"))) {
      const { x, y } = node.position();
      const below = (node.data("size") * Math.sqrt(scale)) / 2 + 6 + (FONT_SIZE * scale) / 2;
      place(node, { x, y: y + below, width: (node.data("width") + 6) * scale, height: (FONT_SIZE + 2) * scale });
    }
    for (const edge of cy
      .edges()
      .toggleClass("crowded", crowded)
      .sort((a, b) => rank(b) - rank(a))) {
      const stressed = rank(edge) >= 0 || edge.data("kind") === "same";
      if (scale < 1.15) edge.toggleClass("unlabelled", crowded && !stressed);
      else place(edge, stressed && edge.data("label") && along(edge, scale));
    }
  });
}

/** The box around a link's label, or nothing if the link is too short for it. */
function along(edge, scale) {
  const [a, b] = [edge.source().position(), edge.target().position()];
  const share = (6 * scale * edge.data("label").length) / Math.hypot(a.x - b.x, a.y - b.y);
  const [width, height] = [a.x - b.x, a.y - b.y].map((length) => Math.max(share * Math.abs(length), 11 * scale));
  return share < 0.8 && { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, width, height };
}
