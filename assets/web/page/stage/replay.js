// Shows each goal again, from the frames that were drawn. See game/internal/stage/replay.go. Times are in ms.

import { clamp } from "../../scene/math.js";

/**
 * @import {Board, Effect, Manifest} from "../../scene/messages.js"
 * @import {Shape} from "../../scene/shape.js"
 */

/**
 * One frame as it is drawn.
 * @typedef {{time: number, setup: Manifest, entities: Shape[], effects: (Effect & {born: number})[]}} Still
 */

/** A replay shows a goal from LEAD before it to TAIL after it, at half speed. */
const LEAD = 2100;
const TAIL = 400;
const REPLAY_TIME = 2 * (LEAD + TAIL);
/** This covers LEAD and the cheer that comes before the replay. */
const FOOTAGE_TIME = 6000;
/** These bound the footage, whatever the display and the host. */
const MIN_STILL_GAP = 8;
const MAX_STILL_SHAPES = 64;
/** Further, in px, than anything moves between two stills but by a teleport. */
const MAX_GLIDE = 60;

export class Replay {
  /** Oldest first. @type {Still[]} */
  #footage = [];
  #skipped = false;

  /**
   * Takes in a frame. While a replay is on it returns the still to draw instead, and the share of it that is over.
   * @type {(live: Still, board: Board, button: boolean) => {still: Still, done: number} | undefined}
   */
  watch(live, { phase, ends = 0, goal }, button) {
    if (phase !== "replay" || !goal) {
      this.#skipped = false;
      this.#record(live);
      return undefined;
    }
    this.#skipped ||= button;
    // One who came after the goal, or drew nothing then, has nothing to show.
    const filmed = this.#footage[0]?.time <= goal.time && this.#footage[this.#footage.length - 1].time >= goal.time;
    if (this.#skipped || !filmed) return undefined;
    const done = clamp(1 - (ends - live.time) / REPLAY_TIME, 0, 1);
    return { still: this.#at(goal.time - LEAD + done * (LEAD + TAIL)), done };
  }

  /** @param {Still} live */
  #record({ time, setup, entities, effects }) {
    this.#footage = this.#footage.filter((still) => still.time <= time && time - still.time <= FOOTAGE_TIME);
    if (time - this.#footage[this.#footage.length - 1]?.time < MIN_STILL_GAP) return;
    const copies = entities.slice(0, MAX_STILL_SHAPES).map((shape) => ({ ...shape }));
    this.#footage.push({ time, setup, entities: copies, effects: [...effects] });
  }

  /**
   * Blends the two stills around a time.
   * @param {number} time
   */
  #at(time) {
    const i = this.#footage.findIndex((still) => still.time >= time);
    if (i <= 0) return this.#footage[i < 0 ? this.#footage.length - 1 : 0];
    const [from, to] = [this.#footage[i - 1], this.#footage[i]];
    const share = (time - from.time) / (to.time - from.time);
    const entities = from.entities.map((a) => {
      const b = to.entities.find((shape) => shape.id === a.id);
      const glides = b && Math.hypot(b.X - a.X, b.Y - a.Y) < MAX_GLIDE;
      return glides ? { ...a, X: a.X + (b.X - a.X) * share, Y: a.Y + (b.Y - a.Y) * share } : a;
    });
    return { ...from, time, entities };
  }
}
