// Each change of the view, and each answer, leads to the same two steps: ask for what is missing, and draw.

import * as actions from "./actions.js";
import { Answer, ask } from "./api.js";
import { byId } from "./elements.js";
import * as frame from "./frame.js";
import * as graph from "./graph.js";
import * as panel from "./panel.js";
import { recalled, scene } from "./scene.js";
import * as search from "./search.js";
import * as timeline from "./timeline.js";
import { change, mirror, onChange, view } from "./view.js";

const NAMES = ["space", "span", "overview", "around", "recall", "profile", "history", "memories", "sources", "search"];
const answers = Object.fromEntries(NAMES.map((name) => [name, new Answer(name, update)]));
const all = Object.values(answers);
const busy = () => Boolean(dragging) || all.some((answer) => answer.pending);
const OPENING = { limit: innerWidth < 600 ? 25 : 50 };
const DRAG_PAUSE = 200;
let dragging;
let rehearsed = false;

function update() {
  dragging = clearTimeout(dragging);
  load();
  draw();
  mirror();
}

function load() {
  const { space, span, overview } = answers;
  space.want({});
  if (!space.value) return;
  const present = { scopes: space.value.scopes.filter((scope) => !view.off.includes(scope)), round: view.round };
  // An overview of the present has the slider's range in it, which is slow to find in a large space.
  if (view.time) span.want(present);
  else {
    overview.want({ ...present, asOf: null, body: OPENING });
    if (overview.value && !overview.pending) span.take(present, overview.value);
    else if (span.pending || span.failure) span.take();
    else span.keepWithin(present.scopes);
  }

  const range = timeline.range(span.value);
  if (view.time && range && !span.pending && timeline.within(view.time, range) !== view.time) {
    return change({ time: timeline.within(view.time, range) });
  }
  const asOf = timeline.asOf(range);
  const want = (name, wanted, subject, body) =>
    answers[name].want(wanted && (range || !view.time) && { ...present, asOf, subject, body });
  const { question, chosen, expanded, shown, quoted, finding } = view;
  want("overview", true, undefined, OPENING);
  const ids = overview.value?.entities.map(({ id }) => id);
  want("around", ids && Object.keys(expanded).length, undefined, { ids, expanded });
  want("recall", question, [question, view.asked], { text: question });
  want("profile", chosen, chosen, { id: chosen });
  want("history", chosen, chosen, { id: chosen, limit: shown.history });
  want("memories", chosen || !question, chosen, { id: chosen, limit: shown.memories });
  want("sources", quoted, quoted, { ids: quoted?.ids });
  want("search", finding, undefined, { text: finding });
  if (!rehearsed && ids?.length && !busy()) rehearse({ ...present, body: { id: ids.at(-1) } });
}

/** Neo4j plans each query the first time that it is asked, which would make the first click take a second. */
function rehearse(request) {
  rehearsed = true;
  for (const name of ["profile", "memories", "history"]) ask(name, request);
}

function draw() {
  const known = Object.fromEntries(NAMES.map((name) => [name, answers[name].value]));
  const failure = all.find((answer) => answer.failure)?.failure;
  const refused = all.some((answer) => answer.failure?.status === 401) || answers.space.failure?.status < 500;
  const results = known.recall && { ...known.recall, facts: known.recall.facts.slice(0, view.shown.facts) };
  const picture = scene([
    known.overview,
    ...(known.around?.parts ?? []),
    results && recalled(results, known.recall.facts),
  ]);
  document.body.classList.toggle("busy", busy());
  frame.draw(known, { failure, refused, empty: !picture.entities.length, expanding: answers.around.pending });
  graph.draw(picture, { chosen: view.chosen, results });
  const range = timeline.range(known.span);
  const drawn = picture.entities.find(({ id }) => id === view.chosen);
  panel.draw(known, { drawn, time: timeline.asOf(range) ?? known.space?.as_of, failure });
  search.draw(known.search, !answers.search.pending);
  timeline.draw(range, known.space?.as_of, !busy() && !failure);
}

onChange(({ dragged }) => {
  if (!dragged) return update();
  // A drag makes far more events than a server can answer, or than a browser lets a page change its URL.
  dragging ??= setTimeout(update, DRAG_PAUSE);
  draw();
});
byId("retry").onclick = () => all.forEach((answer) => answer.retry());
document.onvisibilitychange = () => document.hidden || actions.refresh();
update();
