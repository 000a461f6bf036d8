// Reads the cells of a chunk. docs/protocol.md gives the bytes.

import { CHUNK_CELLS, CHUNK_SIDE } from "./grid.js";

export const BAD_CELLS = "the cells of a chunk cannot be read";

/**
 * Returns the uvarints in a text of base64. It throws for one above 65,535.
 * @param {string} text
 */
function numbersOf(text) {
  const numbers = [];
  let [value, shift] = [0, 0];
  for (const character of atob(text)) {
    const byte = character.charCodeAt(0);
    value += (byte & 127) * 2 ** shift;
    shift += 7;
    if (value > 0xffff) throw new Error(BAD_CELLS);
    if (byte > 127) continue;
    numbers.push(value);
    [value, shift] = [0, 0];
  }
  if (shift) throw new Error(BAD_CELLS);
  return numbers;
}

/** @param {string} text */
export function decode(text) {
  const [numbers, chunk] = [numbersOf(text).reverse(), new Uint16Array(CHUNK_CELLS)];
  for (let i = 0; i < CHUNK_CELLS || numbers.length; ) {
    const head = numbers.pop() ?? 0;
    const [above, end] = [head % 2 === 1, i + (head >> 1)];
    const value = above ? 0 : numbers.pop();
    if (end <= i || end > CHUNK_CELLS || value === undefined || (above && i < CHUNK_SIDE)) throw new Error(BAD_CELLS);
    for (; i < end; i++) chunk[i] = above ? chunk[i - CHUNK_SIDE] : value;
  }
  return chunk;
}

/**
 * Returns a copy of a chunk with a patch applied.
 * @type {(chunk: Uint16Array, text: string) => Uint16Array}
 */
export function patched(chunk, text) {
  const [numbers, copy] = [numbersOf(text), chunk.slice()];
  for (let i = 0; i < numbers.length; i += 2) {
    if (numbers[i] >= CHUNK_CELLS || i + 1 === numbers.length) throw new Error(BAD_CELLS);
    copy[numbers[i]] = numbers[i + 1];
  }
  return copy;
}
