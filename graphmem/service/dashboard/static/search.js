// Finding an entity by part of a name or alias.

import { lane } from "./api.js";
import { button, byId, dot, element, fill, typeName } from "./elements.js";

const input = byId("search");
const matches = byId("matches");
const turn = lane();
const PAUSE = 120;

export function listen(pick) {
  let timer;

  function close() {
    clearTimeout(timer);
    turn();
    matches.hidden = true;
  }

  function take(entity) {
    close();
    input.value = "";
    return pick(entity);
  }

  async function suggest() {
    clearTimeout(timer);
    const q = input.value.trim();
    if (!q) return close();
    const found = await turn()("search", { q });
    const option = (one) =>
      button("button", () => take(one), dot(one.type), element("b", one.name), element("small", typeName(one.type)));
    fill(matches, found.length ? found.map(option) : element("p", "No entity has that in a name.")).hidden = false;
    return found[0];
  }

  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(suggest, PAUSE);
  };
  byId("finder").onkeydown = async (event) => {
    const stops = [input, ...matches.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Escape") {
      close();
    } else if (event.key === "Enter" && event.target === input) {
      const best = await suggest();
      if (best) await take(best);
    }
  };
  addEventListener("pointerdown", ({ target }) => byId("finder").contains(target) || close());
}
