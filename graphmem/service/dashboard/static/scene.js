// The entities and links to draw, gathered from several answers.

import { words } from "./elements.js";

const pairOf = (a, b) => [a, b].sort().join();

/** Each part has `entities`, and may have `relations` and `together`. The first to describe a thing wins. */
export function scene(parts) {
  const entities = new Map();
  for (const entity of parts.flatMap((part) => part.entities)) {
    if (!entities.has(entity.id)) entities.set(entity.id, entity);
  }
  const links = new Map();
  const joined = new Set();
  const add = (id, { source_id: source, target_id: target }, details) => {
    links.set(id, { id, source, target, ...details });
    joined.add(pairOf(source, target));
  };
  for (const relation of parts.flatMap((part) => part.relations ?? [])) {
    const { id, type, text } = relation;
    add(id, relation, { kind: type === "SAME_AS" ? "same" : "relation", type, label: words(type), text });
  }
  for (const pair of parts.flatMap((part) => part.together ?? [])) {
    const id = pairOf(pair.source_id, pair.target_id);
    if (!joined.has(id)) add(id, pair, { kind: "together", label: "", memories: pair.memories ?? 1 });
  }
  return { entities: [...entities.values()], links: [...links.values()] };
}

/** A recall as a part of a scene, with a link for every step of its paths. */
export function recalled({ entities, facts, memories }) {
  const steps = ({ path }) => path.slice(1).map((id, i) => ({ source_id: path[i], target_id: id }));
  return {
    entities,
    relations: facts.filter((fact) => fact.kind === "relation"),
    together: memories.filter((memory) => memory.hops > 0).flatMap(steps),
  };
}
