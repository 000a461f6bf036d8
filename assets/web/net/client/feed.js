// One connection's snapshots, inputs and prediction: all that begins anew with each welcome.

import { placeFields } from "../diagnose/watch.js";
import { Codec } from "../snapshot/codec.js";
import { FIELDS } from "../snapshot/history.js";
import { slotOf } from "../snapshot/id.js";
import { Buffer } from "../timeline/buffer.js";
import { Drawer } from "../timeline/draw.js";
import { View } from "../timeline/view.js";
import { MAX_GAP } from "../wire/flow.js";
import { INPUT_FIELDS } from "../wire/input.js";
import { parsePart } from "../wire/part.js";
import { clamp, MS, SECOND, tickTime, validTick, widen } from "../wire/wire.js";
import { Acks } from "./acks.js";
import { INPUTS_KEPT, InputQueue } from "./input.js";
import { Prediction } from "./predict.js";

/**
 * @import {Scene} from "../tiles/replica.js"
 * @import {Clock} from "../timeline/clock.js"
 * @import {Moment} from "../timeline/draw.js"
 * @import {Flow, Json, Welcome} from "../wire/message.js"
 * @import {Part} from "../wire/part.js"
 * @import {View as Owner} from "./view.js"
 */

/**
 * The arrival of one part.
 * @typedef {object} Arrival
 * @property {number} time The server time of its snapshot.
 * @property {number} lateness How far behind the schedule of arrivals it came.
 * @property {boolean} passed The render time was beyond it already.
 * @property {boolean} stalled The host sent it late.
 * @property {number} needed For a new newest snapshot, the delay that bridges the wait for it. Otherwise 0.
 */

/**
 * A frame, before its entities are turned into objects.
 * @typedef {object} Picture
 * @property {Moment} moment
 * @property {number} epoch
 * @property {Json} setup
 * @property {View} view
 * @property {number} own The id of the own avatar, or 0.
 * @property {boolean} predicted
 * @property {number[]} ahead The ids of the entities that are predicted.
 */

/** The largest snapshot of which a batch's worth fits one input packet's acks twice over. */
const MAX_IDLE_PARTS = 4;
/** The lateness at the host from which a snapshot says more about the host than about the link. */
const STALL_OVER = 20 * MS;
/** The picture may still be in an earlier epoch than the host. */
const SETUPS_KEPT = 8;
/** Added to a stretched delay, for the short queue by which the host finds out whether the line has widened. */
const QUEUE_ROOM = 25 * MS;

export class Feed {
  /** What the delay needs beyond its setting while snapshots are held back. */
  stretch = 0;
  /**
   * Newest first.
   * @type {Scene[]}
   */
  #setups = [];
  /**
   * Of the newest snapshot, or else of the welcome.
   * @type {Pick<Part, "seq" | "tick" | "epoch" | "avatar" | "parts">}
   */
  #latest;
  /** The seq of a snapshot that is treated as lost, or -1. */
  #dropping = -1;
  #acks;
  #codec;

  /**
   * @param {number} now
   * @param {Welcome} welcome
   * @param {Owner} owner The view, which outlives the feed.
   */
  constructor(now, welcome, owner) {
    this.welcome = welcome;
    this.owner = owner;
    /** Between snapshots. */
    this.interval = Math.trunc(SECOND / welcome.rate);
    this.buffer = new Buffer(welcome.entity, welcome.tickRate);
    this.drawer = new Drawer(this.buffer);
    this.inputs = new InputQueue(now, welcome);
    this.#acks = new Acks(owner.monitor.counts);
    this.#codec = new Codec(welcome.entity, this.buffer.history);
    this.prediction = owner.game && new Prediction(this, owner.game);
    this.#latest = { seq: welcome.seq, tick: welcome.tick, epoch: 0, avatar: 0, parts: 0 };
  }

  /**
   * A line that is narrow one way mostly is the other way too, so input packets become as rare as snapshots.
   * @param {Flow} flow
   */
  setFlow(flow) {
    const gap = clamp(flow.gap, 0, MAX_GAP) * MS;
    this.stretch = gap > this.interval ? gap - this.interval + QUEUE_ROOM : 0;
    this.inputs.spacePackets(gap);
    this.owner.monitor.throttled(Math.max(flow.bandwidth, 0), this.stretch > 0);
  }

  /** @param {Scene} scene */
  addScene(scene) {
    this.#setups = [scene, ...this.#setups].slice(0, SETUPS_KEPT);
  }

  /**
   * Returns the set-up of an epoch, if it has come.
   * @param {number} epoch
   */
  scene(epoch) {
    return this.#setups.find((setup) => setup.epoch === epoch);
  }

