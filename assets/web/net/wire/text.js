// Strings in entities. One takes a field for each four bytes of UTF-8, little-endian, with zeros after its end.

/** @import {Field} from "./message.js" */

/** Bounds a string in an entity. */
export const MAX_STRING_BYTES = 64;

const bytes = new Uint8Array(MAX_STRING_BYTES);
const words = new DataView(bytes.buffer);
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

/**
 * Returns the number of integers that hold a field, from its own on. Only a string takes more than one.
 * @param {Field} field
 */
export const columnsOf = (field) => (field.bytes ? (field.bytes + 3) >> 2 : 1);

/**
 * Returns the string that starts at row[start].
 * @type {(row: ArrayLike<number>, start: number, field: Field) => string}
 */
export function readText(row, start, field) {
  for (let i = 0; i < columnsOf(field); i++) words.setInt32(4 * i, row[start + i], true);
  let length = field.bytes;
  while (length && !bytes[length - 1]) length--;
  return length ? decoder.decode(bytes.subarray(0, length)) : "";
}

/**
 * Puts a string at row[start], cut to the field's limit between two characters.
 * @type {(row: Int32Array, start: number, field: Field, text: string) => void}
 */
export function writeText(row, start, field, text) {
  encoder.encodeInto(text, bytes.fill(0).subarray(0, field.bytes));
  for (let i = 0; i < columnsOf(field); i++) row[start + i] = words.getInt32(4 * i, true);
}
