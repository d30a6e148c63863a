// The side panel: all memories, one entity, or the results of a recall.

import { ifKnown, lane, reader } from "./api.js";
import { button, byId, counted, day, dot, element, fill, typeName } from "./elements.js";

const panel = byId("panel");
const turn = lane();
const HISTORY_AT_FIRST = 6;

export async function showMemories() {
  const ask = turn();
  const list = element("div");
  const hint = "Click an entity to see only its memories. Double-click to bring in its neighbours.";
  show(element("h2", "Memories"), element("small", hint), section("Oldest first", list));
  await paged(list, (page) => ask("memories", { page }), memoryCard, "No text is stored here.");
}

export async function showEntity({ id, name, type }, { close, expand }) {
  const ask = turn();
  const [details, memories, history] = ["details", "memories", "history"].map((part) => element(`div.${part}`));
  const top = [heading(name, close), element("small.kind", dot(type), typeName(type))];
  show(top, details);
  const entity = await ifKnown(ask("entity", { id }));
  if (!entity) return fill(details, section("Unknown", "Nothing is known of it at this time, in these scopes."));
  const attributes = Object.entries(entity.attributes).flatMap(([key, value]) => [
    element("dt", key),
    element("dd", typeof value === "string" ? value : JSON.stringify(value)),
  ]);
  const aliases = entity.aliases.map((alias) => element("span.chip", alias));
  fill(
    details,
    aliases.length && section("Also called", element("div.chips", aliases)),
    attributes.length && section("Attributes", element("dl", attributes)),
  );
  const more = button("button.more.expand", () => expand(id), "Show its neighbours");
  panel.append(section("History", history), section("Memories", memories), more);
  const card = (memory) => memoryCard(memory, id);
  await paged(memories, (page) => ask("memories", { id, page }), card, "No memory mentions it.");
  await paged(history, (page) => ask("history", { id, page }), factLine, "No facts.", HISTORY_AT_FIRST);
}

export function showRecall(question, { memories, facts }, { close, light }) {
  turn();
  const cards = memories.map((memory) => {
    const card = memoryCard(memory);
    card.classList.add("recalled");
    const via = memory.via.replace(/<-\[(.+?)\]-/g, "← $1 ←").replace(/-\[(.+?)\]->?/g, "→ $1 →");
    card.append(element("small.via", via));
    card.onmouseenter = card.onfocus = () => light([memory]);
    card.onmouseleave = card.onblur = () => light(memories);
    return card;
  });
  const summary = `${counted(memories.length, "memory", "memories")} and ${counted(facts.length, "fact", "facts")}`;
  const nothing = "Nothing was recalled. Try naming an entity, a later time or more scopes.";
  show(
    heading(question, close),
    element("small", cards.length + facts.length ? summary : nothing),
    cards.length && section("Best first", cards),
    facts.length && section("Current facts", facts.map(factLine)),
  );
}

function show(...children) {
  fill(panel, ...children).scrollTop = 0;
}

function heading(title, close) {
  const cross = Object.assign(button("button.square", close, "×"), { ariaLabel: "Back to all memories" });
  return element("div.heading", element("h2", title), cross);
}

const section = (title, ...content) => element("section", element("h3", title), ...content);

/** Fills a list a page at a time, with a button for as long as there is more. */
async function paged(list, load, render, empty, atFirst = Infinity) {
  const waiting = [];
  let page = 0;
  let more = true;
  const next = button("button.more", () => extend(Infinity), "Show more");
  async function extend(most) {
    next.remove();
    if (!waiting.length) {
      const found = await load(page++);
      waiting.push(...found.items);
      more = found.more;
    }
    list.append(...waiting.splice(0, most).map((item) => render(item)));
    if (waiting.length || more) list.append(next);
  }
  await extend(atFirst);
  if (!list.children.length) list.append(element("small", empty));
}

function memoryCard(memory, about) {
  const source = [day(memory.known_at), memory.speaker, memory.title].filter(Boolean).join(" · ");
  const outdated = memory.outdated && element("span.badge", "outdated");
  const card = element("article.memory", element("p", marked(memory, about)));
  card.append(element("small", source, scopeBadge(memory.scope), outdated));
  // Focus unfolds a long text.
  return Object.assign(card, { tabIndex: 0 });
}

/** A memory's text, with the words that name an entity marked. */
function marked({ text, mentions = [] }, id) {
  const names = mentions.filter((mention) => mention.entity_id === id && mention.words).map(({ words }) => words);
  if (!names.length) return text;
  const escaped = names.sort((a, b) => b.length - a.length).map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const [start, ...rest] = text.split(new RegExp(`(${escaped.join("|")})`));
  // A folded card starts a little before the first mention, which would otherwise be out of sight.
  const cut = start.length > 120 ? start.lastIndexOf(" ", start.length - 50) + 1 : 0;
  const lead = cut && element("span.lead", start.slice(0, cut));
  return [lead, start.slice(cut), ...rest.map((part, i) => (i % 2 ? part : element("mark", part)))];
}

function factLine({ text, known_at, valid_from, valid_until, scope }) {
  const ended = valid_until && new Date(valid_until) <= new Date(reader.asOf ?? Date.now());
  const start = day(valid_from ?? known_at);
  const from = valid_from || known_at < valid_until ? `${start} to` : "until";
  const dates = [
    valid_until ? `${from} ${day(valid_until)}` : `since ${start}`,
    start !== day(known_at) && `learned ${day(known_at)}`,
  ];
  const note = element("small", dates.filter(Boolean).join(" · "), scopeBadge(scope));
  return element(ended ? "div.fact.ended" : "div.fact", element("p", text), note);
}

function scopeBadge(scope) {
  const options = [scope].flat().map((paths) => [paths].flat().join(" and "));
  return scope !== "public" && element("span.badge", options.join(" or "));
}