  /**
   * Returns a datagram's part with its seq and tick widened, or null if it is malformed.
   * @param {Uint8Array} bytes
   */
  parse(bytes) {
    const part = parsePart(bytes);
    if (!part) return null;
    part.seq = widen(part.seq, this.#latest.seq);
    part.tick = widen(part.tick, this.#latest.tick);
    return validTick(part.seq) && validTick(part.tick) ? part : null;
  }

  /**
   * Treats a part's snapshot as lost if it is a new one, and reports whether it is.
   * @param {Part} part
   */
  drop(part) {
    const isNew = part.seq > this.#latest.seq;
    if (isNew) this.#dropping = part.seq;
    return isNew;
  }

  /**
   * Decodes a part, and times its arrival. It returns null for one that is of no use.
   * @type {(now: number, part: Part, clock: Clock) => Arrival | null}
   */
  receive(now, part, clock) {
    const { buffer } = this;
    if (part.seq === this.#dropping) return null;
    const age = this.#acks.arrived(now, part.packet);
    if (age < 0) return null;
    if (part.period) {
      this.#acks.decoded(age); // nothing builds on it, so the host only needs to know that it came
      const near = part.seq - (part.seq % part.period);
      if (!buffer.history.at(near) || !buffer.history.at(near - part.period)) return null;
    }
    const hadSnapshots = !!buffer.newest;
    const isFirstPart = !buffer.history.at(part.seq);
    const snapshot = buffer.open(part);
    if (!snapshot) return null;
    this.#codec.bits = this.owner.monitor.traffic.columnBits();
    if (this.#codec.decode(snapshot, part)) this.#acks.decoded(age);

    const { time } = snapshot;
    const stalled = part.late > STALL_OVER;
    const heldAtHost = stalled ? part.late : 0;
    const lateness = isFirstPart ? clock.observe(now, time + heldAtHost, this.interval) + heldAtHost : 0;
    let needed = 0;
    if (snapshot === buffer.newest) {
      if (isFirstPart && hadSnapshots) needed = clock.now(now) - tickTime(this.#latest.tick, this.welcome.tickRate);
      this.#latest = part;
      this.inputs.ack(part);
      this.prediction?.notePart(part);
    }
    return { time, lateness, passed: hadSnapshots && time < clock.render, stalled, needed };
  }

  /**
   * Draws a moment, reusing the last picture's view. It returns null if the scene's set-up has not come yet.
   * @type {(now: number, moment: Moment, last: Picture | null) => Picture | null}
   */
  draw(now, moment, last) {
    const { epoch } = this.buffer.passed;
    const scene = this.scene(epoch);
    if (!scene) return null;
    scene.grid?.applyUntil(Math.floor(((moment.render + 1) * this.welcome.tickRate) / SECOND));
    const view = last?.view ?? new View();
    this.drawer.draw(view, moment, this.owner.settings.drawing);
    /** @type {Picture} */
    const picture = { moment, epoch, setup: scene.setup, view, own: 0, predicted: false, ahead: [] };
    this.makeInputs(now);
    this.prediction?.draw(picture, scene, now);
    if (picture.predicted) return picture;
    // The host names a new avatar before the picture has it. Until then the old one is the own.
    const next = this.#latest.avatar - 1;
    if (this.#latest.epoch === epoch && (next < 0 || view.find(next))) picture.own = view.idAt(next);
    else if (last && view.idAt(slotOf(last.own)) === last.own) picture.own = last.own;
    return picture;
  }

  /**
   * Makes and predicts the inputs that are due.
   * @param {number} now
   */
  makeInputs(now) {
    const { controls } = this.owner;
    for (let { pressed } = controls; this.inputs.makeNext(now, controls); pressed = false) {
      const atRest = this.prediction?.predict(pressed) ?? true;
      this.inputs.noteIdle(this.welcome.idle && this.#latest.parts <= MAX_IDLE_PARTS && atRest);
    }
  }

  /**
   * Returns the input packets that are due.
   * @param {number} now
   */
  inputPackets(now) {
    this.makeInputs(now);
    return this.inputs.takePackets(this.#acks.header(now));
  }

  /** The epoch of the newest snapshot. */
  get epoch() {
    return this.#latest.epoch;
  }

  /** Returns the own avatar if it is where two neighbouring fields of a recent input put it, and else 0. */
  pointer() {
    const { avatar } = this.#latest;
    const { entity, input } = this.welcome;
    const { newest } = this.buffer;
    const start = newest && avatar ? newest.find(avatar - 1) : -1;
    const [x, y] = placeFields(entity);
    if (!newest || start < 0 || x < 0 || y < 0) return 0;
    const fields = newest.rows.subarray(start + FIELDS);
    if (!fields[x] || !fields[y]) return 0; // any idle input is zero
    for (let number = 0; number < INPUTS_KEPT; number++) {
      const row = this.inputs.row(number);
      /** @type {(of: number, field: number) => boolean} */
      const equal = (of, field) =>
        Math.abs((row[INPUT_FIELDS + of] / input[of].scale) * entity[field].scale - fields[field]) <= 1;
      for (let i = 0; i + 1 < input.length; i++) if (equal(i, x) && equal(i + 1, y)) return avatar;
    }
    return 0;
  }
}
