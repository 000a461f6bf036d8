// A grid of small integers, as a game reads it. See netcode.Grid.

export const CHUNK_SIDE = 32;
export const CHUNK_CELLS = CHUNK_SIDE * CHUNK_SIDE;
const MAX_SIDE = 2 ** 15;
const MAX_CELLS = 2 ** 26;

/** @typedef {{width: number, height: number, cellSize: number}} Size */
/**
 * A predicted value for a cell, with the number of the input that made it.
 * @typedef {{chunk: number, cell: number, value: number, step: number}} Edit
 */

export class Grid {
  /**
   * The predicted edits, oldest first. This and the next two are for the Replica.
   * @type {Edit[]}
   */
  overlay = [];
  /** The number that the next edit gets. */
  step = 0;
  /** A cell was read that has not come. */
  missed = false;
  #columns;

  /**
   * It throws for a size that is out of range.
   * @param {Size} size
   * @param {(Uint16Array | undefined)[]} chunks Row by row. One that has not come is undefined.
   */
  constructor({ width, height, cellSize }, chunks) {
    const fits = [width, height].every((side) => Number.isInteger(side) && side >= 1 && side <= MAX_SIDE);
    if (!fits || width * height > MAX_CELLS || !(cellSize > 0)) throw new Error("a grid's size is out of range");
    /** In cells. */
    this.width = width;
    /** In cells. */
    this.height = height;
    /** A cell's side, in the units of the entities' places. */
    this.cellSize = cellSize;
    this.chunks = chunks;
    this.#columns = Math.ceil(width / CHUNK_SIDE);
    chunks.length = this.#columns * Math.ceil(height / CHUNK_SIDE);
  }

  /**
   * Returns a cell, by whole numbers. It is 0 outside the grid, and where the cell has not come.
   * @type {(x: number, y: number) => number}
   */
  at(x, y) {
    if (!this.#holds(x, y)) return 0;
    const [chunk, cell] = [this.#chunk(x, y), cellOf(x, y)];
    for (let i = this.overlay.length - 1; i >= 0; i--) {
      if (this.overlay[i].cell === cell && this.overlay[i].chunk === chunk) return this.overlay[i].value;
    }
    this.missed ||= !this.chunks[chunk];
    return this.chunks[chunk]?.[cell] ?? 0;
  }

  /**
   * Changes a cell, in a step.
   * @type {(x: number, y: number, value: number) => void}
   */
  set(x, y, value) {
    if (!this.#holds(x, y) || this.at(x, y) === value) return;
    this.overlay.push({ chunk: this.#chunk(x, y), cell: cellOf(x, y), value, step: this.step });
  }

  /**
   * Reports whether all cells from x0, y0 up to and with x1, y1 have come, as far as they are in the grid.
   * @type {(x0: number, y0: number, x1: number, y1: number) => boolean}
   */
  has(x0, y0, x1, y1) {
    /** @param {number} place */
    const nextChunk = (place) => place - (place % CHUNK_SIDE) + CHUNK_SIDE;
    for (let y = Math.max(y0, 0); y <= y1 && y < this.height; y = nextChunk(y)) {
      for (let x = Math.max(x0, 0); x <= x1 && x < this.width; x = nextChunk(x)) {
        if (!this.chunks[this.#chunk(x, y)]) return false;
      }
    }
    return true;
  }

  /** @type {(x: number, y: number) => boolean} */
  #holds(x, y) {
    return x >= 0 && x < this.width && y >= 0 && y < this.height;
  }

  /** @type {(x: number, y: number) => number} */
  #chunk(x, y) {
    return Math.floor(y / CHUNK_SIDE) * this.#columns + Math.floor(x / CHUNK_SIDE);
  }
}

/** @type {(x: number, y: number) => number} */
const cellOf = (x, y) => (y % CHUNK_SIDE) * CHUNK_SIDE + (x % CHUNK_SIDE);
