// scene.Move, bit for bit, and scene.Contact, whose lengths are px and times seconds.

import { clamp } from "./net/wire/wire.js";

const FULL_TILT = 8;
const SUBPIXELS = 16;
const POINTER_SIZE = 6;
const { trunc } = Math;

/** @param {number} px */
const subpixels = (px) => Math.floor(px * SUBPIXELS + 0.5);

/** @type {Move} */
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

const SPRING_RATE = 7;
const MAX_SHOVE = 140;
const MAX_HOLD = 1;
const SETTLED = 0.1;
const MAX_STEP = 0.25;
const DISC = 0;

/** Makes the predicted avatar look solid: a disc is drawn at its rim until the server's hit shows. */
export class Contact {
  /** @type {Map<number, Shove> | null} */
  #shoves = null;
  #last = { time: 0, x: 0, y: 0 };

  /** @param {Frame} frame */
  apply({ time, setup, entities, own, predicted }) {
    const avatar = predicted && setup?.solid && entities.find((entity) => entity.id === own);
    if (!avatar) {
      this.#shoves = null;
      return;
    }
    const here = { time, x: avatar.X, y: avatar.Y };
    let dt = (time - this.#last.time) / 1000;
    if (!this.#shoves || dt < 0 || dt > MAX_STEP) {
      this.#shoves = new Map();
      this.#last = here;
      dt = 0;
    }
    for (const disc of entities) {
      const shove = disc.Kind === DISC && this.#shove(this.#shoves, disc, avatar, dt);
      if (!shove) continue;
      disc.X = clamp(disc.X + shove.x, disc.Size, setup.width - disc.Size);
      disc.Y = clamp(disc.Y + shove.y, disc.Size, setup.height - disc.Size);
    }
    this.#last = here;
  }

  /** @type {(shoves: Map<number, Shove>, disc: Entity, avatar: Entity, dt: number) => Shove | null} */
  #shove(shoves, disc, avatar, dt) {
    let s = shoves.get(disc.id);
    if (s) {
      [s.x, s.vx] = relax(s.x, s.vx, dt);
      [s.y, s.vy] = relax(s.y, s.vy, dt);
    }
    const reach = disc.Size + avatar.Size;
    const x = disc.X + (s?.x ?? 0);
    const y = disc.Y + (s?.y ?? 0);
    if ((x - avatar.X) ** 2 + (y - avatar.Y) ** 2 < reach ** 2) {
      s ??= { x: 0, y: 0, vx: 0, vy: 0, nx: 0, ny: 0, held: 0 };
      if (!s.held) {
        const length = Math.hypot(x - this.#last.x, y - this.#last.y);
        [s.nx, s.ny] = length ? [(x - this.#last.x) / length, (y - this.#last.y) / length] : [1, 0];
      }
      push(s, x - avatar.X, y - avatar.Y, reach, dt);
    } else if (!s || (Math.hypot(s.x, s.y) < SETTLED && Math.hypot(s.vx, s.vy) < SETTLED * SPRING_RATE)) {
      shoves.delete(disc.id);
      return null;
    } else {
      s.held = 0;
    }
    shoves.set(disc.id, s);
    return s;
  }
}

/** @type {(s: Shove, dx: number, dy: number, reach: number, dt: number) => void} */
function push(s, dx, dy, reach, dt) {
  s.held = Math.hypot(s.x, s.y) > MAX_SHOVE ? 2 * MAX_HOLD : s.held + Math.max(dt, 1e-6);
  if (s.held > MAX_HOLD) return;
  const across = dx * s.ny - dy * s.nx;
  const depth = Math.sqrt(Math.max(0, reach * reach - across * across)) - (dx * s.nx + dy * s.ny);
  s.x += s.nx * depth;
  s.y += s.ny * depth;
  if (dt > 0) {
    s.vx += (s.nx * depth) / dt;
    s.vy += (s.ny * depth) / dt;
  }
}

/** @type {(x: number, v: number, dt: number) => number[]} */
function relax(x, v, dt) {
  const decay = Math.exp(-SPRING_RATE * dt);
  const pull = v + SPRING_RATE * x;
  return [(x + pull * dt) * decay, (v - SPRING_RATE * pull * dt) * decay];
}
