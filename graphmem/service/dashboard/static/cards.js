// One memory, or one fact, as the panel shows it.

import { visit } from "./actions.js";
import { button, day, element } from "./elements.js";
import { has } from "./graph.js";
import { ends } from "./scene.js";
import { change, view } from "./view.js";

const FOLDED_CHARS = 260;
// Scripts without capitals are left out, since most are written with no spaces between words.
const IN_A_WORD = "[\\p{Lu}\\p{Ll}\\p{M}\\p{N}]";
const EDGE = `(?:(?<!${IN_A_WORD})|(?!${IN_A_WORD}))`;
const patterns = new Map([["", /(?!)/]]);

const joined = (parts) => parts.filter(Boolean).flatMap((part, i) => (i ? [" · ", part] : [part]));
const badge = (text) => element("span.badge", text);

/** A pattern that finds any of the names as whole words, and keeps them when it splits a text. */
function anyOf(names) {
  const escaped = [...new Set(names)]
    .toSorted((a, b) => b.length - a.length)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const source = escaped.join("|").replace(/\s+/g, "\\s+");
  // Unicode's classes are slow to compile, and the cards of one panel mostly share their names.
  if (!patterns.has(source)) patterns.set(source, new RegExp(`${EDGE}(${source})${EDGE}`, "u"));
  return patterns.get(source);
}

/** A memory, with the words that name the entity `about` marked. */
export function memoryCard(memory, about) {
  const { id, text, mentions = [], outdated_facts = [] } = memory;
  const naming = mentions.filter(({ entity_id, words }) => entity_id === about && words);
  const names = anyOf(naming.map(({ words }) => words));
  const long = text.length > FOLDED_CHARS + 60;
  const folded = long && !view.unfolded.includes(id);
  const parts = (folded ? excerpt(text, text.search(names)) : text).split(names);
  const unfold = () =>
    change({ unfolded: folded ? [...view.unfolded, id] : view.unfolded.filter((one) => one !== id) });
  const fold = long && button("button.link", `fold ${id}`, unfold, folded ? "Read all" : "Fold");
  return element(
    "article.memory",
    element(
      folded ? "p.folded" : "p",
      parts.map((part, i) => (i % 2 ? element("mark", part) : part)),
    ),
    element(
      "small",
      joined([day(memory.known_at), memory.speaker, memory.title, fold]),
      scopeBadge(memory.scope),
      memory.outdated && badge("outdated"),
    ),
    outdated_facts.length && element("small", `No longer true: ${outdated_facts.join("; ")}`),
  );
}

/** The start of a text, or the part around `at` if that would be out of sight. */
function excerpt(text, at) {
  const start = at > FOLDED_CHARS / 2 ? at - 60 + text.slice(at - 60, at).indexOf(" ") + 1 : 0;
  const cut = start + FOLDED_CHARS < text.length;
  const part = text.slice(start, start + FOLDED_CHARS);
  return `${start ? "…" : ""}${cut ? `${part.replace(/\s+\S{0,30}$/, "")}…` : part}`;
}

/** A fact in the list named `list`, as it stands at the moment `now`. `sources` are those of the quoted fact. */
export function factLine(fact, { list, now, about, doubtful = [], sources }) {
  const key = `${list} ${fact.id}`;
  const others = ends(fact).filter(({ id }) => id !== about);
  const link = (name) => {
    const { id } = others.find((other) => other.name === name) ?? others[0];
    return button("button.link", `${key} ${id}`, () => visit(id, has(id)), name);
  };
  const text = fact.text
    .split(anyOf(about ? others.map(({ name }) => name) : []))
    .map((part, i) => (i % 2 ? link(part) : part));
  const ended = Date.parse(fact.valid_until) <= now;
  const ahead = Date.parse(fact.valid_from) > now;
  const quoted = view.quoted?.key === key;
  return element(
    `div.fact${ended ? ".ended" : ahead ? ".ahead" : ""}`,
    element("p", text),
    element(
      "small",
      joined([...dates(fact, { ended, ahead }), source(fact, key, quoted)]),
      scopeBadge(fact.scope),
      doubtful.includes(fact.id) && badge("may no longer hold"),
    ),
    quoted && sources?.map((memory) => memoryCard(memory, about)),
  );
}

function dates({ known_at, valid_from, valid_until }, { ended, ahead }) {
  const [learned, from, until] = [known_at, valid_from, valid_until].map((time) => time && day(time));
  if (from && until) return [`${from} to ${until}`, from !== learned && `learned ${learned}`];
  // An attribute that was given no start has the time that it was learned, which is not when it began.
  const begun = from && valid_from !== known_at && `${ahead ? "from" : "since"} ${from}`;
  return [begun, `learned ${learned}`, until && `${ended ? "ended" : "until"} ${until}`];
}

function source({ memories, origins }, key, quoted) {
  const snapshot = origins.find((origin) => origin.snapshot)?.snapshot;
  if (!memories.length) return snapshot ? `from ${snapshot}` : "given directly";
  const toggle = () => change({ quoted: quoted ? null : { key, ids: memories.slice(-5) } });
  const words = memories.length > 1 ? `from ${memories.length} memories` : "from a memory";
  return Object.assign(button("button.link.source", `${key} source`, toggle, words), { ariaExpanded: quoted });
}

function scopeBadge(scope) {
  const options = [scope].flat().map((paths) => [paths].flat().join(" and "));
  return scope !== "public" && badge(options.join(" or "));
}
