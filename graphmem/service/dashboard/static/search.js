// Finding an entity by a name.

import { visit } from "./actions.js";
import { button, byId, dot, element, refill, typeName, whenChanged } from "./elements.js";
import { has } from "./graph.js";
import { change, view } from "./view.js";

const input = byId("search");
const matches = byId("matches");
const PAUSE = 120;

let timer;
/** Whether Enter was pressed, and waits for the matches of what was typed. */
let entered = false;

export function draw(found, fresh) {
  drawMatches(found);
  if (!entered || !fresh) return;
  entered = false;
  if (found?.length) queueMicrotask(() => take(found[0].id));
}

const drawMatches = whenChanged((found) => {
  const option = ({ id, name, type }) =>
    button("button", id, () => take(id), dot(type), element("b", name), element("small", typeName(type)));
  refill(matches, input, found && (found.length ? found.map(option) : element("p", "No entity goes by that name.")));
  matches.hidden = !found;
});

function take(id) {
  input.value = "";
  visit(id, has(id));
  byId("title").focus();
}

function find(text) {
  clearTimeout(timer);
  if (text || view.finding) change({ finding: text });
}

input.oninput = () => {
  entered = false;
  clearTimeout(timer);
  timer = setTimeout(() => find(input.value.trim()), PAUSE);
};
byId("finder").onkeydown = (event) => {
  const stops = [input, ...matches.querySelectorAll("button")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  } else if (event.key === "Escape") {
    find("");
  } else if (event.key === "Enter" && event.target === input && !event.isComposing) {
    entered = Boolean(input.value.trim());
    find(input.value.trim());
  }
};
addEventListener("pointerdown", ({ target }) => byId("finder").contains(target) || find(""));
