// A client's copy of a room's tables. Rows wait until the picture reaches the tick in which they were set.

/** @import {Json} from "../wire/message.js" */

/**
 * The rows of one type by key, and in order the keys that have come, changed or gone since the last frame.
 * @typedef {{rows: Map<string, Json>, changed: string[]}} Table
 */

/**
 * News of one row, whose value is null if it is gone. One without a type says that a connection has brought every row.
 * @typedef {{type: string, key: string, value: Json, time: number, epoch: number}} Change
 */

/** Twice what a host may have, since a row's end may come after the row that took its place. */
const MAX_ROWS = 2 * 2 ** 16;

export class Tables {
  /** @type {Map<string, Table>} */
  #shown = new Map();
  #epoch = 0;
  /** @type {Change[]} */
  #waiting = [];
  #compactAt = 1024;
  /**
   * The rows of earlier connections that this one has not brought again, by table.
   * @type {Map<Table, Set<string>>}
   */
  #unconfirmed = new Map();

  /**
   * Returns the table of the type with that name, which may be empty.
   * @param {string} type
   */
  of = (type) => {
    /** @type {Table} */
    const table = this.#shown.get(type) ?? { rows: new Map(), changed: [] };
    this.#shown.set(type, table);
    return table;
  };

  /** Starts on a new connection, which brings all rows again. */
  connect() {
    this.#waiting = [];
    this.#unconfirmed = new Map([...this.#shown.values()].map((table) => [table, new Set(table.rows.keys())]));
  }

  /**
   * It throws if the host has more rows than it may.
   * @param {Change} change
   */
  add(change) {
    if (this.#waiting.push(change) > this.#compactAt) this.#compact(change.epoch);
    if (this.#waiting.length > 2 * MAX_ROWS || this.of(change.type).rows.size > MAX_ROWS) {
      throw new Error("its tables are larger than the limit");
    }
  }

  /**
   * Keeps, for a client that draws no frames, only the changes that will count.
   * @param {number} epoch The host's latest.
   */
  #compact(epoch) {
    const last = new Map(this.#waiting.map((change) => [`${change.type} ${change.key}`, change]));
    this.#waiting = this.#waiting.filter((change) => {
      const { type, key, value } = change;
      const counts = !type || (change.epoch === epoch && (value !== null || this.of(type).rows.has(key)));
      return counts && last.get(`${type} ${key}`) === change;
    });
    this.#compactAt = 2 * this.#waiting.length + 1024;
  }

  /** Forgets what the last frame changed. */
  beginFrame() {
    for (const table of this.#shown.values()) table.changed.length = 0;
  }

  /**
   * Applies the changes up to the moment that a frame shows.
   * @type {(render: number, epoch: number) => void}
   */
  advance(render, epoch) {
    if (epoch !== this.#epoch) for (const table of this.#shown.values()) remove(table, [...table.rows.keys()]);
    this.#epoch = epoch;
    /** @param {Change} change */
    const isLater = (change) => (change.epoch === epoch ? change.time > render : ((change.epoch - epoch) & 255) < 128);
    const later = this.#waiting.findIndex((change) => change.type && isLater(change));
    for (const change of this.#waiting.splice(0, later < 0 ? Infinity : later)) {
      if (change.type && change.epoch === epoch) this.#apply(change);
      if (change.type) continue;
      for (const [table, keys] of this.#unconfirmed) remove(table, keys);
      this.#unconfirmed.clear();
    }
    for (const table of this.#shown.values()) {
      if (table.changed.length > 1) table.changed = [...new Set(table.changed)].sort();
    }
  }

  /** @param {Change} change */
  #apply({ type, key, value }) {
    const table = this.of(type);
    this.#unconfirmed.get(table)?.delete(key);
    if (value === null) return remove(table, [key]);
    table.rows.set(key, value);
    table.changed.push(key);
  }
}

/** @type {(table: Table, keys: Iterable<string>) => void} */
function remove(table, keys) {
  for (const key of keys) if (table.rows.delete(key)) table.changed.push(key);
}
