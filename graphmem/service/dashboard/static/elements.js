// Building the page. Strings always become text nodes, so stored markup is never parsed.

export const byId = (id) => document.getElementById(id);

/** An element such as "p.note", holding those of `children` that are not empty. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const result = document.createElement(tag);
  result.classList.add(...classes);
  return fill(result, ...children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().filter(Boolean));
  return parent;
}

export function button(selector, onclick, ...children) {
  return Object.assign(element(selector, ...children), { onclick });
}

const BUILT_IN = {
  PERSON: "#5b7cfa",
  ORG: "#f0883e",
  LOCATION: "#27b08b",
  PRODUCT: "#a56ef0",
  EVENT: "#ec5f73",
  CONCEPT: "#25aed0",
  ROLE: "#d4b022",
};
const SPARE = ["#86b93c", "#e07fc0", "#a9805b", "#7f93ad", "#1d7f8c", "#b8483f", "#6b55c9", "#5c8a4a"];
const colours = new Map(Object.entries(BUILT_IN));

export function colour(type) {
  if (!colours.has(type)) colours.set(type, SPARE[(colours.size - Object.keys(BUILT_IN).length) % SPARE.length]);
  return colours.get(type);
}

export function dot(type) {
  const result = element("span.dot");
  result.style.background = colour(type);
  return result;
}

export const words = (type) => type.toLowerCase().replaceAll("_", " ");
export const typeName = (type) => type[0] + words(type).slice(1);
export const counted = (number, one, many) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

// Dates without a time are stored as midnight in UTC, which a local zone would move to the day before.
export const day = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
export const clock = (time) => `${new Date(time).toLocaleTimeString("en-GB", { timeZone: "UTC" })} UTC`;
