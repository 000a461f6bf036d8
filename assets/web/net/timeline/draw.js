// Interpolation and extrapolation: from the buffer's samples to a view.

import { GENERATION } from "../snapshot/history.js";
import { MS } from "../wire/wire.js";
import { Sample } from "./buffer.js";
import { CARRY_ON } from "./clock.js";

/**
 * @import {Buffer, Track} from "./buffer.js"
 * @import {View} from "./view.js"
 */

/**
 * A way to make a picture from snapshots. The first is smooth; the others are there to be compared with it.
 * @typedef {"interpolated" | "extrapolated" | "newest"} Drawing
 */

/**
 * What a frame is to show.
 * @typedef {object} Moment
 * @property {number} render The render time.
 * @property {number} now The server time of a snapshot that arrives this instant, for extrapolation.
 * @property {number} elapsed The real time since the last frame.
 * @property {boolean} jumped The render time moved on by much more than that.
 */

/** @type {Drawing[]} */
export const DRAWINGS = ["interpolated", "extrapolated", "newest"];

/** How far the extrapolated drawing guesses ahead before it gives up. */
const MAX_EXTRAPOLATION = 500 * MS;

/** Draws the entities of one buffer. */
export class Drawer {
  #buffer;
  #drawnAt = 0;
  /** Room for the two newest rows of a slot. */
  #scratch;
  #values;

  /** @param {Buffer} buffer */
  constructor(buffer) {
    this.#buffer = buffer;
    this.#scratch = [new Sample(buffer.fields.length), new Sample(buffer.fields.length)];
    this.#values = new Float64Array(buffer.fields.length);
  }

  /**
   * Moves the buffer on to a moment, and reports whether there is a world to draw by then.
   * @param {Moment} moment
   */
  seek(moment) {
    // Where the last frame guessed, a new snapshot may have moved the entity's path. Start from where it was drawn,
    // and let draw fade the difference.
    const buffer = this.#buffer;
    const anchor = moment.jumped ? moment.render : this.#drawnAt;
    buffer.settle(anchor);
    for (const track of buffer.tracks) {
      if (!track.guessed) continue;
      const { offset, guess } = track;
      track.fading = this.#interpolate(this.#values, track, anchor) === track.generation;
      track.guessed = false;
      offset.fill(0);
      for (let i = 0; i < offset.length; i++) buffer.blender.addGap(offset, i, this.#values, guess);
    }
    buffer.settle(moment.render);
    this.#drawnAt = moment.render;
    return buffer.passed.seq >= 0;
  }

  /**
   * Fills a view with the moment that seek was last given.
   * @type {(view: View, moment: Moment, drawing: Drawing) => void}
   */
  draw(view, moment, drawing) {
    let count = 0;
    for (const track of this.#buffer.tracks) {
      const { values, slot } = track.shown;
      const generation = this.sample(values, slot, moment, drawing);
      if (drawing === "interpolated") {
        track.fading &&=
          generation === track.generation && this.#buffer.blender.fade(values, track.offset, moment.elapsed);
        track.generation = generation;
        track.guessed = generation !== 0 && !this.#buffer.next(slot);
        if (track.guessed) track.guess.set(values);
      }
      track.shown.generation = generation;
      if (generation) view.shown[count++] = track.shown;
    }
    view.shown.length = count;
    view.fields = this.#buffer.fields;
  }

  /**
   * Sets out to one slot as a drawing has it, with nothing faded. It returns the generation: 0 for no entity.
   * @type {(out: Float64Array, slot: number, moment: Moment, drawing: Drawing) => number}
   */
  sample(out, slot, moment, drawing) {
    const track = this.#buffer.tracks[slot];
    if (!track) return 0;
    if (drawing === "interpolated") return this.#interpolate(out, track, moment.render);
    let { last, beforeLast } = track;
    for (const snapshot of this.#buffer.ahead) {
      if (snapshot.find(slot) < 0) continue;
      beforeLast = last;
      last = this.#scratch[last === this.#scratch[0] ? 1 : 0];
      last.copy(snapshot, slot);
    }
    const further = drawing === "newest" ? 0 : Math.min(moment.now - last.time, MAX_EXTRAPOLATION);
    this.#extrapolate(out, beforeLast, last, further);
    return last.row[GENERATION];
  }

  /**
   * Sets out to a track at a time, and returns its generation. With no snapshot ahead it guesses.
   * @type {(out: Float64Array, track: Track, time: number) => number}
   */
  #interpolate(out, { slot, last, beforeLast }, time) {
    const generation = last.row[GENERATION];
    if (!generation) return 0;
    const next = this.#buffer.next(slot);
    if (next) {
      // An entity that teleports or goes stands still until that snapshot's time.
      const start = next.find(slot);
      const moves = next.rows[start + GENERATION] === generation && next.time > last.time;
      const along = moves ? Math.max((time - last.time) / (next.time - last.time), 0) : 0;
      this.#buffer.blender.mix(out, last.row, next.rows, start, along);
    } else {
      this.#extrapolate(out, beforeLast, last, Math.min(time - last.time, CARRY_ON));
    }
    return generation;
  }

  /**
   * Follows the line through two samples for a further time.
   * @type {(out: Float64Array, beforeLast: Sample, last: Sample, further: number) => void}
   */
  #extrapolate(out, beforeLast, last, further) {
    const moves = further > 0 && beforeLast.row[GENERATION] === last.row[GENERATION] && last.time > beforeLast.time;
    this.#buffer.blender.mix(out, last.row, beforeLast.row, 0, moves ? -further / (last.time - beforeLast.time) : 0);
  }
}
