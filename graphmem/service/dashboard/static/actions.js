// What the user can do, as changes of the view.

import { change, FRESH_PANEL, view } from "./view.js";

const MOST_EXPANDED = 100;
const MOST_LISTED = 2000;
const PAGE = 25;

export const refresh = () => change({ round: view.round + 1 });

export function ask(text) {
  change({ ...FRESH_PANEL, question: text.trim(), chosen: null, asked: view.asked + 1, round: view.round + 1 });
}

/** Opens an entity, or with null goes back to the question, which is asked afresh. */
export function choose(id, more = {}) {
  if (id !== view.chosen) change({ ...FRESH_PANEL, chosen: id, asked: view.asked + (id ? 0 : 1), ...more });
  else change(more);
}

/** Opens an entity that may not be in the picture, and brings it in with its neighbours. */
export function visit(id, drawn) {
  choose(id, { finding: "", expanded: drawn ? view.expanded : withMore(id) });
}

export const expand = (id) => change({ expanded: withMore(id), expanding: id });

function withMore(id) {
  return Object.fromEntries(
    Object.entries({ ...view.expanded, [id]: (view.expanded[id] ?? 0) + 1 }).slice(-MOST_EXPANDED),
  );
}

export const close = () => (view.chosen ? choose(null) : ask(""));

export function showMore(list) {
  change({ shown: { ...view.shown, [list]: Math.min(view.shown[list] + PAGE, MOST_LISTED) } });
}

export function reset() {
  change({
    ...FRESH_PANEL,
    question: "",
    chosen: null,
    expanded: {},
    time: null,
    playing: false,
    round: view.round + 1,
  });
}
