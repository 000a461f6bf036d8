// Draws effects from their age in render time alone. Lengths are in world px.

import { TURN } from "../../scene/math.js";
import { lighten, playerColor, teamColor } from "../theme.js";
import { pen } from "./view.js";

/** @import {Effect} from "../../scene/messages.js" */

/** The effects that can be drawn, and for how many ms. */
const LIFETIMES = new Map([
  ["ripple", 700],
  ["spark", 350],
  ["whoosh", 350],
  ["pluck", 250],
  ["thump", 220],
  ["clang", 400],
  ["cheer", 1900],
]);
const SPARKS = 7;
const CONFETTI = 70;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/**
 * Draws nothing for an effect that is over, or of an unknown kind.
 * @param {Effect} effect
 * @param {number} age ms
 * @param {number} width of the world
 */
export function drawEffect({ kind, x, y, player, strength = 0 }, age, width) {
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
    case "thump":
      pen.ink("#ffffff", 0.8 * opacity).ring(x, y, 10 + 15 * spread, 1.3);
      break;
    case "clang":
      pen.glow(x, y, 36, "#ffffff", opacity);
      pen.ink("#ffffff", opacity).ring(x, y, 6 + (14 + 20 * Math.abs(strength)) * spread, 1.5);
      break;
    case "cheer":
      drawConfetti(x, y, x > width / 2 ? 1 : 2, 1 - opacity, spread);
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

/**
 * Bursts out of a goal, in the colour of the team that attacks it.
 * @type {(x: number, y: number, team: number, done: number, spread: number) => void}
 */
function drawConfetti(x, y, team, done, spread) {
  pen.glow(x, y, 220, teamColor(team), 0.7 * (1 - spread));
  for (let i = 0; i < CONFETTI; i++) {
    // Multiples of irrational numbers scatter evenly.
    const [way, far] = [(i * GOLDEN_RATIO) % 1, (i * Math.SQRT2) % 1];
    const [angle, reach] = [(way - 0.5) * 2.8, (40 + 300 * far) * spread];
    pen.context.save();
    pen.context.translate(x + (2 * team - 3) * Math.cos(angle) * reach, y + Math.sin(angle) * reach + 30 * done ** 2);
    pen.context.rotate(20 * spread * (far - 0.5));
    pen.ink(lighten(teamColor(team), (i % 3) / 2), Math.min(1, 3 * (1 - done))).mark("square", 0, 0, 2.5 + 2 * way);
    pen.context.restore();
  }
}
