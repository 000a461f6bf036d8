import { INPUT_FIELDS, MAX_INPUTS, ringOfRows } from "./input.js";
import { quantise } from "./wire.js";

/** Runs the own avatar ahead: from its confirmed row, through each input that the host has not applied. */
export class Predictor {
  valid = false;
  avatar = 0;
  epoch = 0;
  /** @type {unknown} */
  #setup = null;
  #confirmed = 0;
  /** A mask of the fields that move has ever changed. The others are drawn like any entity's. */
  #moved = 0;
  /** @type {import("./client.js").Values} */
  #state = {};
  /** @type {import("./client.js").Values} */
  #input = {};

  /** @param {import("./stream.js").Stream} stream */
  constructor(stream) {
    const fields = stream.welcome.entity.length;
    this.stream = stream;
    this.row = ringOfRows(1 + fields);
    this.scratch = new Int32Array(1 + fields);
    this.values = new Float64Array(fields);
    /** What is left to fade of past corrections. */
    this.offset = new Float64Array(fields);
  }

  /** Extends the prediction by an input. @param {number} number */
  predict(number) {
    if (this.valid) this.#step(this.row(number), this.row(number - 1), this.stream.outbox.row(number));
  }

  /**
   * Starts again from the avatar in the newest snapshot.
   * @type {(s: import("./snapshot.js").Snapshot, part: import("./wire.js").Part) => void}
   */
  reconcile(s, part) {
    const { made, applied } = this.stream.outbox;
    const scene = this.stream.scene(s.epoch);
    if (!this.#wanted() || !scene || !part.avatar || part.applied !== (applied & 0xffff)) {
      this.valid = false;
      return;
    }
    let same = this.valid && this.avatar === part.avatar && this.epoch === s.epoch;
    const at = s.find(part.avatar - 1);
    if (at < 0) {
      this.valid = same && made - this.#confirmed < MAX_INPUTS; // it is in another part
      return;
    }
    const truth = s.rows.subarray(at, at + s.width);
    same &&= this.row(made)[0] === truth[0]; // a teleport is no error to be faded
    if (same && applied > this.#confirmed) {
      const misses = this.stream.welcome.entity.map((f, i) => this.#miss(i, this.row(applied), truth) / f.scale);
      this.stream.client.monitor.judged(applied - this.#confirmed, Math.hypot(...misses));
    }

    const { scratch: was, offset } = this;
    was.set(this.row(made));
    this.valid = truth[0] !== 0;
    this.avatar = part.avatar;
    this.epoch = s.epoch;
    this.#setup = scene.value;
    this.#confirmed = applied;
    this.row(applied).set(truth);
    for (let number = applied + 1; number <= made; number++) this.predict(number);
    for (let i = 0; i < offset.length; i++) offset[i] = same ? offset[i] + this.#miss(i, was, this.row(made)) : 0;
  }

  /**
   * Puts the avatar in the picture, part of the way through the input that is not made yet.
   * @type {(picture: import("./stream.js").Picture, now: number) => boolean}
   */
  draw(picture, now) {
    const { outbox, buffer, client } = this.stream;
    const { values, scratch } = this;
    const drawn = this.valid && this.#wanted() && this.epoch === picture.epoch && picture.view.find(this.avatar);
    if (!drawn) return false;
    const along = outbox.paused ? 1 : Math.min((now - outbox.madeAt) / outbox.period, 1);
    this.#step(scratch, this.row(outbox.made), client.controls.pending);
    buffer.blends.mix(values, this.row(outbox.made), 0, scratch, 0, along);
    buffer.blends.fade(values, this.offset, picture.moment.elapsed);
    for (let i = 0; i < values.length; i++) if ((this.#moved >> i) & 1) drawn[i] = values[i];
    return true;
  }

  #wanted() {
    return this.stream.client.move && this.stream.client.settings().predict;
  }

  /** Moves a row by an input as the host would. @type {(to: Int32Array, from: Int32Array, input: Int32Array) => void} */
  #step(to, from, input) {
    const { welcome, client } = this.stream;
    const current = (input[1] & 255) === this.epoch;
    for (const [i, f] of welcome.input.entries()) this.#input[f.name] = current ? input[INPUT_FIELDS + i] / f.scale : 0;
    for (const [i, f] of welcome.entity.entries()) this.#state[f.name] = from[1 + i] / f.scale;
    client.move?.(this.#state, this.#input, this.#setup);
    to[0] = from[0];
    for (const [i, f] of welcome.entity.entries()) {
      to[1 + i] = quantise(this.#state[f.name], f);
      if (to[1 + i] !== from[1 + i]) this.#moved |= 1 << i;
    }
  }

  /** @type {(i: number, predicted: Int32Array, truth: Int32Array) => number} */
  #miss(i, predicted, truth) {
    return (this.#moved >> i) & 1 ? this.stream.buffer.blends.gap(i, truth[1 + i], predicted[1 + i]) : 0;
  }
}
