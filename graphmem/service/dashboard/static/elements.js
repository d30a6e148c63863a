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
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

/** A button. Its `key` lets the focus find it again after a redraw. */
export function button(selector, key, onclick, ...children) {
  const result = Object.assign(element(selector, ...children), { onclick });
  result.dataset.key = key;
  return result;
}

/** Makes a function that draws do nothing when it is given the same again, which spares focus and selections. */
export function whenChanged(draw) {
  let last;
  return (...data) => {
    const next = JSON.stringify(data, (_, value) => (value === undefined ? "\0" : value));
    if (next === last) return;
    last = next;
    draw(...data);
  };
}

/** Fills a parent, and moves the focus that was in it to the element with the same key, or else to `fallback`. */
export function refill(parent, fallback, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  fill(parent, ...children);
  if (!focused) return;
  const twin = [...parent.querySelectorAll("[data-key]")].find((one) => one.dataset.key === focused.dataset.key);
  (twin ?? fallback).focus({ preventScroll: true });
}

const BUILT_IN = {
  PERSON: "#5b7cfa",
  ORG: "#f0883e",
  LOCATION: "#27b08b",
  PRODUCT: "#a56ef0",
  EVENT: "#ec5f73",
  CONCEPT: "#25aed0",
  ROLE: "#d4b022",
  ANIMAL: "#a9805b",
  IDENTIFIER: "#7f93ad",
};
const SPARE = "#86b93c #e879cf #1d7f8c #b8322a #5a3fb5 #3f7a34 #f2b5a0 #9e2a6b #9fd8f5 #7a6a12 #8fe0b0 #27508f".split(
  " ",
);
const colours = new Map();

export function colour(type) {
  if (type in BUILT_IN) return BUILT_IN[type];
  // Steps of the golden angle never come back to a hue.
  if (!colours.has(type))
    colours.set(type, SPARE[colours.size] ?? `hsl(${Math.round(colours.size * 137.5) % 360}, 55%, 55%)`);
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

// Times come with the offset that they should be shown in, so the browser's own zone is never applied.
const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
export const day = (time) => DAY.format(new Date(time.slice(0, 10)));
