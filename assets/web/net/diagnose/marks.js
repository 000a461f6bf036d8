// The fate of each recent snapshot of one connection.

import { MS } from "../wire/wire.js";

/**
 * @import {Arrival} from "../client/feed.js"
 * @import {Part} from "../wire/part.js"
 * @import {Counts} from "./totals.js"
 */

/**
 * A snapshot is late if the render time had passed it, and reordered if only a later one had. It is dropped if all
 * or part of it is missing, and withheld if the host left out all or part of it.
 * @typedef {"on time" | "late" | "reordered" | "dropped" | "withheld"} Fate
 */

/**
 * @typedef {object} Mark
 * @property {number} seq
 * @property {number} time Its server time. It is estimated if none of it arrived.
 * @property {Fate} fate
 * @property {number} bytes 0 if none of it arrived.
 * @property {number} lateness How far behind its schedule it came.
 * @property {boolean} [resent] It was lost, and WebRTC sent it again.
 * @property {number} missingParts
 * @property {boolean} stalled The host sent it late.
 */

const MARKS_KEPT = 240;

export class Marks {
  /**
   * Oldest first, with no seq left out.
   * @type {Mark[]}
   */
  list = [];
  /** Snapshots a second. */
  rate = 0;
  /** The length of a tick. */
  tick = 0;
  /** The server time of the newest snapshot. It outlives the connection. */
  newestTime = 0;

  /**
   * Starts on a new connection.
   * @param {number} rate
   */
  restart(rate) {
    this.list = [];
    this.rate = rate;
  }

  /** Returns the seq of the newest snapshot, if any has come. */
  newestSeq() {
    return this.list.at(-1)?.seq;
  }

  /** @type {(part: Part, arrival: Arrival, counts: Counts, transport: string) => void} */
  add(part, { time, lateness, passed, stalled }, counts, transport) {
    const ahead = part.seq - (this.newestSeq() ?? part.seq - 1);
    if (ahead > 0) this.#extend(part, time, ahead, counts);
    const mark = this.list[part.seq - this.list[0].seq];
    if (!mark) return;
    if (!mark.bytes) {
      const fate = passed ? "late" : part.thinned ? "withheld" : ahead < 0 ? "reordered" : "on time";
      const resent = transport === "webrtc" && lateness >= part.roundTrip;
      Object.assign(mark, { time, lateness, stalled, resent, fate, missingParts: part.parts });
      counts.snapshots++;
      if (fate !== "on time") counts[fate]++;
    }
    mark.bytes += part.bytes;
    mark.missingParts--;
  }

  /** Returns copies of the marks, with times in ms. */
  timeline() {
    return this.list.map(({ seq, time, fate, bytes, lateness, missingParts }, index) => {
      const incomplete = missingParts > 0 && index < this.list.length - 1;
      return { seq, time: time / MS, fate: incomplete ? "dropped" : fate, bytes, lateness: lateness / MS };
    });
  }

  /**
   * Adds marks up to a new newest snapshot. Those passed over are dropped, unless the host never sent them.
   * @type {(part: Part, time: number, ahead: number, counts: Counts) => void}
   */
  #extend({ seq, skipped }, time, ahead, counts) {
    const interval = (time - this.newestTime) / ahead;
    for (let age = Math.min(ahead, MARKS_KEPT) - 1; age >= 0; age--) {
      const withheld = age > 0 && age <= skipped;
      if (withheld) counts.withheld++;
      this.list.push({
        seq: seq - age,
        time: time - interval * age,
        fate: withheld ? "withheld" : "dropped",
        bytes: 0,
        lateness: 0,
        missingParts: 0,
        stalled: false,
      });
      if (this.list.length > MARKS_KEPT) this.list.shift();
    }
    this.newestTime = time;
  }
}
