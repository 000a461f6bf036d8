// The game's step and predict. See scenes/scene/step.go and stance.go.

import { advance, FLAG_BITS, TILT_BITS } from "./pitch.js";
import { Kind, Stance, teamOf } from "./shape.js";

/**
 * @import {World} from "../net/index.js"
 * @import {Manifest} from "./messages.js"
 * @import {Input, Shape} from "./shape.js"
 */

/** How near another player must be to be predicted, px. */
const TOUCH_RANGE = 130;

/**
 * Advances the predicted shapes by one tick. It does nothing in a scene without a pitch.
 * @param {World} world
 */
export function step(world) {
  /** @type {Manifest | null} */
  const manifest = world.setup;
  if (!manifest?.pitch) return;
  const shapes = world.all();
  for (const shape of shapes) {
    const input = world.input(shape.id);
    if (input) hold(shape, input);
  }
  advance(manifest, manifest.pitch, shapes, (about, effect) => world.emit(about.id, "Effect", effect));
}

/**
 * Picks the ball, and the players who may soon touch it or the own avatar.
 * @type {(avatar: Shape, shape: Shape) => boolean}
 */
export function predict(avatar, shape) {
  const near = Math.hypot(shape.X - avatar.X, shape.Y - avatar.Y) < TOUCH_RANGE;
  return teamOf(avatar) !== 0 && (shape.Kind === Kind.ball || (shape.Stance & Stance.involved) !== 0 || near);
}

/**
 * Keeps an input in an avatar's Stance.
 * @type {(avatar: Shape, input: Input) => void}
 */
function hold(avatar, { SteerX, SteerY, Dash }) {
  const tiltMask = 2 ** TILT_BITS - 1;
  const button = Dash ? avatar.Stance & Stance.spent || Stance.armed : 0;
  const flags = (avatar.Stance & (2 ** FLAG_BITS - 1) & ~(Stance.armed | Stance.spent)) | button;
  avatar.Stance = flags | ((SteerX & tiltMask) << FLAG_BITS) | ((SteerY & tiltMask) << (FLAG_BITS + TILT_BITS));
}
