/** Bounds the gap between snapshots that a client heeds, in ms. */
export const MAX_GAP = 250;
