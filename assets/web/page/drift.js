// The circles that glide by behind the lobby.

import { byId } from "./dom.js";
import { Pen } from "./pen.js";
import { playerColor, theme } from "./theme.js";

const CIRCLES = 50;
/** One circle in this many has a player's colour. */
const BRIGHT_EVERY = 9;
const MAX_RADIUS = 26;
const GOLDEN_RATIO = 0.618;

const pen = new Pen(byId("drift"));

/** @param {number} time ms */
export function drawDrift(time) {
  const { width, height } = pen.begin();
  const track = width + 2 * MAX_RADIUS;
  for (let i = 0; i < CIRCLES; i++) {
    // Nearer circles are larger, faster and brighter. Irrational steps scatter them with no pattern and no state.
    const nearness = i / CIRCLES;
    const x = ((i * i * Math.SQRT2 * track + time * (0.008 + 0.03 * nearness)) % track) - MAX_RADIUS;
    const y = (i * GOLDEN_RATIO * height) % height;
    const bright = (i + 1) % BRIGHT_EVERY === 0;
    const color = bright ? playerColor((i + 1) / BRIGHT_EVERY) : theme.shades[i % theme.shades.length];
    pen.ink(color, 0.15 + 0.3 * nearness).disc(x, y, 6 + (MAX_RADIUS - 6) * nearness ** 2);
  }
}
