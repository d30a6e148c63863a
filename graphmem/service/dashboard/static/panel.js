// The side panel: one entity, the results of a recall, or the latest memories.

import { close, expand, showMore } from "./actions.js";
import { factLine, memoryCard } from "./cards.js";
import { button, byId, counted, dot, element, fill, refill, typeName, whenChanged } from "./elements.js";
import { emphasise } from "./graph.js";
import { change, view } from "./view.js";

const MOST_ALIASES = 12;
const COPIED = 1500;
let context;

/** `drawn` is the chosen entity as the picture has it, which gives a title at once. With no `time`, it is now. */
export function draw(known, { drawn, time, failure }) {
  const { profile, recall, history, memories, sources, around } = known;
  const { chosen, question, shown, quoted, unfolded } = view;
  context = (chosen ? profile : recall)?.context;
  const entity = profile === undefined ? drawn : profile?.entity;
  const unknown = profile === null ? "Not known" : "…";
  drawHeading(chosen ? (entity?.name ?? unknown) : question.slice(0, 400) || "Memories", entity?.type, summary(recall));
  toTop(chosen, question);
  byId("close").hidden = byId("actions").hidden = !chosen && !question;
  byId("expand").hidden = !chosen;
  byId("expand").ariaDisabled = !entity || around?.parts.find(({ id }) => id === chosen)?.more === false;
  byId("copy").ariaDisabled = !context;
  byId("show-context").ariaPressed = view.context;
  const answers = chosen ? { profile, history, memories } : question ? { recall } : { memories };
  drawContent({ ...answers, sources, time, failed: Boolean(failure) }, chosen, view.context, shown, quoted, unfolded);
}

function summary(recall) {
  if (view.chosen) return "";
  if (!view.question) return "Click an entity for what is known of it. Double-click to bring in its neighbours.";
  if (!recall) return "";
  return `${counted(recall.facts.length, "fact", "facts")} and ${counted(recall.memories.length, "memory", "memories")}`;
}

const drawHeading = whenChanged((title, type, summary) => {
  byId("title").textContent = title;
  fill(byId("subtitle"), type ? [dot(type), typeName(type)] : summary || "\u00a0");
});
const toTop = whenChanged(() => (byId("panel").scrollTop = 0));

const drawContent = whenChanged((answers) => {
  const lead = view.chosen ? answers.profile : view.question ? answers.recall : answers.memories;
  const waiting = section("", element("small", answers.failed ? "This could not be read." : "Loading…"));
  refill(byId("content"), byId("title"), lead === undefined ? waiting : content(lead, answers));
});

function content(lead, answers) {
  const facts = {
    now: answers.time ? Date.parse(answers.time) : Date.now(),
    sources: answers.sources,
    about: view.chosen,
  };
  if (!lead) return section("", element("small", "Nothing is known of it at this time, in these scopes."));
  if (!view.chosen && !view.question) return latest(lead);
  if (view.context) return section("What an agent gets", element("pre", lead.context || "Nothing."));
  return view.chosen ? entity(answers, facts) : results(lead, facts);
}

function latest({ items, more }) {
  const cards = items.map((memory) => memoryCard(memory));
  return section(
    "Newest first",
    cards.length ? cards : element("small", "No text is stored here."),
    more && next("memories"),
  );
}

function entity({ profile, history, memories }, options) {
  const { aliases, name } = profile.entity;
  const chips = aliases.slice(0, MOST_ALIASES).map((alias) => element("span.chip", alias));
  const others = aliases.length > chips.length && element("span.chip", `and ${aliases.length - chips.length} more`);
  const spoke = ({ mentions, speaker }) =>
    mentions.some(({ entity_id, words }) => entity_id === view.chosen && words === speaker);
  const cards = (said) =>
    memories?.items.filter((one) => spoke(one) === said).map((one) => memoryCard(one, view.chosen));
  const [mentioning, spoken] = [cards(false), cards(true)];
  return [
    chips.length && section("Also called", element("div.chips", chips, others)),
    profile.facts.length && factList("Facts", profile, options),
    (history?.items.length || history?.more) &&
      section(
        "History",
        history.items.map((fact) => factLine(fact, { ...options, list: "history" })),
        history.more && next("history"),
      ),
    mentioning?.length && section("Mentioned in", mentioning),
    spoken?.length && section(`Said by ${name}`, spoken),
    memories?.more && next("memories"),
    memories?.items.length === 0 && section("Mentioned in", element("small", "No memory mentions it.")),
  ];
}

function results(recall, options) {
  const cards = recall.memories.map((memory) => {
    const card = memoryCard(memory);
    card.append(
      element("small.via", memory.via.replace(/<-\[(.+?)\]-/g, "← $1 ←").replace(/-\[(.+?)\]->?/g, "→ $1 →")),
    );
    return lighting(card, memory.id, { memories: [memory] });
  });
  const found = cards.length + recall.facts.length > 0;
  const weak = "Nothing that is stored really answers this, and an agent is told so. These are only the nearest.";
  const nothing = "Nothing was recalled. Try naming an entity, a later time or more scopes.";
  return [
    (recall.weak || !found) && element("p.weak", found ? weak : nothing),
    recall.facts.length &&
      factList("Facts, best first", recall, options, (line, fact) => lighting(line, fact.id, { facts: [fact] })),
    cards.length && section("Memories, best first", cards),
  ];
}

function factList(title, { facts, doubtful }, options, dress = (line) => line) {
  const lines = facts
    .slice(0, view.shown.facts)
    .map((fact) => dress(factLine(fact, { ...options, doubtful, list: "facts" }), fact));
  return section(title, lines, facts.length > lines.length && next("facts"));
}

/** Makes a result light only its own part of the picture while it has the pointer or the focus. */
function lighting(item, key, own) {
  item.classList.add("recalled");
  item.dataset.key = key;
  item.tabIndex = 0;
  item.onmouseenter = item.onfocus = () => emphasise(own);
  item.onmouseleave = item.onblur = () => emphasise();
  return item;
}

const section = (title, ...content) => element("section", element("h3", title), ...content);
const next = (list) => button("button.more", `more ${list}`, () => showMore(list), "Show more");

byId("close").onclick = () => {
  close();
  byId("title").focus({ preventScroll: true });
};
byId("expand").onclick = () => expand(view.chosen);
byId("show-context").onclick = () => change({ context: !view.context });
byId("copy").onclick = async ({ target }) => {
  if (!context) return;
  try {
    await navigator.clipboard.writeText(context);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), COPIED);
  } catch {
    // A page that is served over plain HTTP from another computer has no clipboard, so the user must copy.
    change({ context: true });
    getSelection().selectAllChildren(byId("content").querySelector("pre"));
  }
};
