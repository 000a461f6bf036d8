// Runs the player's part of a world ahead of the host. For a game with only a move, that part is one entity.
//
// A predictor keeps the predicted entities as they were after each input. Its owner calls advance for each new input.
// For each frame it calls reconcile.js if a snapshot has come, and then draw.js.

import { spanOf } from "../blend/blend.js";
import { FIELDS } from "../snapshot/history.js";
import { INPUT_EPOCH, INPUT_SEEN } from "../wire/input.js";
import { MS } from "../wire/wire.js";
import { Forecaster } from "./forecaster.js";
import { Origins } from "./spawns.js";
import { State } from "./state.js";

/**
 * @import {Replica} from "../tiles/replica.js"
 * @import {Buffer} from "../timeline/buffer.js"
 * @import {Json, Welcome} from "../wire/message.js"
 * @import {Effects} from "./effects.js"
 * @import {Game} from "./forecaster.js"
 * @import {Track} from "./track.js"
 */

/** Bounds the inputs between the confirmed state and the newest predicted one. */
export const KEPT = 256;
/** How many inputs are predicted without a frame. After a longer pause, the prediction starts anew from a snapshot. */
const MAX_UNDRAWN = 64;

/** The prediction of one connection. Its fields are for the other files of this folder. */
export class Predictor {
  running = false;
  epoch = 0;
  /** Its id, or 0. */
  avatar = 0;
  /** @type {Json} */
  setup = null;
  /** @type {Replica | undefined} */
  grid;
  /** The player wants no prediction. */
  off = false;
  // The numbers of the inputs after which the first and the last state follow, and the host's tick of the first.
  confirmed = 0;
  head = 0;
  confirmedTick = 0;
  /** head at the last frame. */
  drawn = 0;
  /**
   * By slot.
   * @type {Map<number, Track>}
   */
  tracks = new Map();
  /** The next frame does not follow on from the last. */
  cut = true;
  #states;
  /** The columns that only an owner is sent. */
  #private;

  /**
   * @param {Game} game
   * @param {Effects} effects
   * @param {Welcome} welcome
   * @param {Buffer} buffer
   * @param {(number: number) => Int32Array} input Returns a recent input by its number, as a row of an input packet.
   */
  constructor(game, effects, welcome, buffer, input) {
    const fields = welcome.entity;
    this.fields = fields;
    /** A player's steps are numbered on from the welcome's tick, so that no two have the same number. */
    this.since = welcome.tick;
    this.effects = effects;
    this.buffer = buffer;
    this.input = input;
    this.origins = new Origins(fields);
    this.game = new Forecaster(game, welcome, this);
    /**
     * 1 for each field that a step has changed in this epoch. The others belong to the host's rules: they cannot be
     * mispredicted, and are interpolated like any entity's.
     */
    this.stepped = new Uint8Array(fields.length);
    this.#states = Array.from({ length: KEPT }, () => new State(fields.length));
    this.#private = fields.flatMap((field, i) => (field.owner ? [FIELDS + i] : []));

    this.truth = new State(fields.length);
    this.before = new State(fields.length);
    this.tip = new State(fields.length);
    this.values = new Float64Array(fields.length);
    this.others = new Float64Array(fields.length);
    effects.rewind();
  }

  /**
   * Returns the state after the input with that number.
   * @param {number} number
   */
  state(number) {
    return this.#states[number % KEPT];
  }

  /** Whether the host may wait for the next inputs: only they move the avatar, and the last one left it as it was. */
  get atRest() {
    if (!this.game.movesOnly || !this.running) return this.game.movesOnly;
    return this.head > this.confirmed && this.state(this.head).equals(this.state(this.head - 1));
  }

  /** Drops the predicted states, until the next reconcile. */
  stop() {
    this.running = false;
    this.grid?.dropFrom(0);
    this.effects.rewind();
  }

  /**
   * Extends the prediction up to the input with that number.
   * @param {number} made
   */
  advance(made) {
    if (this.running && (made - this.drawn > MAX_UNDRAWN || made - this.confirmed >= KEPT)) this.stop();
    for (; this.running && this.head < made; this.head++) {
      this.effects.now++;
      this.step(this.state(this.head + 1), this.head + 1, this.input(this.head + 1));
    }
  }

  /**
   * Sets to to the state that an input with that number leads to.
   * @type {(to: State, number: number, input: Int32Array) => void}
   */
  step(to, number, input) {
    const near = Math.trunc((this.buffer.newest?.time ?? 0) / MS);
    const from = this.state(number - 1);
    const sameEpoch = (input[INPUT_EPOCH] & 255) === this.epoch; // the host ignores input meant for another scene
    to.reset();
    this.grid?.beginStep(number);
    this.game.step(to, from, {
      step: this.since + number,
      tick: this.confirmedTick + number - this.confirmed,
      input: sameEpoch ? input : new Int32Array(input.length),
      seen: (near + ((input[INPUT_SEEN] - near) | 0)) * MS,
      preview: to === this.tip,
    });
    if (this.grid?.stepped.missed) {
      // Nobody falls through a floor that has not come: the step waits for the host's word.
      this.grid.dropFrom(number);
      return to.copyFrom(from);
    }
    for (const { slot, row } of to.bodies) {
      const before = from.find(slot)?.row;
      if (!before) continue;
      this.#keepPrivate(slot, row, before);
      this.#noteStepped(row, before);
    }
  }

  /**
   * Undoes what a step did to private fields that read as zero, in an entity of another player. The host will send
   * zero again, and each snapshot would cause a rollback.
   * @type {(slot: number, row: Int32Array, before: Int32Array) => void}
   */
  #keepPrivate(slot, row, before) {
    if (this.origins.owns(this.avatar, slot, row) || this.#private.some((column) => before[column])) return;
    for (const column of this.#private) row[column] = 0;
  }

  /**
   * Marks the fields that differ, whole: a string or a rotation has several columns.
   * @type {(row: Int32Array, before: Int32Array) => void}
   */
  #noteStepped(row, before) {
    for (let first = 0, end = 0; first < this.fields.length; first = end) {
      end = first + spanOf(this.fields[first]);
      for (let i = first; i < end && !this.stepped[i]; i++) {
        if (row[FIELDS + i] !== before[FIELDS + i]) this.stepped.fill(1, first, end);
      }
    }
  }
}
