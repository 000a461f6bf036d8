// A client's copy of one scene's grid: the chunks that have come, and the edits of predicted steps over them.

import { BAD_CELLS, decode, patched } from "./codec.js";
import { Grid } from "./grid.js";

/**
 * @import {Json} from "../wire/message.js"
 * @import {Size} from "./grid.js"
 */

/**
 * The host's word on a chunk. It has no cells if it is out of reach.
 * @typedef {{index: number, cells: string, patch: boolean, epoch: number, tick: number}} Chunk
 */

/**
 * For how many inputs a predicted edit outlasts the snapshot of its step. Chunks travel reliably, so after a loss the
 * host's copy of the edit comes later than that snapshot.
 */
const EDIT_PATIENCE = 30;
/** The arrivals that wait for a frame, beyond two for each chunk, at which all but the latest of each are dropped. */
const MAX_WAITING = 1024;
/** Stands for a chunk, once a connection has brought all that are in reach. */
const SYNCED = -1;

/**
 * A scene's set-up as frames have it and as steps have it, which differ in their view of the grid.
 * @typedef {{epoch: number, setup: Json, stepSetup: Json, grid?: Replica}} Scene
 */

/**
 * Brings the grid of a set-up to life, if it has one. If earlier is the same scene on an earlier connection, its
 * chunks stand in until the host has sent them again.
 * @type {(epoch: number, setup: Json, earlier?: Scene) => Scene}
 */
export function sceneOf(epoch, setup, earlier) {
  const name = Object.keys(setup ?? {}).find((member) => setup[member]?.$grid);
  if (name === undefined) return { epoch, setup, stepSetup: setup };
  const grid = new Replica(setup[name].$grid, earlier?.epoch === epoch ? earlier.grid : undefined);
  return { epoch, setup: { ...setup, [name]: grid.shown }, stepSetup: { ...setup, [name]: grid.stepped }, grid };
}

export class Replica {
  /** @type {Grid} */
  shown;
  /**
   * As they have arrived.
   * @type {(Uint16Array | undefined)[]}
   */
  #latest;
  /**
   * Those of an earlier connection, until the host has sent all that are in reach.
   * @type {(Uint16Array | undefined)[]}
   */
  #standIns;
  /** @type {{tick: number, index: number, chunk: Uint16Array | undefined}[]} */
  #waiting = [];
  /** Chunks have changed since the steps were run. */
  #stale = false;

  /**
   * @param {Size} size
   * @param {Replica} [earlier]
   */
  constructor(size, earlier) {
    const chunks = earlier ? earlier.#chunksFor(size) : [];
    this.shown = new Grid(size, chunks);
    this.stepped = new Grid(size, chunks);
    this.#latest = [...chunks];
    this.#standIns = [...chunks];
  }

  /** @param {Size} size */
  #chunksFor({ width, height }) {
    return this.shown.width === width && this.shown.height === height ? [...this.#latest] : [];
  }

  /**
   * It throws if the host has broken the protocol.
   * @param {Chunk} news
   */
  receive({ index, cells, patch, tick }) {
    const latest = this.#latest;
    if (index === SYNCED) {
      for (const [i, old] of this.#standIns.splice(0).entries()) if (old && old === latest[i]) this.#arrive(tick, i);
      return;
    }
    if (index < 0 || index >= latest.length) throw new Error(BAD_CELLS);
    const old = latest[index];
    if (patch) this.#arrive(tick, index, old && patched(old, cells));
    else this.#arrive(tick, index, cells ? decode(cells) : undefined);
  }

  /** @type {(tick: number, index: number, chunk?: Uint16Array) => void} */
  #arrive(tick, index, chunk) {
    const latest = this.#latest;
    latest[index] = chunk;
    if (this.#waiting.push({ tick, index, chunk }) > 2 * latest.length + MAX_WAITING) {
      this.#waiting = latest.map((chunk, index) => ({ tick, index, chunk }));
    }
  }

  /**
   * Brings the chunks up to a tick, or as far as they have come.
   * @param {number} tick
   */
  applyUntil(tick) {
    const later = this.#waiting.findIndex((arrival) => arrival.tick > tick);
    for (const { index, chunk } of this.#waiting.splice(0, later < 0 ? Infinity : later)) {
      this.shown.chunks[index] = chunk;
      this.#stale = true;
    }
  }

  /**
   * Says that a snapshot of that tick has the inputs up to applied. It reports whether the steps after those would now
   * read other cells than they did.
   * @type {(applied: number, tick: number) => boolean}
   */
  confirm(applied, tick) {
    this.applyUntil(tick);
    const { overlay, chunks } = this.stepped;
    let stale = this.#stale;
    this.#stale = false;
    this.stepped.overlay = overlay.filter(({ chunk, cell, value, step }, i) => {
      const overwritten = overlay.some((e, j) => j > i && e.step <= applied && e.chunk === chunk && e.cell === cell);
      if (step <= applied && (overwritten || chunks[chunk]?.[cell] === value)) return false;
      const refused = applied - step > EDIT_PATIENCE;
      stale ||= refused;
      return !refused;
    });
    return stale;
  }

  /**
   * Drops the edits of that input and of later ones, and has the next count as its own.
   * @param {number} number
   */
  beginStep(number) {
    this.dropFrom(number);
    this.stepped.step = number;
    this.stepped.missed = false;
  }

  /**
   * Drops the edits of the input with that number, and of later ones.
   * @param {number} number
   */
  dropFrom(number) {
    this.stepped.overlay = this.stepped.overlay.filter((edit) => edit.step < number);
  }

  /**
   * Gives the frames the edits of the inputs up to that number.
   * @param {number} number
   */
  show(number) {
    this.dropFrom(number + 1);
    this.shown.overlay = [...this.stepped.overlay];
  }
}
