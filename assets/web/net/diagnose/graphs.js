// The last seconds in steps of 50 ms, for graphs and rates.

import { SECOND } from "../wire/wire.js";

/** @import {Counts} from "./totals.js" */

/**
 * One step. Times are in ms.
 * @typedef {object} GraphSample
 * @property {number} margin The least by which the newest snapshot was ahead of the render time.
 * @property {number} roundTrip
 * @property {number} bytesIn In the second up to it.
 * @property {number} tickCost The most that the host spent on a tick.
 * @property {number} correction The largest error of prediction, in the entity's own units.
 * @property {number} bandwidth The host's estimate of a narrow line in bits a second, or 0.
 */

/** @typedef {"bytesIn" | "bytesOut" | "frames"} Rate */

const STEPS_PER_SECOND = 20;
const STEPS_SHOWN = 10 * STEPS_PER_SECOND;
/** Leaves time before the oldest step shown, for its rate of bytes. */
const STEPS_KEPT = STEPS_SHOWN + 2 * STEPS_PER_SECOND;

export class Graphs {
  /** The latest, in ms. */
  roundTrip = 0;
  bandwidth = 0;
  #counts;
  /**
   * Oldest first, each with the counts at its end. The last is still open.
   * @type {(Omit<GraphSample, "bytesIn"> & Record<Rate | "step", number>)[]}
   */
  #steps = [];

  /** @param {Counts} counts */
  constructor(counts) {
    this.#counts = counts;
  }

  /** Returns the step that is open, if there is one yet. */
  current() {
    return this.#steps.at(-1);
  }

  /**
   * Closes the steps before now, and returns the one that is open.
   * @param {number} now
   */
  advance(now) {
    const steps = this.#steps;
    const last = Math.trunc(now / (SECOND / STEPS_PER_SECOND));
    for (let step = Math.max((this.current()?.step ?? last - 1) + 1, last - STEPS_KEPT); step <= last; step++) {
      const { bytesIn, bytesOut, frames } = this.#counts;
      const figures = { bytesIn, bytesOut, frames, roundTrip: this.roundTrip, bandwidth: this.bandwidth };
      Object.assign(this.current() ?? {}, figures);
      steps.push({ ...figures, step, margin: Infinity, tickCost: 0, correction: 0 });
      if (steps.length > STEPS_KEPT) steps.shift();
    }
    return steps[steps.length - 1];
  }

  /**
   * Returns by how much a count grew in the second that ends with a closed step, by default the last.
   * @type {(count: Rate, index?: number) => number}
   */
  perSecond(count, index = this.#steps.length - 2) {
    const span = Math.min(index, STEPS_PER_SECOND);
    if (span <= 0) return 0;
    return Math.trunc(((this.#steps[index][count] - this.#steps[index - span][count]) * STEPS_PER_SECOND) / span);
  }

  /** Returns the closed steps since the first frame, oldest first. */
  history() {
    /** @type {GraphSample[]} */
    const history = [];
    const closed = this.#steps.length - 1;
    let margin = Infinity;
    for (let index = Math.max(closed - STEPS_SHOWN, 0); index < closed; index++) {
      const step = this.#steps[index];
      if (step.margin < Infinity) margin = step.margin; // a step without a frame repeats the one before
      if (margin === Infinity) continue;
      const { roundTrip, tickCost, correction, bandwidth } = step;
      history.push({ margin, roundTrip, bytesIn: this.perSecond("bytesIn", index), tickCost, correction, bandwidth });
    }
    return history;
  }
}
