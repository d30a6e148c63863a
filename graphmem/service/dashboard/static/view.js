// All that the user has asked to see, as one value. What is worth keeping over a reload is mirrored in the URL,
// after the "#", which is never sent to a server.

/** As a `time`: the first moment of whatever the reader can see. A date here would outlast the scope that gave it. */
export const START = "start";

const address = new URLSearchParams(location.hash.slice(1));
const given = (names) => [...address].filter(([name]) => names.includes(name));

/** Whose memory to show, for a token that leaves it open, and who is asking. */
export const whose = given(["user_id", "project", "speaker", "timezone"]);
export const token = address.get("token") ?? sessionStorage.getItem("token");

/** The parts of the view that belong to one panel, as each panel starts. */
export const FRESH_PANEL = {
  /** How many items each list shows. */
  shown: { facts: 6, history: 6, memories: 25 },
  /** The fact whose source is open, as `{key, ids}`. */
  quoted: null,
  unfolded: [],
  /** The entity whose neighbours were last asked for. */
  expanding: null,
};

const time = address.get("as_of");
const expansions = address.getAll("around").map((one) => one.split("x"));

export let view = {
  /** The scopes that are switched off. */
  off: address.getAll("off"),
  /** A time, START, or null for the latest. */
  time: time === START || Date.parse(time) ? time : null,
  question: address.get("q") ?? "",
  chosen: address.get("entity"),
  /** How many times each entity's neighbours were asked for, by its id. */
  expanded: Object.fromEntries(expansions.map(([id, times]) => [id, Math.max(parseInt(times) || 1, 1)])),
  /** Whether the panel shows the text that an agent would get. */
  context: address.has("context"),
  ...FRESH_PANEL,
  finding: "",
  playing: false,
  /** Raising `round` reads everything again, and raising `asked` also takes the last recall off the screen. */
  round: 0,
  asked: 0,
};

let listener;
export const onChange = (listen) => (listener = listen);

export function change(parts, { dragged = false } = {}) {
  view = Object.freeze({ ...view, ...parts });
  listener({ dragged });
}

export function mirror() {
  const parts = [
    ...given(["token"]),
    ...whose,
    ...view.off.map((scope) => ["off", scope]),
    ["as_of", view.time],
    ["entity", view.chosen],
    ...Object.entries(view.expanded).map(([id, times]) => ["around", `${id}x${times}`]),
    ["context", view.context && "1"],
    ["q", view.question],
  ];
  const hash = `#${new URLSearchParams(parts.filter(([, value]) => value))}`;
  // Replacing the entry means that Back cannot switch a scope on again.
  if (hash !== (location.hash || "#")) history.replaceState(null, "", hash);
}

/** Starts again with a token that was typed, which stays out of the URL and so out of the browser's history. */
export function signIn({ token, ...space }) {
  sessionStorage.setItem("token", token.trim());
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(space).filter(([, value]) => value))}`);
  location.reload();
}

addEventListener("hashchange", () => location.reload());
