// Counts the bytes from the host by what they carry, while it is on.

import { FIELDS, GENERATION } from "../snapshot/history.js";
import { SECOND } from "../wire/wire.js";

/** @import {Counts} from "./totals.js" */

/**
 * As Go's stats.Use.
 * @typedef {object} Use
 * @property {"field" | "event" | "other"} kind
 * @property {string} name Of the field, or of the type of an event or a set-up. Else "entities" or "headers".
 * @property {number} bytes A second.
 */

/** The length of a period of counting. A report covers the current one and the one before. */
const TRAFFIC_SPAN = 5 * SECOND;

export class Traffic {
  /** @type {{name: string}[]} */
  fields = [];
  #on = false;
  #counts;
  /**
   * By column, of the snapshot that is being decoded.
   * @type {Float64Array | null}
   */
  #bits = null;
  /**
   * The current one first. Each has the connection's total at its start, and its bytes by "kind name".
   * @type {{since: number, bytesIn: number, bytes: Map<string, number>}[]}
   */
  #periods = [];

  /** @param {Counts} counts */
  constructor(counts) {
    this.#counts = counts;
  }

  /** @param {boolean} on */
  turn(on) {
    if (on === this.#on) return;
    this.#on = on;
    this.#bits = null;
    this.#periods = [];
  }

  /** Returns where the decoder is to add the bits of each column of the next part, or null if nothing is counted. */
  columnBits() {
    const columns = FIELDS + this.fields.length;
    if (this.#on && this.#bits?.length !== columns) this.#bits = new Float64Array(columns);
    return this.#bits;
  }

  /**
   * Takes an event or a set-up of that type and size.
   * @type {(now: number, name: string, bytes: number) => void}
   */
  heard(now, name, bytes) {
    if (this.#on) add(this.#current(now), `event ${name}`, bytes);
  }

  /**
   * Counts the bits of the part that has just been decoded.
   * @param {number} now
   */
  addPart(now) {
    const bits = this.#bits;
    if (!bits) return;
    const bytes = this.#current(now);
    add(bytes, "other entities", bits[GENERATION] / 8);
    for (const [i, { name }] of this.fields.entries()) add(bytes, `field ${name}`, bits[FIELDS + i] / 8);
    bits.fill(0);
  }

  /** @type {(now: number) => Use[]} */
  report(now) {
    if (!this.#on) return [];
    this.#current(now);
    const first = this.#periods[this.#periods.length - 1];
    const sums = new Map([["other headers", this.#counts.bytesIn - first.bytesIn]]);
    for (const [use, bytes] of this.#periods.flatMap((period) => [...period.bytes])) {
      add(sums, use, bytes);
      add(sums, "other headers", -bytes);
    }
    const seconds = Math.max((now - first.since) / SECOND, 1);
    return [...sums.keys()]
      .sort()
      .map((use) => ({
        kind: /** @type {Use["kind"]} */ (use.slice(0, use.indexOf(" "))),
        name: use.slice(use.indexOf(" ") + 1),
        bytes: Math.round((sums.get(use) ?? 0) / seconds),
      }))
      .filter((use) => use.bytes > 0)
      .sort((a, b) => b.bytes - a.bytes);
  }

  /**
   * Returns the counts of the period that now is in.
   * @param {number} now
   */
  #current(now) {
    const [last] = this.#periods;
    if (!last || now - last.since >= TRAFFIC_SPAN) {
      this.#periods = [{ since: now, bytesIn: this.#counts.bytesIn, bytes: new Map() }, ...this.#periods.slice(0, 1)];
    }
    return this.#periods[0].bytes;
  }
}

/** @type {(sums: Map<string, number>, use: string, bytes: number) => void} */
const add = (sums, use, bytes) => void sums.set(use, (sums.get(use) ?? 0) + bytes);
