// The welcome lists the types of a game's events, so that a message needs no names: its type is an index, and each
// struct in its JSON is an array of the members' values.

/** @import {Json, Shape} from "../wire/message.js" */

/** Deeper values keep their names. */
const MAX_DEPTH = 8;

/**
 * Returns a value with the names that its shape has. It throws if the two do not fit.
 * @type {(value: Json, shape: Shape, depth?: number) => Json}
 */
export function unpack(value, { item, members }, depth = 0) {
  if (!Array.isArray(value) || depth === MAX_DEPTH) return value;
  if (item) return value.map((element) => unpack(element, item, depth + 1));
  if (!members.length) return value;
  if (value.length > members.length) throw new Error("a value does not fit its type");
  return Object.fromEntries(
    value.flatMap((member, i) =>
      member === null && members[i].optional ? [] : [[members[i].name, unpack(member, members[i], depth + 1)]],
    ),
  );
}
