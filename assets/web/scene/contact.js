// Makes the predicted avatar look solid. See scenes/scene/contact.go, which gives the same picture.

import { clamp } from "./math.js";
import { Kind } from "./shape.js";
import { squeezeOut } from "./squeeze.js";

/** @import {Entity, Frame} from "../net/index.js" */

/** How fast a shoved disc returns to its true place, per second. */
const SPRING_RATE = 7;
/** A disc that is drawn this many px from its true place is let go: the server has plainly seen no hit. */
const MAX_SHOVE = 140;
/** The same bound in seconds, for a disc that stays inside the avatar. */
const MAX_HOLD = 1;
/** A shove that is too small to see, in px. */
const SETTLED = 0.1;
/** The longest gap between frames across which shoves are kept, in seconds. */
const MAX_STEP = 0.25;

/**
 * The avatar is drawn a round trip and the delay ahead of the discs, so it would plough into one before the server's
 * hit shows. Contact draws such a disc at the avatar's rim, and hands it back as the true disc catches up.
 */
export class Contact {
  /** By the disc's id. Null while there is no predicted avatar. @type {Map<number, Shove> | null} */
  #shoves = null;
  /** The last frame's time, and where the avatar was in it. */
  #last = { time: 0, x: 0, y: 0 };

  /**
   * Corrects a frame in place. Call it once on every frame, before drawing.
   * @param {Frame} frame
   */
  apply({ time, setup: manifest, entities, own, predicted }) {
    const avatar = predicted && manifest?.solid && entities.find((entity) => entity.id === own);
    if (!avatar) {
      this.#shoves = null;
      return;
    }
    const here = { time, x: avatar.X, y: avatar.Y };
    let seconds = (time - this.#last.time) / 1000;
    if (!this.#shoves || seconds < 0 || seconds > MAX_STEP) {
      this.#shoves = new Map();
      this.#last = here;
      seconds = 0;
    }
    for (const disc of entities) {
      if (disc.Kind !== Kind.disc) continue;
      const shove = this.#advance(this.#shoves.get(disc.id), disc, avatar, seconds);
      if (!shove) {
        this.#shoves.delete(disc.id);
        continue;
      }
      this.#shoves.set(disc.id, shove);
      const truth = { x: disc.X, y: disc.Y };
      disc.X = clamp(disc.X + shove.x, disc.Size, manifest.width - disc.Size);
      disc.Y = clamp(disc.Y + shove.y, disc.Size, manifest.height - disc.Size);
      const freed = shove.held <= MAX_HOLD && squeezeOut(disc, avatar, manifest.width, manifest.height);
      if (freed) {
        // The shove goes on from the new place, so that the disc keeps to its side.
        [disc.X, disc.Y] = freed;
        Object.assign(shove, { x: disc.X - truth.x, y: disc.Y - truth.y, vx: 0, vy: 0 });
        [shove.normalX, shove.normalY] = unit(disc.X - avatar.X, disc.Y - avatar.Y);
      }
    }
    this.#last = here;
  }

  /**
   * Returns a disc's shove for this frame, given that of the last, or nothing if it is drawn in its true place.
   * @type {(shove: Shove | undefined, disc: Entity, avatar: Entity, seconds: number) => Shove | undefined}
   */
  #advance(shove, disc, avatar, seconds) {
    shove?.relax(seconds);
    const reach = disc.Size + avatar.Size;
    const x = disc.X + (shove?.x ?? 0);
    const y = disc.Y + (shove?.y ?? 0);
    if ((x - avatar.X) ** 2 + (y - avatar.Y) ** 2 < reach ** 2) {
      shove ??= new Shove();
      // From where the avatar was, since a dash may have passed the disc's centre.
      if (shove.held === 0) [shove.normalX, shove.normalY] = unit(x - this.#last.x, y - this.#last.y);
      shove.push(x - avatar.X, y - avatar.Y, reach, seconds);
      return shove;
    }
    if (!shove || shove.settled()) return undefined;
    shove.held = 0;
    return shove;
  }
}

/** How one disc is drawn away from its true place. */
class Shove {
  // The offset in px, and its velocity in px/s.
  x = 0;
  y = 0;
  vx = 0;
  vy = 0;
  // The normal of the contact, from the avatar to the disc.
  normalX = 0;
  normalY = 0;
  /** The seconds for which the avatar has been pushing; 0 when apart. */
  held = 0;

  /**
   * Moves a disc that is at dx, dy from the avatar out along the normal.
   * @type {(dx: number, dy: number, reach: number, seconds: number) => void}
   */
  push(dx, dy, reach, seconds) {
    this.held = Math.hypot(this.x, this.y) > MAX_SHOVE ? 2 * MAX_HOLD : this.held + Math.max(seconds, 1e-6);
    if (this.held > MAX_HOLD) return;
    const along = dx * this.normalX + dy * this.normalY;
    const across = dx * this.normalY - dy * this.normalX;
    const depth = Math.sqrt(Math.max(0, reach ** 2 - across ** 2)) - along;
    this.x += this.normalX * depth;
    this.y += this.normalY * depth;
    if (seconds > 0) {
      this.vx += (this.normalX * depth) / seconds;
      this.vy += (this.normalY * depth) / seconds;
    }
  }

  /** @param {number} seconds */
  relax(seconds) {
    [this.x, this.vx] = spring(this.x, this.vx, seconds);
    [this.y, this.vy] = spring(this.y, this.vy, seconds);
  }

  settled() {
    return Math.hypot(this.x, this.y) < SETTLED && Math.hypot(this.vx, this.vy) < SETTLED * SPRING_RATE;
  }
}

/**
 * The exact step of a critically damped spring. Returns the new offset and velocity.
 * @type {(offset: number, velocity: number, seconds: number) => [number, number]}
 */
function spring(offset, velocity, seconds) {
  const decay = Math.exp(-SPRING_RATE * seconds);
  const pull = velocity + SPRING_RATE * offset;
  return [(offset + pull * seconds) * decay, (velocity - SPRING_RATE * pull * seconds) * decay];
}

/** @type {(x: number, y: number) => [number, number]} */
function unit(x, y) {
  const length = Math.hypot(x, y);
  return length ? [x / length, y / length] : [1, 0];
}
