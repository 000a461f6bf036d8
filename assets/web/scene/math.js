/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** A full turn, in radians. */
export const TURN = 2 * Math.PI;
