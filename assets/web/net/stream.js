import { Buffer, View } from "./buffer.js";
import { Outbox } from "./input.js";
import { Predictor } from "./predict.js";
import { MS, parsePart, SECOND, tickTime, validTick, widen, writeReport } from "./wire.js";

/**
 * @typedef {import("./wire.js").Part} Part
 * @typedef {import("./timeline.js").Moment} Moment
 * @typedef {{moment: Moment, epoch: number, setup: unknown, view: View, own: number, predicted: boolean}} Picture
 * @typedef {{part: Part, time: number, lateness: number, passed: boolean, stalled: boolean, needed: number | null}} Arrival
 *   For a new newest snapshot, needed is the delay that bridges the wait for it.
 * @typedef {object} Owner
 * @property {import("./input.js").Controls} controls
 * @property {import("./monitor.js").Monitor} monitor
 * @property {import("./client.js").Move | undefined} move
 * @property {() => import("./client.js").Settings} settings
 * @property {(bytes: Uint8Array) => void} send
 */

const STALL_OVER = 20 * MS;
const SCENES_KEPT = 8;
const PACKETS_KEPT = 64;
const [ARRIVED, DECODED] = [1, 2];

/** All that begins anew with each welcome. */
export class Stream {
  /** @type {import("./wire.js").Payload[]} */
  #scenes = [];
  /** Of the newest snapshot, or else the welcome. @type {{seq: number, tick: number, epoch: number, avatar: number}} */
  #latest;
  #ignored = -1;
  /** What became of the packet n before the newest. */
  #packets = new Uint8Array(PACKETS_KEPT);
  #newestPacket = 0;
  #arrivedAt = 0;

  /** @param {number} now @param {import("./wire.js").Welcome} welcome @param {Owner} client */
  constructor(now, welcome, client) {
    this.welcome = welcome;
    this.client = client;
    this.heard = now;
    this.interval = Math.trunc(SECOND / welcome.rate);
    this.buffer = new Buffer(welcome.entity);
    this.outbox = new Outbox(now, welcome);
    /** @type {Predictor} */
    this.predictor = new Predictor(this);
    this.#latest = { seq: welcome.seq, tick: welcome.tick, epoch: 0, avatar: 0 };
  }

  /** @param {import("./wire.js").Payload} scene */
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

  /** @type {(now: number, part: Part, clock: import("./timeline.js").Clock) => Arrival | null} */
  receive(now, part, clock) {
    const { buffer } = this;
    const age = part.seq === this.#ignored ? -1 : this.#count(part.packet, now);
    const begun = !!buffer.newest;
    const first = !buffer.history.at(part.seq);
    const s = age >= 0 && buffer.open(part);
    if (!s) return null;
    this.heard = now;
    if (buffer.history.decode(s, part)) this.#packets[age] = DECODED;

    const stalled = part.late > STALL_OVER;
    const heldUp = stalled ? part.late : 0;
    const lateness = first ? clock.observe(now, s.time + heldUp, this.interval) + heldUp : 0;
    let needed = null;
    if (s === buffer.newest) {
      if (first && begun) needed = clock.now(now) - tickTime(this.#latest.tick);
      this.#latest = part;
      this.outbox.confirm(part);
      this.predictor.reconcile(s, part);
    }
    return { part, time: s.time, lateness, passed: begun && s.time < clock.render, stalled, needed };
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
    const own = this.#latest.epoch === epoch ? this.#latest.avatar : (last?.own ?? 0);
    const picture = { moment, epoch, setup: scene.value, view, own: view.find(own) ? own : 0, predicted: false };
    this.makeInputs(now);
    picture.predicted = this.predictor.draw(picture, now);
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
    if (number < 1 || age >= PACKETS_KEPT) return -1;
    if (this.#packets[age]) {
      totals.duplicates++;
      return -1;
    }
    this.#packets[age] = ARRIVED;
    totals.packets++;
    totals.dropped--;
    return age;
  }
}
