// Draws effects from their age in render time alone. Lengths are in world px.

import { TURN } from "../../scene/math.js";
import { lighten, playerColor } from "../theme.js";
import { pen } from "./view.js";

/** @import {Effect} from "../../scene/messages.js" */

/** The effects that can be drawn, and for how many ms. */
const LIFETIMES = new Map([
  ["ripple", 700],
  ["spark", 350],
  ["whoosh", 350],
  ["pluck", 250],
]);
const SPARKS = 7;

/**
 * Draws nothing for an effect that is over, or of an unknown kind.
 * @param {Effect} effect
 * @param {number} age ms
 */
export function drawEffect({ kind, x, y, player, strength = 0 }, age) {
  const opacity = 1 - Math.max(age, 0) / (LIFETIMES.get(kind) ?? 0);
  if (!(opacity > 0)) return;
  const spread = 1 - opacity ** 3; // fast at first
  const color = playerColor(player);
  /** @param {number} radius */
  const ring = (radius) => pen.ink(color, opacity).ring(x, y, radius, 0.06 * radius + 0.5);

  switch (kind) {
    case "ripple":
      pen.glow(x, y, 50, color, 0.7 * opacity ** 2);
      ring(8 + 78 * spread);
      ring(50 * spread ** 2);
      break;
    case "whoosh":
      pen.glow(x, y, 44, color, 0.6 * opacity);
      ring(16 + 24 * spread);
      break;
    case "pluck":
      ring(33 - 25 * spread);
      break;
    case "spark":
      pen.ink(lighten(color, 0.4), opacity);
      for (let spark = 0; spark < SPARKS; spark++) {
        const angle = (spark * TURN) / SPARKS + x + y; // the place makes each burst look different
        const distance = (12 + 26 * strength) * spread * (0.75 + 0.25 * Math.sin(5 * angle));
        pen.disc(x + distance * Math.cos(angle), y + distance * Math.sin(angle), 0.6 + 1.8 * opacity);
      }
  }
}
