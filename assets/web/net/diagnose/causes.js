// Why frames went bad. A run of starved frames is judged by the snapshot that ends it, and by what became of
// those before that one.

import { MAX_DELAY } from "../client/settings.js";
import { MS, SECOND, tickTime } from "../wire/wire.js";
import { Roughness } from "./trouble.js";

/**
 * @import {Arrival} from "../client/feed.js"
 * @import {Moment} from "../timeline/draw.js"
 * @import {Welcome} from "../wire/message.js"
 * @import {Part} from "../wire/part.js"
 * @import {Marks} from "./marks.js"
 * @import {Counts} from "./totals.js"
 */

/**
 * Snapshots were lost, came late, were made late by the host, or are too rare for the delay; the line is too
 * narrow; or this machine stopped drawing for a moment.
 * @typedef {"loss" | "jitter" | "stall" | "sparse" | "narrow" | "hitch"} Cause
 */

/**
 * Bad frames with one cause.
 * @typedef {object} Run
 * @property {number} from Render times.
 * @property {number} to
 * @property {number} frames
 * @property {Cause} cause
 * @property {number} cure The delay that would have avoided it, or 0.
 */

/**
 * A run between the snapshots after and until, whose cause stragglers may change until it is due.
 * @typedef {Run & {after: number, until: number, due: number}} Suspect
 */

/** How long a missing snapshot may take to turn up. Until then nobody can tell loss from jitter. */
export const STRAGGLER_WAIT = 500 * MS;
// A frame is a hitch if it took HITCH_OVER, and HITCH_FACTOR times the usual.
const HITCH_OVER = 50 * MS;
const HITCH_FACTOR = 2.5;
/** How many times longer than a change of the delay the picture takes to follow it. */
const SLEW_FACTOR = 12;
/** Cures are rounded up to this. */
const CURE_STEP = 5 * MS;
const RUNS_KEPT = 240;

export class Causes {
  /**
   * The runs whose cause is known, by their ends.
   * @type {Run[]}
   */
  runs = [];
  /**
   * The run that is still starving.
   * @type {Run | null}
   */
  open = null;
  /** @type {Suspect[]} */
  suspects = [];
  /** The host finds the line too narrow. */
  narrow = false;
  /** The host holds snapshots back, and the delay is raised for that. */
  throttled = false;
  roughness = new Roughness();
  /** When the last frame was drawn. */
  drewAt = 0;
  // The picture takes until #slewUntil to fall back to a raised delay, and may starve meanwhile.
  #delay = 0;
  #slewUntil = 0;
  #marks;
  #counts;
  /** The time between frames, smoothed. */
  usualFrameTime = 0;
  /**
   * Of the last reconnection.
   * @type {Cause}
   */
  #outageCause = "loss";

  /**
   * @param {Marks} marks
   * @param {Counts} counts
   */
  constructor(marks, counts) {
    this.#marks = marks;
    this.#counts = counts;
  }

  /**
   * Takes a frame. It is live if it comes from a connection.
   * @type {(moment: Moment, starved: boolean, live: boolean) => void}
   */
  drew({ render, elapsed }, starved, live) {
    this.usualFrameTime ||= Math.min(elapsed, SECOND);
    const limit = Math.max(HITCH_OVER, HITCH_FACTOR * this.usualFrameTime);
    if (live) this.usualFrameTime += (Math.min(elapsed, limit) - this.usualFrameTime) / 8;
    if (live && elapsed > limit) {
      this.#record({ from: render - elapsed, to: render, frames: 1, cause: "hitch", cure: 0 });
    } else if (starved) {
      this.open ??= { from: render, to: render, frames: 0, cause: "loss", cure: 0 };
      this.open.to = render;
      this.open.frames++;
    }
  }

  /**
   * Takes a part that the marks do not have yet. A new newest snapshot ends the open run.
   * @type {(now: number, part: Part, arrival: Arrival, delay: number) => void}
   */
  arrived(now, part, { time, lateness, stalled, needed }, delay) {
    const marks = this.#marks;
    const after = marks.newestSeq() ?? part.seq - 1;
    const steps = part.seq - after;
    if (steps <= 0) return;
    const interval = Math.trunc(SECOND / marks.rate);
    this.roughness.observe(time, needed, delay, interval);
    if (this.#delay && delay > this.#delay) {
      this.#slewUntil = Math.max(this.#slewUntil, now + SLEW_FACTOR * (delay - this.#delay));
    }
    this.#delay = delay;
    if (!this.open) return;
    const gap = time - marks.newestTime;
    const ticksSkipped = gap > steps * interval + 2 * marks.tick;
    // A page reads no packet during a long frame, so that much of the wait may be its own.
    const own = Math.max(now - this.drewAt - Math.max(HITCH_OVER, this.usualFrameTime), 0);
    /** @type {Cause} */
    let cause = (part.skipped && 2 * gap > delay) || gap > delay ? "sparse" : "jitter";
    let due = now;
    if (!marks.list.length) {
      cause = this.#outageCause;
    } else if ((stalled && part.late > lateness / 2) || ticksSkipped) {
      cause = "stall";
    } else if (own > 0 && needed - own <= delay) {
      cause = "hitch";
    } else if (this.narrow) {
      cause = "narrow";
    } else if (steps - 1 > part.skipped) {
      cause = lateness > gap ? "jitter" : "loss"; // so late, the missing ones would not have come in time either
      due += STRAGGLER_WAIT;
    }
    const least = now < this.#slewUntil ? 0 : delay;
    let cure = CURE_STEP * Math.trunc(Math.max(needed - own, least) / CURE_STEP + 1);
    if (!marks.list.length || cure > MAX_DELAY * MS || cause === "narrow" || cause === "hitch" || this.throttled)
      cure = 0;
    const to = Math.max(this.open.to, time - delay); // what the picture missed while it stood
    this.suspects.push({ ...this.open, to, cause, cure, after, until: part.seq, due });
    this.open = null;
  }

  /**
   * Takes a welcome, while the marks are still those of the old connection. If the host made few snapshots in the
   * gap, the gap was its own doing.
   * @param {Welcome} welcome
   */
  welcomed({ rate, tickRate, seq, tick, resumed }) {
    this.conclude(Infinity);
    const covered = ((seq - (this.#marks.newestSeq() ?? 0)) * SECOND) / rate;
    const gap = tickTime(tick, tickRate) - this.#marks.newestTime;
    this.#outageCause = resumed && covered < gap / 2 ? "stall" : "loss";
  }

  /**
   * Records the suspects that are due by now.
   * @param {number} now
   */
  conclude(now) {
    while (this.suspects[0]?.due <= now) {
      const [{ after, until, due: _, ...run }] = this.suspects.splice(0, 1);
      const between = this.#marks.list.filter((mark) => mark.seq > after && mark.seq < until);
      const straggler = between.find((mark) => mark.bytes && !mark.resent);
      if (straggler && run.cause === "loss") run.cause = straggler.stalled ? "stall" : "jitter";
      this.#record(run);
    }
  }

  /** @param {Run} run */
  #record(run) {
    this.#counts[`${run.cause}Frames`] += run.frames;
    this.runs.splice(this.runs.findLastIndex((other) => other.to <= run.to) + 1, 0, run);
    if (this.runs.length > RUNS_KEPT) this.runs.shift();
  }
}
