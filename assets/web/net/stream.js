// One connection's snapshots, inputs and prediction: see netcode/internal/client.

import { Buffer, View } from "./timeline.js";
import { MS, parsePart, quantise, SECOND, TICK, TICK_RATE, tickTime, validTick, widen, writeReport } from "./wire.js";

const INPUT_FIELDS = 2; // after the render time and the epoch
const MAX_INPUTS = 64;
const STALE = 200 * MS;
const LEAST_REPORT_RATE = 10;
const UNANSWERED = 15;
const TOLERABLE_QUEUE = 8;
const PACE_STEP = 0.02;

/** Returns a ring of rows, as a function of an input's number. @param {number} width */
function ringOfRows(width) {
  const rows = Array.from({ length: MAX_INPUTS }, () => new Int32Array(width));
  return (/** @type {number} */ number) => rows[number % MAX_INPUTS];
}

/** Turns input, given at any rate, into one for each tick. */
export class Controls {
  /** @type {Field[]} */
  #fields = [];
  /** The row for the next tick. */
  pending = new Int32Array(INPUT_FIELDS);
  #given = this.pending.slice();
  #taken = this.pending.slice();
  #givenAt = 0;

  /** @param {Field[]} fields */
  bind(fields) {
    this.pending.set(this.#given);
    if (JSON.stringify(fields) === JSON.stringify(this.#fields)) return;
    this.#fields = fields;
    this.pending = new Int32Array(INPUT_FIELDS + fields.length);
    this.#given = this.pending.slice();
    this.#taken = this.pending.slice();
  }

  /** @type {(now: number, input: Record<string, number | boolean>, seen: number, epoch: number) => void} */
  set(now, input, seen, epoch) {
    this.#givenAt = now;
    this.pending[0] = this.#given[0] = seen;
    this.pending[1] = this.#given[1] = epoch;
    for (const [n, field] of this.#fields.entries()) {
      const i = INPUT_FIELDS + n;
      this.#given[i] = quantise(Number(input[field.name] ?? 0), field);
      if (this.#given[i] !== this.#taken[i]) this.pending[i] = this.#given[i];
    }
  }

  /** @type {(row: Int32Array, now: number) => void} */
  take(row, now) {
    if (now - this.#givenAt > STALE) this.pending.set(this.#given.fill(0, INPUT_FIELDS));
    row.set(this.pending);
    this.#taken.set(this.pending);
    this.pending.set(this.#given);
  }
}

/** Numbers inputs at the host's pace, and keeps each until the host has applied it. */
class Outbox {
  made = 0;
  received = 0;
  applied = 0;
  period = TICK;
  paused = false;
  #pace = TICK; // the period from the next input on
  #roundTrip = 0; // in ticks
  #limit;

  /** @param {number} now @param {Welcome} welcome */
  constructor(now, { input, rate }) {
    this.row = ringOfRows(INPUT_FIELDS + input.length);
    this.madeAt = now;
    this.perReport = Math.trunc(TICK_RATE / Math.max(rate, LEAST_REPORT_RATE));
    this.sinceReport = this.perReport;
    this.#limit = UNANSWERED + Math.trunc(TICK_RATE / rate) + this.perReport;
  }

  /** @param {Part} part */
  confirm(part) {
    const applied = widen(part.applied, this.applied);
    if (applied < this.applied || applied + part.queued > this.made) return;
    this.applied = applied;
    this.received = Math.max(this.received, applied + part.queued);
    this.#roundTrip = Math.trunc(part.roundTrip / TICK);
    const spare = Math.max(part.spare, part.queued - this.perReport - TOLERABLE_QUEUE, -1);
    this.#pace = TICK + Math.trunc(TICK * PACE_STEP * spare);
  }

  /** Makes the next input that is due by now, if there is one. @type {(now: number, controls: Controls) => boolean} */
  make(now, controls) {
    if (now - this.madeAt > STALE) this.madeAt = now - this.period; // the host has gone on without us
    while (this.madeAt + this.period <= now) {
      this.madeAt += this.period;
      this.period = this.#pace;
      this.sinceReport++;
      const { made } = this;
      this.paused = made - this.received >= this.#limit + this.#roundTrip || made - this.applied >= MAX_INPUTS - 1;
      if (this.paused) continue;
      controls.take(this.row(++this.made), this.madeAt);
      return true;
    }
    return false;
  }
}

/** Runs the own avatar ahead: from its confirmed row, through each input that the host has not applied. */
class Predictor {
  valid = false;
  avatar = 0;
  epoch = 0;
  /** @type {unknown} */
  #setup = null;
  #confirmed = 0;
  /** The avatar as last drawn. */
  #shown = 0;
  #shownEpoch = 0;
  /** When it last teleported, went or changed. */
  #cutAt = 0;
  #moved = 0;
  /** @type {Values} */
  #state = {};
  /** @type {Values} */
  #input = {};

  /** @param {Stream} stream */
  constructor(stream) {
    const fields = stream.welcome.entity.length;
    this.stream = stream;
    this.row = ringOfRows(1 + fields);
    this.scratch = new Int32Array(1 + fields);
    this.values = new Float64Array(fields);
    this.offset = new Float64Array(fields);
  }

  /** @param {number} number */
  predict(number) {
    if (this.valid) this.#step(this.row(number), this.row(number - 1), this.stream.outbox.row(number));
  }

  /** @type {(s: Rows, part: Part) => void} */
  reconcile(s, part) {
    const { made, applied } = this.stream.outbox;
    const scene = this.stream.scene(s.epoch);
    let same = this.valid && this.avatar === part.avatar && this.epoch === s.epoch;
    if (this.valid && !same) this.#cutAt = s.time;
    if (!this.#wanted() || !scene || !part.avatar || part.applied !== (applied & 0xffff)) {
      this.valid = false;
      return;
    }
    const at = s.find(part.avatar - 1);
    if (at < 0) {
      this.valid = same && made - this.#confirmed < MAX_INPUTS; // it is in another part
      return;
    }
    const truth = s.rows.subarray(at, at + s.width);
    if (same && this.row(made)[0] !== truth[0]) [same, this.#cutAt] = [false, s.time];
    if (same && applied > this.#confirmed) {
      const misses = this.stream.welcome.entity.map((f, i) => this.#miss(i, this.row(applied), truth) / f.scale);
      this.stream.client.monitor.corrected(Math.hypot(...misses));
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

  /** Puts the avatar in the picture, and returns its id or 0. @type {(picture: Picture, now: number) => number} */
  draw({ epoch, view, moment }, now) {
    const { outbox, buffer, client } = this.stream;
    const { values, scratch } = this;
    const beforeCut = moment.render < this.#cutAt;
    if (this.valid && this.#wanted() && this.epoch === epoch && view.find(this.avatar)) {
      const along = outbox.paused ? 1 : Math.min((now - outbox.madeAt) / outbox.period, 1);
      this.#step(scratch, this.row(outbox.made), client.controls.pending);
      buffer.blends.mix(values, this.row(outbox.made), 0, scratch, 0, along);
      buffer.blends.fade(values, this.offset, moment.elapsed);
      this.#shown = this.avatar;
      this.#shownEpoch = epoch;
    } else if (!beforeCut || this.#shownEpoch !== epoch || !view.find(this.#shown)) {
      this.#shown = 0;
    }
    const drawn = view.find(this.#shown);
    for (let i = 0; drawn && i < values.length; i++) if (beforeCut || (this.#moved >> i) & 1) drawn[i] = values[i];
    return this.#shown;
  }

  #wanted() {
    return this.stream.client.move && this.stream.client.settings().predict;
  }

  /** @type {(to: Int32Array, from: Int32Array, input: Int32Array) => void} */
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

const STALL_OVER = 20 * MS;
const SCENES_KEPT = 8;
const PACKETS_KEPT = 64;
const [ARRIVED, DECODED] = [1, 2];

/** All that begins anew with each welcome. */
export class Stream {
  /** @type {Payload[]} */
  #scenes = [];
  /** Of the newest snapshot, or else the welcome. @type {Pick<Part, "seq" | "tick" | "epoch" | "avatar">} */
  #latest;
  spared = false;
  #ignored = -1;
  /** What became of the packet n before the newest. */
  #packets = new Uint8Array(PACKETS_KEPT);
  #newestPacket = 0;
  #arrivedAt = 0;

  /** @param {number} now @param {Welcome} welcome @param {Owner} client */
  constructor(now, welcome, client) {
    this.welcome = welcome;
    this.client = client;
    this.heard = now;
    this.interval = Math.trunc(SECOND / welcome.rate);
    this.buffer = new Buffer(welcome.entity);
    this.outbox = new Outbox(now, welcome);
    this.predictor = new Predictor(this);
    this.#latest = { seq: welcome.seq, tick: welcome.tick, epoch: 0, avatar: 0 };
  }

  /** @param {Payload} scene */
  addScene(scene) {
    this.#scenes = [scene, ...this.#scenes].slice(0, SCENES_KEPT);
  }

  /** @param {number} epoch */
  scene(epoch) {
    return this.#scenes.find((scene) => scene.epoch === epoch);
  }

  /** Returns a part with its counters widened, or null. @param {Uint8Array} bytes */
  parse(bytes) {
    const part = parsePart(bytes);
    if (!part) return null;
    part.seq = widen(part.seq, this.#latest.seq);
    part.tick = widen(part.tick, this.#latest.tick);
    return validTick(part.seq) && validTick(part.tick) ? part : null;
  }

  /** Treats a part's snapshot as lost if it is a new one, and reports whether it is. @param {Part} part */
  ignore(part) {
    if (part.seq > this.#latest.seq) this.#ignored = part.seq;
    return part.seq > this.#latest.seq;
  }

  /** @type {(now: number, part: Part, clock: RenderClock) => Arrival | null} */
  receive(now, part, clock) {
    const { buffer } = this;
    const age = part.seq === this.#ignored ? -1 : this.#count(part.packet, now);
    const begun = !!buffer.newest;
    const first = !buffer.history.at(part.seq);
    const s = age >= 0 && buffer.open(part);
    if (!s) return null;
    this.heard = now;
    this.spared = false;
    if (buffer.history.decode(s, part)) this.#packets[age] = DECODED;

    const stalled = part.late > STALL_OVER;
    const heldUp = stalled ? part.late : 0;
    const lateness = first ? clock.observe(now, s.time + heldUp, this.interval) + heldUp : 0;
    let needed = 0;
    if (s === buffer.newest) {
      if (first && begun) needed = clock.now(now) - tickTime(this.#latest.tick);
      this.#latest = part;
      this.outbox.confirm(part);
      this.predictor.reconcile(s, part);
    }
    return { time: s.time, lateness, passed: begun && s.time < clock.render, stalled, needed };
  }

  /**
   * Draws over the last picture. It returns null if the scene's set-up has not come yet.
   * @type {(now: number, moment: Moment, last: Picture | null) => Picture | null}
   */
  draw(now, moment, last) {
    const { epoch } = this.buffer.passed;
    const scene = this.scene(epoch);
    if (!scene) return null;
    const view = last?.view ?? new View();
    this.buffer.draw(view, moment, this.client.settings().drawing);
    const next = this.#latest.avatar;
    let own = last && view.find(last.own) ? last.own : 0;
    if (this.#latest.epoch === epoch && (!next || view.find(next))) own = next;
    const picture = { moment, epoch, setup: scene.value, view, own, predicted: false };
    this.makeInputs(now);
    const predicted = this.predictor.draw(picture, now);
    if (predicted) Object.assign(picture, { own: predicted, predicted: true });
    return picture;
  }

  /** @param {number} now */
  makeInputs(now) {
    while (this.outbox.make(now, this.client.controls)) this.predictor.predict(this.outbox.made);
  }

  /** Sends a report if one is due, and returns when the next will be. @param {number} now */
  report(now) {
    const { outbox } = this;
    this.makeInputs(now);
    if (outbox.sinceReport >= outbox.perReport) {
      outbox.sinceReport = 0;
      const first = outbox.received + 1;
      const inputs = Array.from({ length: outbox.made - outbox.received }, (_, n) => outbox.row(first + n));
      const report = { ack: 0, ackBits: 0, held: 0, first, inputs };
      const skip = this.#packets.indexOf(DECODED);
      if (skip >= 0) {
        report.ack = this.#newestPacket - skip;
        report.held = now - this.#arrivedAt;
        for (let i = 0; i < 32; i++) if (this.#packets[skip + i] === DECODED) report.ackBits |= 1 << i;
      }
      this.client.send(writeReport(report));
    }
    return outbox.madeAt + (outbox.perReport - outbox.sinceReport) * outbox.period;
  }

  /**
   * Enters a packet and returns its age, or -1 if it came before or is too old to tell.
   * @type {(low: number, now: number) => number}
   */
  #count(low, now) {
    const { totals } = this.client.monitor;
    const number = widen(low, this.#newestPacket);
    const ahead = number - this.#newestPacket;
    if (ahead > 0) {
      this.#newestPacket = number;
      this.#arrivedAt = now;
      this.#packets.copyWithin(ahead, 0).fill(0, 0, ahead);
      totals.dropped += ahead; // until they turn up
    }
    const age = this.#newestPacket - number;
    if (number < 1 || age >= PACKETS_KEPT || this.#packets[age]) return -1;
    this.#packets[age] = ARRIVED;
    totals.dropped--;
    return age;
  }
}
