// The slider, which sets the time that every request is made as of, and the replay.

import { byId, day } from "./elements.js";
import { change, START, view } from "./view.js";

const slider = byId("time");
const play = byId("play");
const END = Number(slider.max);
const DAY = 86_400_000;
const REPLAY = { step: END / 40, milliseconds: 250 };

let drawn;
let timer;

/** When the reader's knowledge begins and ends, from an overview of the present. */
export function range(overview) {
  if (!overview) return undefined;
  const { first_known_at, last_known_at } = overview;
  if (!first_known_at) return { empty: true };
  // The database keeps microseconds, which a Date rounds down to before the write.
  const [first, last] = [first_known_at, last_known_at].map((time) => Date.parse(time) + 1);
  return { first, last, offset: last_known_at.match(/[+-]\d\d:\d\d$/)?.[0] ?? "Z" };
}

/** A moment in the offset that the reader's dates are shown in. */
function written(moment, { offset }) {
  const ahead = -Date.parse(`1970-01-01T00:00:00${offset}`);
  return new Date(moment + ahead).toISOString().replace("Z", offset);
}

/** The time that requests are made as of, or null for the latest. */
export const asOf = (range) => (view.time === START ? range?.first && written(range.first, range) : view.time);

/** The nearest time that is on the slider. */
export function within(time, { first, last, empty }) {
  if (empty || Date.parse(time) > last) return null;
  return Date.parse(time) <= first ? START : time;
}

function timeAt(position) {
  if (position >= END) return null;
  return position ? written(Math.ceil(drawn.first + ((drawn.last - drawn.first) * position) / END), drawn) : START;
}

/** `latest` is the time that the dashboard may not see past, if any. A replay moves on only when `ready`. */
export function draw(range, latest, ready) {
  drawn = range;
  const { first, last } = range ?? {};
  const moment = view.time === START ? first : Date.parse(view.time);
  slider.disabled = play.disabled = first === last;
  // A replay that is waiting for the server can still be stopped.
  play.disabled &&= !view.playing;
  play.ariaPressed = String(view.playing);
  slider.value = view.time && first < last ? (END * (moment - first)) / (last - first) : END;
  const end = latest ? day(latest) : "Now";
  byId("when").value = slider.ariaValueText = !view.time ? end : first ? label(moment, range) : "…";
  byId("first").textContent = first ? day(written(first, range)) : "";
  byId("last").textContent = first ? end : "";
  if (view.playing && ready) timer ??= setTimeout(step, REPLAY.milliseconds);
  else timer = clearTimeout(timer);
}

function label(moment, range) {
  const time = written(moment, range);
  const clock = `${time.slice(11, 19)} ${range.offset.replace(/Z|\+00:00/, "UTC")}`;
  return range.last - range.first < 2 * DAY ? `${day(time)}, ${clock}` : day(time);
}

function step() {
  timer = undefined;
  const time = timeAt(Number(slider.value) + REPLAY.step);
  change({ time, playing: time !== null });
}

slider.oninput = () => change({ time: timeAt(Number(slider.value)), playing: false }, { dragged: true });
play.onclick = () => change(view.playing ? { playing: false } : { playing: true, time: view.time ?? START });
