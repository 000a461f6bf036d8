// Frees a disc that an avatar presses against a wall. See scenes/internal/squeeze, which gives the same place.

/** @import {Entity} from "../net/index.js" */

/** The overlap, in px, that is put down to rounding. */
const TOUCHING = 1e-6;

/**
 * Returns the nearest place along a wall where the disc clears the avatar, or nothing unless the disc is at a wall and
 * overlaps the avatar.
 * @type {(disc: Entity, avatar: Entity, width: number, height: number) => [number, number] | undefined}
 */
export function squeezeOut(disc, avatar, width, height) {
  const radius = disc.Size;
  const reach = radius + avatar.Size;
  const [right, bottom] = [width - radius, height - radius];
  const atWall = disc.X <= radius || disc.X >= right || disc.Y <= radius || disc.Y >= bottom;
  if (!atWall || Math.hypot(disc.X - avatar.X, disc.Y - avatar.Y) >= reach - TOUCHING) return undefined;

  // The candidates are where the lines along the walls cross the circle of radius reach. A line that misses gives NaN.
  /** @param {number} gap */
  const half = (gap) => Math.sqrt(reach ** 2 - gap ** 2);
  /** @type {[number, number][]} */
  const candidates = [-1, 1].flatMap((side) => [
    [radius, avatar.Y + side * half(radius - avatar.X)],
    [right, avatar.Y + side * half(right - avatar.X)],
    [avatar.X + side * half(radius - avatar.Y), radius],
    [avatar.X + side * half(bottom - avatar.Y), bottom],
  ]);
  let nearest = Infinity;
  let best;
  for (const place of candidates) {
    const [x, y] = place;
    const far = Math.hypot(x - disc.X, y - disc.Y);
    if (x >= radius && x <= right && y >= radius && y <= bottom && far < nearest - TOUCHING) {
      nearest = far;
      best = place;
    }
  }
  return best;
}
