// Client-side prediction and reconciliation of the own avatar.

import { FIELDS, GENERATION } from "../snapshot/history.js";
import { storeFields } from "../timeline/view.js";
import { INPUT_EPOCH, INPUT_FIELDS } from "../wire/input.js";
import { columnsOf, writeText } from "../wire/text.js";
import { quantise } from "../wire/wire.js";
import { INPUTS_KEPT, ringOfRows } from "./input.js";

/**
 * @import {Snapshot} from "../snapshot/history.js"
 * @import {Values} from "../timeline/view.js"
 * @import {Json} from "../wire/message.js"
 * @import {Part} from "../wire/part.js"
 * @import {Picture, Feed} from "./feed.js"
 */

/**
 * Moves an avatar by one tick of input, exactly as the game's Move does on the host.
 * @typedef {(avatar: Values, input: Values, setup: Json) => void} Move
 */

/** Runs the own avatar ahead: from its last confirmed state, through each input that the host has not applied. */
export class Predictor {
  #feed;
  #valid = false;
  #avatar = 0;
  #epoch = 0;
  /** @type {Json} */
  #setup = null;

  /** The avatar after each input, by the input's number. */
  #row;
  /** The number of the input that the confirmed row follows. */
  #confirmed = 0;
  /** 1 for each field that move has ever changed. The others cannot be mispredicted, and are drawn like any. */
  #movedFields;
  /** Those of them that have been drawn from the prediction. */
  #aheadFields;
  /** What is left to fade of past corrections. */
  #offset;

  // The avatar as it was last drawn, with an id of 0 if it was not.
  #shownAvatar = 0;
  #shownEpoch = 0;
  #shownValues;
  /** The time of the snapshot in which the avatar last teleported, went or changed. The picture gets there later. */
  #cutAt = 0;

  #scratchRow;
  /** @type {Values} */
  #scratchAvatar = {};
  /** @type {Values} */
  #scratchInput = {};

  /** @param {Feed} feed */
  constructor(feed) {
    const fields = feed.welcome.entity.length;
    this.#feed = feed;
    this.#row = ringOfRows(FIELDS + fields);
    this.#scratchRow = new Int32Array(FIELDS + fields);
    this.#shownValues = new Float64Array(fields);
    this.#movedFields = new Uint8Array(fields);
    this.#aheadFields = new Uint8Array(fields);
    this.#offset = new Float64Array(fields);
  }

