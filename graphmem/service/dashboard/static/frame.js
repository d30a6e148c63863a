// What surrounds the picture: the header, and what is said when there is nothing to draw or something has failed.

import { ask } from "./actions.js";
import { byId, element, fill, whenChanged } from "./elements.js";
import { change, signIn, view } from "./view.js";

export function draw({ space, overview, around }, { failure, refused, empty, expanding }) {
  if (space) drawSpace(space);
  drawQuestion(view.question);
  const advice = "Open the exact URL that graphmem dashboard printed, or give a token from graphmem token create.";
  byId("sign-in").hidden = !refused;
  byId("refusal").textContent = failure?.status === 401 ? advice : failure?.message;
  byId("error").hidden = !failure;
  byId("error").firstChild.textContent = failure?.message;
  drawNotice(failure || !empty ? null : overview ? (overview.first_known_at ? "nameless" : "empty") : "loading");
  const part = !expanding && around?.parts.find(({ id }) => id === view.expanding);
  const remark = part && (part.more ? around.full && FULL : "All of its neighbours are in the picture.");
  fill(byId("remark"), remark).hidden = !remark;
}

const FULL = "The picture is full. Reset makes room.";
const NOTICES = {
  loading: () => element("p", "Loading…"),
  nameless: () => [element("h2", "No entities yet"), element("p", "These memories name nothing.")],
  empty: () => [
    element("h2", "Nothing to show in this space and these scopes"),
    element("p", "Add something with ", element("code", 'graphmem store "Met David Kim at Acme"'), " and press Reset,"),
    element("p", "or start the dashboard with another ", element("code", "--user, --project or --scope"), "."),
  ],
};

const drawNotice = whenChanged((kind) => fill(byId("notice"), NOTICES[kind]?.()));
const drawQuestion = whenChanged((question) => (byId("question").value = question));

const drawSpace = whenChanged(({ user_id, project, scopes }) => {
  byId("space").textContent = `${user_id} / ${project}`;
  document.title = `${user_id} / ${project} · graphmem`;
  const box = (value) =>
    Object.assign(element("input"), { type: "checkbox", checked: !view.off.includes(value), value });
  const switches = scopes.map((scope) => element("label", box(scope), scope));
  fill(byId("scopes"), element("small", scopes.length ? "Scopes" : "Public scope only"), switches);
});

byId("scopes").onchange = () => {
  change({ off: [...byId("scopes").querySelectorAll("input:not(:checked)")].map(({ value }) => value) });
};
byId("asking").onsubmit = (event) => {
  event.preventDefault();
  ask(byId("question").value);
};
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  signIn(Object.fromEntries(new FormData(event.target)));
};
