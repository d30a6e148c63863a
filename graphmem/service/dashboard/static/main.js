// What the user has asked to see, and keeping the page in step with it.

import { Failure, ifKnown, lane, reader } from "./api.js";
import { byId, element, fill } from "./elements.js";
import * as graph from "./graph.js";
import * as panel from "./panel.js";
import { recalled, scene } from "./scene.js";
import * as search from "./search.js";
import * as timeline from "./timeline.js";

const turn = lane();
/** The ids of the entities whose neighbours were asked for, with the last page of each. */
const expanded = new Map();
/** Answers for the present reader. They all go when the scopes or the time change. */
const answers = new Map();
let chosen = null;
let question = "";
let recall = null;

async function redraw({ roomy }) {
  const ask = turn();
  const kept = async (name, parameters) => {
    const key = JSON.stringify([name, parameters]);
    if (!answers.has(key)) answers.set(key, await ifKnown(ask(name, parameters)));
    return answers.get(key);
  };
  const [overview, found, ...around] = await Promise.all([
    kept("overview"),
    question ? kept("recall", { q: question }) : null,
    ...[...expanded].map(([id, page]) => kept("around", { id, page })),
  ]);
  recall = found;
  if (!reader.asOf) timeline.span(overview);
  const shown = scene([overview, ...around, recall && recalled(recall)].filter(Boolean));
  graph.draw(shown, { roomy });
  emphasise();
  byId("error").hidden = true;
  fill(byId("notice"), explanation(overview)).hidden = shown.entities.length > 0;
}

function explanation({ first_known_at }) {
  if (first_known_at) return [element("h2", "No entities yet"), element("p", "These memories name nothing.")];
  if (reader.asOf) return [element("h2", "Nothing was known yet"), element("p", "Move the slider to a later time.")];
  return [
    element("h2", "Nothing to show in this space and these scopes"),
    element("p", "Add something with ", element("code", 'graphmem store "Met David Kim at Acme"'), " and press Reset,"),
    element("p", "or start the dashboard with another ", element("code", "--user, --project or --scope"), "."),
  ];
}

function emphasise() {
  graph.emphasise(chosen ? { chosen: chosen.id } : { memories: recall?.memories });
}

function describe() {
  if (chosen) return panel.showEntity(chosen, { close: () => choose(null), expand });
  if (!recall) return panel.showMemories();
  const light = (memories) => graph.emphasise({ memories });
  return panel.showRecall(question, recall, { close: () => ask(""), light });
}

function choose(entity) {
  if (entity?.id === chosen?.id) return null;
  chosen = entity;
  emphasise();
  return describe();
}

function expand(id) {
  expanded.set(id, (expanded.get(id) ?? -1) + 1);
  return redraw({ roomy: true });
}

async function pick(entity) {
  await Promise.all([choose(entity), graph.has(entity.id) || expand(entity.id)]);
  graph.reveal(entity.id);
}

function ask(text) {
  byId("question").value = question = text.trim();
  chosen = null;
  return update({ roomy: true });
}

async function update({ roomy = false } = {}) {
  await redraw({ roomy });
  // The picture is done, and a replay need not wait for the panel.
  describe();
}

function refresh() {
  answers.clear();
  return update();
}

function reset() {
  expanded.clear();
  answers.clear();
  graph.forgetPositions();
  timeline.rewindToNow();
  return ask("");
}

function offerScopes(scopes) {
  const boxes = scopes.map((value) => Object.assign(element("input"), { type: "checkbox", checked: true, value }));
  const read = () => (reader.scopes = boxes.filter((box) => box.checked).map((box) => box.value));
  const switches = boxes.map((box) => element("label", box, box.value));
  fill(byId("scopes"), element("small", boxes.length ? "Scopes" : "Public scope only"), switches);
  byId("scopes").onchange = () => read() && refresh();
  read();
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  graph.restyle();
}

// Every action is a promise that nobody awaits, so this is the one place where failures are shown.
addEventListener("unhandledrejection", (event) => {
  if (event.reason.name === "AbortError" || event.reason instanceof Failure) event.preventDefault();
  if (event.reason.name === "AbortError") return;
  byId("error").firstChild.textContent = event.reason.message;
  byId("error").hidden = false;
  byId("notice").hidden = true;
});

async function start() {
  const { user_id, project, scopes } = await turn()("space");
  byId("space").textContent = `${user_id} / ${project}`;
  document.title = `${user_id} / ${project} · graphmem`;
  offerScopes(scopes);
  byId("retry").onclick = refresh;
  await update();
  await rehearse(answers.get(JSON.stringify(["overview", undefined]))?.entities.at(-1));
}

/** Neo4j plans each query the first time that it is asked, which would make the first click take a second. */
async function rehearse(entity) {
  const ask = lane()();
  for (const name of entity ? ["entity", "memories", "history"] : []) await ifKnown(ask(name, { id: entity.id }));
}

const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.onchange = () => setTheme(darkness.matches);
setTheme(darkness.matches);
byId("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
byId("reset").onclick = reset;
byId("retry").onclick = start;
byId("asking").onsubmit = (event) => {
  event.preventDefault();
  ask(byId("question").value);
};
graph.listen({ choose, expand });
search.listen(pick);
timeline.listen(refresh);
start();