  /**
   * Extends the prediction by the input with that number.
   * @param {number} number
   */
  predict(number) {
    if (this.#valid) this.#step(this.#row(number), this.#row(number - 1), this.#feed.inputs.row(number));
  }

  /**
   * Reports whether the input with that number left the avatar as it was, as far as is known.
   * @param {number} number
   */
  atRest(number) {
    return !this.#valid || this.#row(number).every((value, column) => value === this.#row(number - 1)[column]);
  }

  /**
   * Starts again from the avatar in the newest snapshot, and replays the inputs that it does not reflect.
   * @type {(snapshot: Snapshot, part: Part) => void}
   */
  reconcile(snapshot, part) {
    const { made, applied } = this.#feed.inputs;
    const setup = this.#feed.setup(snapshot.epoch);
    let continuous = this.#valid && this.#avatar === part.avatar && this.#epoch === snapshot.epoch;
    if (this.#valid && !continuous) this.#cutAt = snapshot.time;
    if (!this.#enabled() || !setup || !part.avatar || part.applied !== (applied & 0xffff)) {
      this.#valid = false;
      return;
    }
    const start = snapshot.find(part.avatar - 1);
    if (start < 0) {
      this.#valid = continuous && made - this.#confirmed < INPUTS_KEPT; // it is in another part
      return;
    }
    const truth = snapshot.rows.subarray(start, start + snapshot.width);
    if (continuous && this.#row(made)[GENERATION] !== truth[GENERATION]) {
      continuous = false; // a teleport is no error to be faded
      this.#cutAt = snapshot.time;
    }
    if (continuous && applied > this.#confirmed) this.#judge(this.#row(applied), truth, applied - this.#confirmed);

    const before = this.#scratchRow;
    before.set(this.#row(made));
    this.#valid = truth[GENERATION] !== 0;
    this.#avatar = part.avatar;
    this.#epoch = snapshot.epoch;
    this.#setup = setup.value;
    this.#confirmed = applied;
    this.#row(applied).set(truth);
    for (let number = applied + 1; number <= made; number++) this.predict(number);
    const offset = this.#offset;
    for (let i = 0; i < offset.length; i++) {
      const fades = continuous && this.#aheadFields[i];
      offset[i] = fades ? offset[i] + this.#predictionError(i, before, this.#row(made)) : 0;
    }
  }

  /**
   * Puts the predicted avatar in the picture, and returns its id, or 0 if it could not. The avatar is part of the
   * way through the input that is not made yet, so it answers in the very next frame at any frame rate.
   * @type {(picture: Picture, now: number) => number}
   */
  draw({ epoch, view, moment }, now) {
    const { inputs, drawer, owner } = this.#feed;
    const values = this.#shownValues;
    const beforeCut = moment.render < this.#cutAt;
    const interpolated = view.find(this.#avatar);
    if (this.#valid && this.#enabled() && this.#epoch === epoch && interpolated) {
      const along = inputs.paused ? 1 : Math.min((now - inputs.madeAt) / inputs.period, 1);
      this.#step(this.#scratchRow, this.#row(inputs.made), owner.controls.pending);
      drawer.blender.mix(values, this.#row(inputs.made), this.#scratchRow, 0, along);
      if (this.#shownAvatar === this.#avatar && !beforeCut) this.#bridgeNewFields(interpolated);
      this.#aheadFields.set(this.#movedFields);
      drawer.blender.fade(values, this.#offset, moment.elapsed);
      this.#shownAvatar = this.#avatar;
      this.#shownEpoch = epoch;
    } else if (!beforeCut || this.#shownEpoch !== epoch || !view.find(this.#shownAvatar)) {
      this.#shownAvatar = 0; // one that is about to go stands until then, rather than fall back into the past
    }
    const drawn = view.find(this.#shownAvatar);
    for (let i = 0; drawn && i < values.length; i++) {
      if (beforeCut || this.#movedFields[i]) drawn[i] = values[i]; // a teleport is not drawn by halves
    }
    return this.#shownAvatar;
  }

  /**
   * Keeps a field from jumping when move first changes it, and it goes from being drawn in the past to being
   * predicted. The gap fades.
   * @param {ArrayLike<number>} interpolated
   */
  #bridgeNewFields(interpolated) {
    const { inputs, drawer } = this.#feed;
    const predicted = this.#row(Math.max(inputs.made - 1, this.#confirmed));
    for (let i = 0; i < this.#offset.length; i++) {
      const fresh = this.#movedFields[i] && !this.#aheadFields[i];
      if (fresh) this.#offset[i] = drawer.blender.gap(i, predicted[FIELDS + i], interpolated[i]);
    }
  }

  #enabled() {
    const { owner } = this.#feed;
    return owner.move && owner.settings().predict;
  }

  /**
   * Sets to to the row from, moved by an input row as the host would move it.
   * @type {(to: Int32Array, from: Int32Array, input: Int32Array) => void}
   */
  #step(to, from, input) {
    const { welcome, owner } = this.#feed;
    const avatar = this.#scratchAvatar;
    const sameEpoch = (input[INPUT_EPOCH] & 255) === this.#epoch; // the host ignores input meant for another scene
    for (const [i, { name, scale }] of welcome.input.entries()) {
      this.#scratchInput[name] = sameEpoch ? input[INPUT_FIELDS + i] / scale : 0;
    }
    storeFields(avatar, welcome.entity, from, FIELDS);
    owner.move?.(avatar, this.#scratchInput, this.#setup);
    to[GENERATION] = from[GENERATION];
    for (let i = 0, end = 0; i < welcome.entity.length; i = end) {
      const field = welcome.entity[i];
      end = i + columnsOf(field);
      if (field.bytes) writeText(to, FIELDS + i, field, avatar[field.name]);
      else to[FIELDS + i] = quantise(avatar[field.name], field);
      // A string is predicted whole or not at all.
      for (let at = FIELDS + i; at < FIELDS + end; at++) if (to[at] !== from[at]) this.#movedFields.fill(1, i, end);
    }
  }

  /**
   * Tells the monitor how far a prediction was from the truth, after that many more inputs.
   * @type {(predicted: Int32Array, truth: Int32Array, inputs: number) => void}
   */
  #judge(predicted, truth, inputs) {
    const { welcome, owner } = this.#feed;
    const blended = welcome.entity.map(({ scale }, i) => this.#predictionError(i, predicted, truth) / scale);
    const held = welcome.entity.map(({ blend, scale }, i) =>
      blend === "hold" && this.#movedFields[i] ? (predicted[FIELDS + i] - truth[FIELDS + i]) / scale : 0,
    );
    // Held fields, such as counters, have other units than a place, so the two are not summed.
    owner.monitor.reconciled(inputs, Math.hypot(...blended) || Math.hypot(...held));
  }

  /**
   * Returns by how many steps a field of a predicted row lies beyond the truth.
   * @type {(field: number, predicted: Int32Array, truth: Int32Array) => number}
   */
  #predictionError(field, predicted, truth) {
    if (!this.#movedFields[field]) return 0;
    return this.#feed.drawer.blender.gap(field, truth[FIELDS + field], predicted[FIELDS + field]);
  }
}
