// scene.Move, bit for bit.

import { clamp } from "../net/wire.js";

const FULL_TILT = 8;
const SUBPIXELS = 16;
const POINTER_SIZE = 6;
const { trunc } = Math;

/** @param {number} px */
const subpixels = (px) => Math.floor(px * SUBPIXELS + 0.5);

/** Advances an avatar by one tick of input, by a scene's manifest. @type {Move} */
export function move(avatar, input, manifest) {
  if (manifest?.control === "steer") steer(avatar, input, manifest);
  if (manifest?.control !== "point") return;
  avatar.Size = input.Pointing ? POINTER_SIZE : 0;
  if (!input.Pointing) return;
  avatar.X = clamp(subpixels(input.PointX), 0, manifest.width * SUBPIXELS) / SUBPIXELS;
  avatar.Y = clamp(subpixels(input.PointY), 0, manifest.height * SUBPIXELS) / SUBPIXELS;
}

/** @type {Move} */
function steer(avatar, input, { width, height, movement }) {
  const { speed = 0, grip = 0, dash_speed: dashSpeed = 0, dash_every: dashEvery = 0 } = movement ?? {};
  const { SteerX: x, SteerY: y } = input;
  const [wantX, wantY] =
    x * x + y * y > FULL_TILT ** 2
      ? resize(x, y, speed)
      : [trunc((x * speed) / FULL_TILT), trunc((y * speed) / FULL_TILT)];
  let vx = approach(avatar.VX, wantX, grip);
  let vy = approach(avatar.VY, wantY, grip);

  if (avatar.Dash > 0) avatar.Dash--;
  if (input.Dash && !avatar.Dash && dashSpeed > 0 && (x || y || vx || vy)) {
    [vx, vy] = x || y ? resize(x, y, dashSpeed) : resize(vx, vy, dashSpeed);
    avatar.Dash = dashEvery & 255;
  }
  [avatar.X, avatar.VX] = slide(avatar.X, vx, avatar.Size, width - avatar.Size);
  [avatar.Y, avatar.VY] = slide(avatar.Y, vy, avatar.Size, height - avatar.Size);
}

/** @type {(v: number, want: number, grip: number) => number} */
const approach = (v, want, grip) => v + (trunc(((want - v) * grip) / 256) || clamp(want - v, -1, 1));

/** @type {(x: number, y: number, length: number) => number[]} */
function resize(x, y, length) {
  const fine = 64;
  const old = trunc(Math.sqrt((x * x + y * y) * fine * fine));
  return [trunc((x * fine * length) / old), trunc((y * fine * length) / old)];
}

/** @type {(at: number, v: number, least: number, most: number) => number[]} */
function slide(at, v, least, most) {
  const free = subpixels(at) + v;
  const held = clamp(free, least * SUBPIXELS, most * SUBPIXELS);
  return [held / SUBPIXELS, held === free ? (v << 16) >> 16 : 0];
}
