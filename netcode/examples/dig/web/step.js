// The twin of ../step.go.

/**
 * @import {Grid, World} from "hindsight"
 * @typedef {Record<string, any>} Fields A Thing or Keys, by the names in game.go.
 */

export const [AIR, DIRT, ORE, ROCK] = [0, 1, 2, 3];
export const [MINER, CART, PLATFORM, CHEST] = [0, 1, 2, 3];
const [GRAVITY, JUMP, FASTEST, WALK, ROLL] = [1 / 64, 5 / 16, 1 / 2, 1 / 8, 1 / 4];
const [HALF_WIDTH, HEIGHT] = [3 / 8, 7 / 8];
const [PIT_LEFT, PIT_RIGHT, PLATFORM_REACH, WORK_TICKS] = [140, 156, 1.5, 12];
const { abs, ceil, floor, min } = Math;

/** @type {(avatar: Fields, t: Fields) => boolean} */
export const predict = (avatar, t) =>
  (t.Kind === PLATFORM && abs(t.X - avatar.X) < 12) || (t.In !== 0 && avatar.Kind === CART);

/** @param {World} world */
export function step(world) {
  /** @type {Fields[]} */
  const things = world.all();
  const platform = things.find((t) => t.Kind === PLATFORM);
  for (const t of things) t.Found = 0;
  if (platform) {
    platform.X += platform.VX;
    if (platform.X <= PIT_LEFT || platform.X >= PIT_RIGHT) platform.VX = -platform.VX;
  }
  for (const t of things) {
    if (t.Kind === PLATFORM || t.In !== 0) continue;
    const keys = world.input(t.id) ?? { DX: 0, DY: 0 };
    move(t, keys, world.setup.Tiles, platform);
    if (t.Kind === MINER) work(t, keys, world.setup.Tiles);
  }
  for (const t of things) {
    const cart = world.get(t.In);
    if (cart) [t.X, t.Y] = [cart.X, cart.Y];
  }
}

/** @type {(t: Fields, keys: Fields, tiles: Grid, platform?: Fields) => void} */
function move(t, keys, tiles, platform) {
  t.VX = keys.DX * (t.Kind === CART ? ROLL : WALK);
  t.VY = min(t.VY + GRAVITY, FASTEST);
  let lands = true;
  const above = platform && abs(t.X - platform.X) < PLATFORM_REACH + HALF_WIDTH && t.Y <= platform.Y;
  if (above && t.Y + t.VY > platform.Y) [t.Y, t.VX] = [platform.Y, t.VX + platform.VX];
  else if (!blocked(tiles, t.X, t.Y + t.VY)) [t.Y, lands] = [t.Y + t.VY, false];
  else if (t.VY > 0) t.Y = floor(t.Y + t.VY);
  else [t.VY, lands] = [0, false];
  if (lands) t.VY = keys.Jump ? -JUMP : 0;
  if (!blocked(tiles, t.X + t.VX, t.Y)) t.X += t.VX;
}

/** @type {(tiles: Grid, x: number, y: number) => boolean} */
function blocked(tiles, x, y) {
  const [left, right, top, bottom] = [floor(x - HALF_WIDTH), floor(x + HALF_WIDTH), floor(y - HEIGHT), ceil(y) - 1];
  if (x < 1 || y < 1 || right >= tiles.width || bottom >= tiles.height) return true;
  return (tiles.at(left, top) | tiles.at(right, top) | tiles.at(left, bottom) | tiles.at(right, bottom)) !== AIR;
}

/** @type {(m: Fields, keys: Fields, tiles: Grid) => void} */
function work(m, keys, tiles) {
  if (m.Busy > 0) return void m.Busy--;
  const [x, y] = [floor(m.X) + keys.DX, floor(m.Y - HEIGHT / 2) + keys.DY];
  if ((!keys.DX && !keys.DY) || x < 0 || y < 0 || x >= tiles.width || y >= tiles.height) return;
  const cell = tiles.at(x, y);
  if (keys.Dig && cell === ORE) {
    tiles.set(x, y, AIR);
    [m.Found, m.Busy] = [1, WORK_TICKS];
  } else if (keys.Dig && (cell === DIRT || (cell === ROCK && m.Strong))) {
    tiles.set(x, y, AIR);
    [m.Blocks, m.Busy] = [m.Blocks + 1, WORK_TICKS];
  } else if (keys.Build && cell === AIR && m.Blocks > 0) {
    tiles.set(x, y, DIRT);
    if (blocked(tiles, m.X, m.Y)) tiles.set(x, y, AIR);
    else [m.Blocks, m.Busy] = [m.Blocks - 1, WORK_TICKS];
  }
  if (keys.Dig && !keys.DX && m.Busy > 0) m.X = x + 0.5;
}
