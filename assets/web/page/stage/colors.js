// The colours of shapes.

import { clamp } from "../../scene/math.js";
import { Kind } from "../../scene/shape.js";
import { lighten, playerColor, theme } from "../theme.js";

/** @import {Shape} from "../../scene/shape.js" */

/** Flash travels in this many steps. Rounding to them bounds the cache. */
const FLASH_STEPS = 15;
/** How far a full flash goes towards white. */
const FLASH_LIFT = 0.45;
/** Balls and boxes that nobody owns are this much lighter than discs: they are the game, not its backdrop. */
const BODY_LIFT = 0.2;
const CORE_BRIGHTNESS = 0.84;

/** @type {Map<string, {rim: string, core: string}>} */
const cache = new Map();

/** @param {Shape} shape */
export function colorsOf(shape) {
  const base = shape.Owner ? playerColor(shape.Owner) : theme.shades[shape.Shade % theme.shades.length];
  const flash = Math.round(FLASH_STEPS * clamp(shape.Flash, 0, 1)) / FLASH_STEPS;
  const resting = shape.Owner || shape.Kind === Kind.disc ? 0 : BODY_LIFT;
  const lift = 1 - (1 - resting) * (1 - FLASH_LIFT * flash);
  const key = `${base} ${lift}`;
  const colors = cache.get(key) ?? { rim: lighten(base, lift), core: lighten(base, lift, CORE_BRIGHTNESS) };
  cache.set(key, colors);
  return colors;
}
