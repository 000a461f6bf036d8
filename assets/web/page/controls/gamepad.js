// Gamepads, in the browser's standard mapping. The left stick or the D-pad steers, and A or a trigger is the button.

import { pressFirst } from "../dom.js";

/** @import {Point} from "../../scene/shape.js" */

/** A stick that is let go rests within this share of its travel. */
const DEAD_ZONE = 0.2;
const [A, B, X, Y, LEFT_TRIGGER, RIGHT_TRIGGER, START, UP, DOWN, LEFT, RIGHT] = [0, 1, 2, 3, 6, 7, 9, 12, 13, 14, 15];

/** The buttons of the page that a gamepad's buttons press. */
const SHORTCUTS = new Map([
  [Y, "#ready, #sit"],
  [X, "#scores .pick"],
  [START, "#start-match, #pause"],
  [B, "dialog[open] :is(#decline, #close)"],
]);

/** The buttons that were down at the last reading. @type {Set<number>} */
let before = new Set();
let used = false;

/** Whether a gamepad has been used since the last key. */
export const usesGamepad = () => used;
addEventListener("keydown", () => (used = false));

/**
 * Returns the tilt, no longer than 1, if a gamepad steers, and whether the button is down. Call it once a frame.
 * @returns {{tilt?: Point, dash: boolean}}
 */
export function readGamepad() {
  // Firefox has gamepads on https pages alone.
  const pads = (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null);
  const down = new Set(pads.flatMap((pad) => pad.buttons.flatMap(({ pressed }, index) => (pressed ? [index] : []))));
  for (const [index, selector] of SHORTCUTS) if (down.has(index) && !before.has(index)) pressFirst(selector);
  before = down;

  const cross = [Number(down.has(RIGHT)) - Number(down.has(LEFT)), Number(down.has(DOWN)) - Number(down.has(UP))];
  const tilt = [cross, ...pads.map((pad) => pad.axes)].map(tiltOf).find(Boolean);
  used ||= down.size > 0 || tilt !== undefined;
  return { tilt, dash: [A, LEFT_TRIGGER, RIGHT_TRIGGER].some((index) => down.has(index)) };
}

/** @param {readonly number[]} axes */
function tiltOf([x = 0, y = 0]) {
  const length = Math.hypot(x, y);
  const strength = Math.min((length - DEAD_ZONE) / (1 - DEAD_ZONE), 1);
  return strength > 0 ? { x: (x / length) * strength, y: (y / length) * strength } : undefined;
}
