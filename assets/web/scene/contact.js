// scene.Contact. Lengths are px, and times seconds.

import { clamp } from "../net/wire.js";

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

  /**
   * Corrects a frame in place. Call it once on every frame, before drawing.
   * @param {Frame} frame
   */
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

/** The exact step of a critically damped spring. @type {(x: number, v: number, dt: number) => number[]} */
function relax(x, v, dt) {
  const decay = Math.exp(-SPRING_RATE * dt);
  const pull = v + SPRING_RATE * x;
  return [(x + pull * dt) * decay, (v - SPRING_RATE * pull * dt) * decay];
}
