// Asking the server. The page holds one answer of each kind, and only the newest request can replace it.

import { token, whose } from "./view.js";

const PATIENCE = 30_000;
const RETRY = { first: 1000, longest: 15_000 };
const SILENCE = "The dashboard is not answering. If it has stopped, run graphmem dashboard again and open its new URL.";

/** The answer as `{value}`, or else `{failure: {message, status}}`. */
export async function ask(name, { scopes = [], asOf, body = {} }, controller = new AbortController()) {
  const query = new URLSearchParams([...whose, ...scopes.map((scope) => ["scope", scope])]);
  if (asOf) query.set("as_of", asOf);
  const timer = setTimeout(() => controller.abort(), PATIENCE);
  try {
    const response = await fetch(`api/${name}?${query}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${encodeURIComponent(token)}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: controller.signal,
    });
    const value = await response.json();
    return response.ok ? { value } : { failure: { message: value.error ?? SILENCE, status: response.status } };
  } catch {
    return { failure: { message: controller.signal.aborted ? "The answer is taking too long." : SILENCE } };
  } finally {
    clearTimeout(timer);
  }
}

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/**
 * The latest answer from one endpoint. `value` is undefined while there is none, and null for an unknown entity.
 * A request is `{scopes, asOf, round, subject, body}`. While one is on its way the last answer stays, so that a
 * replay does not flicker, unless that answer is about another subject or was read with a scope that is now off.
 */
export class Answer {
  value;
  failure;
  #name;
  #settled;
  #wanted;
  #answered;
  #controller;
  #timer;

  constructor(name, settled) {
    this.#name = name;
    this.#settled = settled;
  }

  get pending() {
    return Boolean(this.#controller);
  }

  /** With no request, nothing is wanted and nothing is kept. */
  want(request) {
    if (!request) return this.take();
    if (same(request, this.#wanted)) return;
    if (!same(this.#answered?.subject, request.subject)) this.take();
    this.keepWithin(request.scopes);
    this.#wanted = request;
    this.#send(RETRY.first);
  }

  keepWithin(scopes) {
    if (this.#answered?.scopes?.some((scope) => !scopes.includes(scope))) this.take();
  }

  /** Holds a value as if it had been asked for. */
  take(request, value) {
    this.#stop();
    this.#wanted = this.#answered = request;
    this.value = value;
    this.failure = undefined;
  }

  retry() {
    if (this.failure) this.#send(RETRY.first);
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#controller?.abort();
    this.#controller = undefined;
  }

  async #send(pause) {
    this.#stop();
    const request = this.#wanted;
    const controller = (this.#controller = new AbortController());
    const { value, failure } = await ask(this.#name, request, controller);
    if (controller !== this.#controller) return;
    this.#controller = undefined;
    this.failure = failure;
    if (!failure) [this.value, this.#answered] = [value, request];
    // A list that could not be made longer is still true, but an answer from another time or round may not be.
    else if (!same({ ...request, body: null }, { ...this.#answered, body: null })) this.value = undefined;
    if (failure && !(failure.status < 500)) {
      this.#timer = setTimeout(() => this.#send(Math.min(2 * pause, RETRY.longest)), pause);
    }
    this.#settled();
  }
}
