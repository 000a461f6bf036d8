// Rotations in 3D.

/**
 * x, y, z and w, at any length. It and its negative are the same rotation. Nothing here depends on which component a
 * game calls w.
 * @typedef {number[]} Quaternion
 */

/** The scale of a rotation's fields. */
const ROTATION_STEPS = 512;

/** @type {(columns: ArrayLike<number>, at: number) => Quaternion} */
export const quaternionAt = (columns, at) => [columns[at], columns[at + 1], columns[at + 2], columns[at + 3]];

/** @type {(q: Quaternion, r: Quaternion) => number} */
const dot = (q, r) => q[0] * r[0] + q[1] * r[1] + q[2] * r[2] + q[3] * r[3];

/**
 * Writes q at unit length, in steps. Zero stays zero.
 * @type {(columns: Float64Array, at: number, q: Quaternion) => void}
 */
export function store(columns, at, q) {
  const length = Math.sqrt(dot(q, q));
  for (let i = 0; i < 4; i++) columns[at + i] = length && (q[i] / length) * ROTATION_STEPS;
}

/**
 * Returns q moved by a share of the short way to r. Once stored, that is a normalised lerp.
 * @type {(q: Quaternion, r: Quaternion, share: number) => Quaternion}
 */
export function towards(q, r, share) {
  const sign = dot(q, r) < 0 ? -1 : 1;
  return q.map((from, i) => from + (sign * r[i] - from) * share);
}

/**
 * Returns the Hamilton product.
 * @type {(q: Quaternion, r: Quaternion) => Quaternion}
 */
export const times = (q, r) => [
  q[3] * r[0] + q[0] * r[3] + q[1] * r[2] - q[2] * r[1],
  q[3] * r[1] - q[0] * r[2] + q[1] * r[3] + q[2] * r[0],
  q[3] * r[2] + q[0] * r[1] - q[1] * r[0] + q[2] * r[3],
  q[3] * r[3] - q[0] * r[0] - q[1] * r[1] - q[2] * r[2],
];

/**
 * Returns the turn that takes q to r, or no turn if either is zero.
 * @type {(q: Quaternion, r: Quaternion) => Quaternion}
 */
export function turnTo(q, r) {
  const turn = times(r, [-q[0], -q[1], -q[2], q[3]]);
  return dot(turn, turn) ? turn : [0, 0, 0, 1];
}

/**
 * Returns how far q turns, in radians.
 * @param {Quaternion} q
 */
export const angleOf = (q) => 2 * Math.atan2(Math.hypot(q[0], q[1], q[2]), Math.abs(q[3]));

// The offset of a rotation is a turn less the identity, so that zero is no turn, and shrinking it shortens the turn.

/** @type {(offset: Float64Array, at: number) => Quaternion} */
export const turnAt = (offset, at) => [offset[at], offset[at + 1], offset[at + 2], offset[at + 3] + ROTATION_STEPS];

/** @type {(offset: Float64Array, at: number, q: Quaternion) => void} */
export function storeTurn(offset, at, q) {
  store(offset, at, q[3] < 0 ? q.map((component) => -component) : q);
  offset[at + 3] -= ROTATION_STEPS;
}
