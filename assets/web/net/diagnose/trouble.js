// Which runs of bad frames count towards the verdict, and the delay to offer for them.

import { MAX_DELAY } from "../client/settings.js";
import { MS, SECOND } from "../wire/wire.js";

/** @import {Cause, Causes, Run} from "./causes.js" */

// A run of bad frames counts for VERDICT_SPAN. Once runs that more delay would have saved recur on a rough link, they
// count for ROUGH_SPAN. Such a link starves a frame only now and then, and the verdict would come and go.
const VERDICT_SPAN = 5 * SECOND;
const ROUGH_SPAN = 60 * SECOND;
// A link is rough while, in ROUGH_SECONDS of the last SECONDS_KEPT, a wait for a snapshot has used up 1/ROUGH_SHARE of
// the buffer.
const ROUGH_SECONDS = 3;
const SECONDS_KEPT = 5;
const ROUGH_SHARE = 3;
/**
 * Worse waits are then still to come. The offered delay is half as long again as the worst so far,
 * and rounded up to this, so that it seldom changes.
 */
const ROUGH_STEP = 25 * MS;

/**
 * In the order that breaks a tie.
 * @type {Cause[]}
 */
const STARVING_CAUSES = ["loss", "jitter", "stall", "sparse", "narrow"];

/** Notes in which of the last seconds the buffer ran low. */
export class Roughness {
  /** The server time at which the link last was not rough. */
  since = 0;
  /** A ring. Each holds the second's own number, if it was such. */
  #seconds = new Array(SECONDS_KEPT).fill(-Infinity);

  /**
   * Takes a new newest snapshot, of which one is due each interval.
   * @type {(time: number, needed: number, delay: number, interval: number) => void}
   */
  observe(time, needed, delay, interval) {
    if (!this.at(time)) this.since = time;
    const second = Math.trunc(time / SECOND);
    if (needed - interval > Math.trunc((delay - interval) / ROUGH_SHARE)) this.#seconds[second % SECONDS_KEPT] = second;
  }

  /**
   * Returns whether the link is rough at a server time.
   * @param {number} time
   */
  at(time) {
    const before = Math.trunc(time / SECOND) - SECONDS_KEPT;
    return this.#seconds.reduce((count, second) => count + Number(second > before), 0) >= ROUGH_SECONDS;
  }
}

/**
 * @typedef {object} Trouble
 * @property {Cause | "none"} cause Of most of the starved frames, or else a hitch.
 * @property {number} frames With that cause.
 * @property {number} cure The delay to offer, or 0.
 * @property {number} cured Starved frames that the delay has since been raised to cover.
 */

/**
 * Sums up the runs as of a render time, with the delay that is chosen by then.
 * @type {(causes: Causes, render: number, delay: number, rough: boolean) => Trouble}
 */
export function sumTrouble({ runs, roughness }, render, delay, rough) {
  /** @type {Trouble} */
  const trouble = { cause: "none", frames: 0, cure: 0, cured: 0 };
  const frames = { loss: 0, jitter: 0, stall: 0, sparse: 0, narrow: 0, hitch: 0 };
  const lastingFrom = Math.max(render - ROUGH_SPAN, roughness.since - VERDICT_SPAN);
  /** @param {Run} run */
  const lasts = (run) => run.cure > delay && run.cause !== "stall" && run.to > lastingFrom;
  const recurs = rough && runs.findIndex(lasts) < runs.findLastIndex(lasts);
  for (const run of runs) {
    const recent = run.to > render - VERDICT_SPAN;
    if (run.cure > 0 && run.cure <= delay) {
      if (recent) trouble.cured += run.frames;
    } else if (recent || (recurs && lasts(run))) {
      frames[run.cause] += run.frames;
      trouble.cure = Math.max(trouble.cure, run.cure);
    }
  }
  for (const cause of STARVING_CAUSES) {
    if (frames[cause] > trouble.frames) Object.assign(trouble, { cause, frames: frames[cause] });
  }
  if (!trouble.frames && frames.hitch) Object.assign(trouble, { cause: "hitch", frames: frames.hitch });
  if (recurs) trouble.cure = Math.min(Math.ceil((1.5 * trouble.cure) / ROUGH_STEP) * ROUGH_STEP, MAX_DELAY * MS);
  return trouble;
}
