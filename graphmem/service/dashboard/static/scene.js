// The entities and links to draw, gathered from several answers.

import { words } from "./elements.js";

const MUTUAL = new Set(["SAME_AS", "SPOUSE_OF", "PARTNER_OF", "SIBLING_OF", "RELATIVE_OF"]);
const pairOf = (a, b) => [a, b].sort().join();

/** Each part has `entities`, and may have `relations` and `together`. The first to describe a thing wins. */
export function scene(answers) {
  const parts = answers.filter(Boolean);
  const entities = new Map();
  for (const entity of parts.flatMap((part) => part.entities)) {
    if (!entities.has(entity.id)) entities.set(entity.id, entity);
  }
  const links = new Map();
  const joined = new Set();
  const add = (id, { source_id: source, target_id: target }, details) => {
    if (links.has(id) || !entities.has(source) || !entities.has(target)) return;
    links.set(id, { id, source, target, ...details });
    joined.add(pairOf(source, target));
  };
  for (const relation of parts.flatMap((part) => part.relations ?? [])) {
    const { id, type, text } = relation;
    add(id, relation, {
      kind: type === "SAME_AS" ? "same" : "relation",
      mutual: MUTUAL.has(type),
      label: words(type),
      text,
    });
  }
  for (const pair of parts.flatMap((part) => part.together ?? [])) {
    const id = pairOf(pair.source_id, pair.target_id);
    if (!joined.has(id)) add(id, pair, { kind: "together", mutual: true, label: "", memories: pair.memories ?? 1 });
  }
  return { entities: [...entities.values()], links: [...links.values()] };
}

/** The entities that a fact is about. */
export function ends(fact) {
  const sides = fact.kind === "relation" ? ["source", "target"] : ["entity"];
  return sides.map((side) => ({ id: fact[`${side}_id`], name: fact[side], type: fact[`${side}_type`] }));
}

/** A recall as a part of a scene: the facts that are shown, its memories' paths, and other facts that join those. */
export function recalled({ entities, facts, memories }, allFacts) {
  const steps = ({ path }) => path.slice(1).map((id, i) => ({ source_id: path[i], target_id: id }));
  const onPaths = new Set(memories.flatMap(({ path }) => path));
  return {
    entities: [...entities.filter(({ id, hops }) => hops === 0 || onPaths.has(id)), ...facts.flatMap(ends)],
    relations: allFacts.filter((fact) => fact.kind === "relation"),
    together: memories.filter((memory) => memory.hops > 0).flatMap(steps),
  };
}
