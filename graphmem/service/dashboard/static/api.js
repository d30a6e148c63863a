// Requests, each made as the reader that the scope switches and the slider describe.

export const reader = { scopes: [], asOf: null };

// The token, and for one that fits any user whose memory to show, come after the "#", which is never sent to a server.
const access = new URLSearchParams(location.hash.slice(1));
const headers = { Authorization: `Bearer ${access.get("token")}` };

export class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** A line of requests in which starting a new turn abandons the one before, so a late answer cannot land. */
export function lane() {
  let controller;
  return () => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    return (name, parameters) => ask(name, parameters, signal);
  };
}

let waiting = 0;

function wait(change) {
  waiting += change;
  document.body.classList.toggle("busy", waiting > 0);
}

async function ask(name, parameters, signal) {
  const query = new URLSearchParams(parameters);
  for (const scope of reader.scopes) query.append("scope", scope);
  if (reader.asOf) query.set("as_of", reader.asOf);
  for (const name of ["user_id", "project"]) if (access.has(name)) query.set(name, access.get(name));
  wait(1);
  const response = await fetch(`api/${name}?${query}`, { signal, headers }).catch(() => null);
  const body = await response?.json().catch(() => null);
  wait(-1);
  signal.throwIfAborted();
  if (response?.ok && body) return body;
  if (response?.status === 401) throw new Failure("Open the exact URL that graphmem dashboard printed, or add #token=YOUR_TOKEN to this one.", 401);
  const silence = "The dashboard is not answering. Run graphmem dashboard again, and open the URL that it prints.";
  throw new Failure(body?.error ?? silence, response?.status);
}

/** The answer, or null if the reader knows of no such entity. */
export function ifKnown(answer) {
  return answer.catch((error) => (error.status === 404 ? null : Promise.reject(error)));
}
