// The slider, which sets the time that every request is made as of.

import { reader } from "./api.js";
import { byId, clock, day } from "./elements.js";

const slider = byId("time");
const play = byId("play");
const END = Number(slider.max);
const DAY = 86_400_000;
const REPLAY = { steps: 40, milliseconds: 250 };

let first = 0;
let last = 0;

const label = (time) => (last - first < 2 * DAY ? `${day(time)}, ${clock(time)}` : day(time));
const playing = () => play.ariaPressed === "true";

/** Takes the range from an overview of the present. */
export function span({ first_known_at, last_known_at }) {
  // The database keeps microseconds, which a Date rounds down to before the write.
  [first, last] = [first_known_at, last_known_at].map((time) => new Date(time).getTime() + 1);
  slider.disabled = play.disabled = first === last;
  byId("first").textContent = first_known_at ? day(first) : "";
  byId("last").textContent = first_known_at ? "now" : "";
}

export function moveTo(position) {
  slider.value = position;
  const time = first + ((last - first) * position) / END;
  reader.asOf = position < END ? new Date(time).toISOString() : null;
  byId("when").value = slider.ariaValueText = reader.asOf ? label(time) : "Now";
}

export function rewindToNow() {
  play.ariaPressed = "false";
  moveTo(END);
}

export function listen(refresh) {
  // A drag makes far more events than a large space can answer, so only the latest waits its turn.
  let busy = false;
  slider.oninput = async () => {
    play.ariaPressed = "false";
    moveTo(Number(slider.value));
    if (busy) return;
    busy = true;
    try {
      for (let shown; shown !== slider.value; await refresh()) shown = slider.value;
    } finally {
      busy = false;
    }
  };

  let replays = 0;
  play.onclick = async () => {
    const replay = ++replays;
    play.ariaPressed = String(!playing());
    let position = Number(slider.value) % END;
    while (playing() && replay === replays) {
      moveTo(position);
      if (position === END) play.ariaPressed = "false";
      await Promise.all([refresh(), new Promise((done) => setTimeout(done, REPLAY.milliseconds))]);
      position = Math.min(position + END / REPLAY.steps, END);
    }
  };
}
