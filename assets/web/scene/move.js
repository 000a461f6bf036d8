// Moves an avatar by one tick of input, with the same bits as scenes/scene/move.go. The arithmetic is in integers,
// and divisions cut towards zero as Go's do.

import { clamp } from "./math.js";
import { FULL_TILT, Stance } from "./shape.js";

/**
 * @import {Manifest} from "./messages.js"
 * @import {Input, Shape} from "./shape.js"
 */

/** The number of move's steps in a px. */
export const SUBPIXELS = 16;
/** The Size of a pointer that is over the world. */
const POINTER_SIZE = 6;

/** @param {number} px */
export const subpixels = (px) => Math.floor(px * SUBPIXELS + 0.5);
/** @param {number} value */
const toInt16 = (value) => (value << 16) >> 16;
/** @param {number} value */
const toUint8 = (value) => value & 0xff;

/**
 * The client's prediction calls this, as the server calls its Go twin.
 * @param {Shape} avatar
 * @param {Input} input
 * @param {Manifest | null} manifest
 */
export function move(avatar, input, manifest) {
  if (avatar.Stance & Stance.frozen || manifest?.pitch) return;
  if (manifest?.control === "steer") steer(avatar, input, manifest);
  if (manifest?.control === "point") point(avatar, input, manifest);
}

/** @type {(pointer: Shape, input: Input, manifest: Manifest) => void} */
function point(pointer, input, { width, height }) {
  pointer.Size = input.Pointing ? POINTER_SIZE : 0;
  if (!input.Pointing) return;
  pointer.X = clamp(subpixels(input.PointX), 0, width * SUBPIXELS) / SUBPIXELS;
  pointer.Y = clamp(subpixels(input.PointY), 0, height * SUBPIXELS) / SUBPIXELS;
}

/** @type {(avatar: Shape, input: Input, manifest: Manifest) => void} */
function steer(avatar, input, { width, height, movement }) {
  const { speed = 0, grip = 0, dash_speed: dashSpeed = 0, dash_every: dashEvery = 0 } = movement ?? {};
  const { SteerX: tiltX, SteerY: tiltY } = input;
  const [wantX, wantY] =
    tiltX ** 2 + tiltY ** 2 > FULL_TILT ** 2
      ? resize(tiltX, tiltY, speed)
      : [Math.trunc((tiltX * speed) / FULL_TILT), Math.trunc((tiltY * speed) / FULL_TILT)];
  let vx = approach(avatar.VX, wantX, grip);
  let vy = approach(avatar.VY, wantY, grip);

  if (avatar.Dash > 0) avatar.Dash--;
  // With no key held a dash goes the way of the glide. At rest it is not spent.
  const [wayX, wayY] = tiltX || tiltY ? [tiltX, tiltY] : [vx, vy];
  if (input.Dash && avatar.Dash === 0 && dashSpeed > 0 && (wayX || wayY)) {
    [vx, vy] = resize(wayX, wayY, dashSpeed);
    avatar.Dash = toUint8(dashEvery);
  }

  [avatar.X, avatar.VX] = slide(avatar.X, vx, avatar.Size, width - avatar.Size);
  [avatar.Y, avatar.VY] = slide(avatar.Y, vy, avatar.Size, height - avatar.Size);
}

/**
 * Covers grip 256ths of the way from a velocity to the wanted one, and at least one step, so that it arrives.
 * @type {(velocity: number, want: number, grip: number) => number}
 */
function approach(velocity, want, grip) {
  return velocity + (Math.trunc(((want - velocity) * grip) / 256) || clamp(want - velocity, -1, 1));
}

/**
 * Gives a vector that is not zero a new length.
 * @type {(x: number, y: number, length: number) => [number, number]}
 */
export function resize(x, y, length) {
  const fine = 64; // keeps short vectors from being rounded coarsely
  const old = Math.trunc(Math.sqrt((x * x + y * y) * fine * fine));
  return [Math.trunc((x * fine * length) / old), Math.trunc((y * fine * length) / old)];
}

/**
 * Moves along one axis and stops at the bounds, which are in px. Returns the new position and velocity.
 * @type {(position: number, velocity: number, least: number, most: number) => [number, number]}
 */
function slide(position, velocity, least, most) {
  const free = subpixels(position) + velocity;
  const held = clamp(free, least * SUBPIXELS, most * SUBPIXELS);
  return [held / SUBPIXELS, held === free ? toInt16(velocity) : 0];
}
