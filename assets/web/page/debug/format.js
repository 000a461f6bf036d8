// How the overlay writes numbers.

/**
 * Rounds to two decimals below 1, one below 10, and none from there on.
 * @param {number} value
 */
export function brief(value) {
  const size = Math.abs(value);
  return Number(value.toFixed(size < 1 ? 2 : size < 10 ? 1 : 0));
}

/** @param {number} value */
export const millis = (value) => `${brief(value)} ms`;

/**
 * Writes the chosen delay, and what is added to it while the host holds snapshots back.
 * @type {(chosen: number, extra: number) => string}
 */
export const delayText = (chosen, extra) => (extra ? `${brief(chosen)}+${millis(extra)}` : millis(chosen));
