// Draws any scene from its shapes and its manifest, as game/internal/stage does.

import { $, clamp, lighten, Pen, playerColor, TURN, theme } from "./paint.js";

/** @import {Effect, News} from "./news.js" */

const [DISC, BALL, BOX, AVATAR, POINTER, GRIP] = [0, 1, 2, 3, 4, 5];
/** In ms. @type {Record<string, number>} */
const LIFETIMES = { ripple: 700, spark: 350, whoosh: 350, pluck: 250 };

export const pen = new Pen($("world"));
const lobby = new Pen($("drift"));
/** CSS px to a world px. */
export let scale = 1;

/** The world's place under a pointer. @param {MouseEvent} event */
export function toWorld(event) {
  const { x, y } = $("world").getBoundingClientRect();
  return [(event.clientX - x) / scale, (event.clientY - y) / scale];
}

/** Rim and body colours, bounded by the theme and 16 steps of flash. @type {Record<string, string[]>} */
const palette = {};

/** @param {Values} shape */
function colorsOf({ Owner, Shade, Kind, Flash }) {
  const base = Owner ? playerColor(Owner) : theme.shades[Shade % theme.shades.length];
  const lift = 1 - (Owner || Kind === DISC ? 1 : 0.8) * (1 - 0.03 * Math.round(15 * clamp(Flash, 0, 1)));
  palette[base + lift] ??= [lighten(base, lift), lighten(base, lift, 0.84)];
  return palette[base + lift];
}

/** @type {(x: number, y: number, radius: number, color: string, alpha: number) => void} */
function glow(x, y, radius, color, alpha) {
  const gradient = pen.c.createRadialGradient(x, y, 0, x, y, radius);
  for (const [i, opacity] of ["ff", "70", "1c", "00"].entries()) gradient.addColorStop(i / 3, color + opacity);
  pen.ink(color, alpha).c.fillStyle = gradient;
  pen.circle(x, y, radius);
}

/** @param {Values} shape */
function body(shape) {
  const { X, Y, Size, Kind, Angle } = shape;
  const [rim, core] = colorsOf(shape);
  if (Kind === BOX) {
    pen.c.save();
    pen.c.translate(X, Y);
    pen.c.rotate(Angle);
    pen.ink(rim).box(-Size, -Size, 2 * Size, 2 * Size, 0.18 * Size);
    pen.ink(core).box(-0.86 * Size, -0.86 * Size, 1.72 * Size, 1.72 * Size);
    pen.c.restore();
  } else {
    pen.ink(rim).circle(X, Y, Size);
    if (Kind === AVATAR) pen.ink("#000", 0.8).circle(X, Y, 0.74 * Size, 0.2 * Size);
    else pen.ink(core).circle(X, Y, 0.86 * Size);
  }
  if (Kind === BALL) {
    const [dx, dy] = [Size * Math.cos(Angle), Size * Math.sin(Angle)];
    pen.ink(rim).line(X + 0.25 * dx, Y + 0.25 * dy, X + 0.9 * dx, Y + 0.9 * dy, 0.18 * Size);
  }
  pen.lap(shape.Owner, X, Y, Kind === AVATAR ? 0.7 * Size : Size);
}

/** Rings the own avatar with dots, which light up as its dash returns. @type {(shape: Values, ready: number) => void} */
function halo({ X, Y, Size, Owner }, ready) {
  glow(X, Y, 2.8 * Size, playerColor(Owner), 0.75);
  for (let i = 0; i < 20; i++) {
    const turn = (i * TURN) / 20;
    pen.ink(theme.text, i < 20 * ready ? 1 : 0.18);
    pen.circle(X + (Size + 4) * Math.sin(turn), Y - (Size + 4) * Math.cos(turn), 1.1);
  }
}

/** @type {(effect: Effect, done: number) => void} */
function effect({ kind, x, y, player, strength = 0 }, done) {
  const [color, left, spread] = [playerColor(player), 1 - done, 1 - (1 - done) ** 3];
  const ring = (/** @type {number} */ radius) => pen.ink(color, left).circle(x, y, radius, 0.06 * radius + 0.5);
  if (kind === "ripple") {
    glow(x, y, 50, color, 0.7 * left * left);
    ring(8 + 78 * spread);
    ring(50 * spread * spread);
  } else if (kind === "whoosh") {
    glow(x, y, 44, color, 0.6 * left);
    ring(16 + 24 * spread);
  } else if (kind === "pluck") {
    ring(33 - 25 * spread);
  } else {
    pen.ink(lighten(color, 0.4), left);
    for (let i = 0; i < 7; i++) {
      const turn = (i * TURN) / 7 + x + y; // the place stands in for dice
      const far = (12 + 26 * strength) * spread * (0.75 + 0.25 * Math.sin(5 * turn));
      pen.circle(x + far * Math.cos(turn), y + far * Math.sin(turn), 0.6 + 1.8 * left);
    }
  }
}

/**
 * The own pointer is drawn from aim, the player's input, and not from the frame.
 * @type {(frame: Frame, news: News, aim: Values) => void}
 */
export function drawStage({ setup, entities, player, time }, news, aim) {
  const { style } = $("world");
  scale = Math.max(Math.min($("arena").clientWidth / setup.width, $("arena").clientHeight / setup.height), 1e-3);
  const [width, height] = pen.begin(Math.round(setup.width * scale), Math.round(setup.height * scale));
  style.width = `${width}px`;
  style.height = `${height}px`;

  const gap = 50 * scale * Math.ceil(24 / (50 * scale));
  pen.ink(theme.grid);
  for (let x = gap; x < width; x += gap) pen.box(Math.round(x), 0, 1, height);
  for (let y = gap; y < height; y += gap) pen.box(0, Math.round(y), width, 1);

  pen.c.save();
  pen.c.scale(scale, scale);
  for (const { x, y, w, h } of setup.walls ?? []) pen.ink(theme.wall).box(x, y, w, h);
  for (const shape of entities) if (shape.Kind < AVATAR) body(shape);
  const people = entities.filter((shape) => shape.Kind >= AVATAR);
  for (const shape of people) {
    if (shape.Kind !== AVATAR) continue;
    if (shape.Owner === player) halo(shape, 1 - shape.Dash / (setup.movement.dash_every || 1));
    body(shape);
  }
  for (const shown of news.effects) {
    const done = Math.max(time - shown.born, 0) / LIFETIMES[shown.kind];
    if (done < 1) effect(shown, done);
  }
  pen.c.restore();

  // Names, pointers and grips have the size of text, whatever that of the world.
  const own = { X: aim.PointX, Y: aim.PointY, Size: aim.Pointing };
  for (const { Kind, Owner, X, Y, Size } of people) {
    const [x, y, color, member] = [X * scale, Y * scale, playerColor(Owner), news.member(Owner)];
    if (Kind === AVATAR && member) {
      const above = (Size + 4) * scale + 12;
      pen.tag(member.name, color, x, y - above < 9 ? y + above : y - above, 0.5);
    } else if (Kind === GRIP) {
      const to = Owner === player ? own : people.find((shape) => shape.Kind === POINTER && shape.Owner === Owner);
      pen.ink(theme.backdrop).circle(x, y, 6.5);
      pen.ink(lighten(color, 0.5)).circle(x, y, 4.5);
      if (to?.Size) pen.line(x, y, to.X * scale, to.Y * scale, 2);
    } else if (Kind === POINTER && Size && Owner !== player) {
      pen.ink(theme.backdrop).mark("arrow", x - 1, y - 3, 30);
      pen.ink(color).mark("arrow", x, y, 23);
      if (member) pen.tag(member.name, color, x + 12, y + 28, 0);
    }
  }
  if (own.Size) {
    glow(own.X * scale, own.Y * scale, 24, playerColor(player), 0.6);
    pen.ink(playerColor(player)).circle(own.X * scale, own.Y * scale, aim.Press ? 9 : 13, 1.5);
  }
}

/** Circles glide by behind the prompt. @param {number} time */
export function drawDrift(time) {
  const [width, height] = lobby.begin();
  for (let i = 0; i < 50; i++) {
    const near = i / 50;
    const x = ((i * i * Math.SQRT2 * (width + 52) + time * (0.008 + 0.03 * near)) % (width + 52)) - 26;
    lobby.ink(i % 9 < 8 ? theme.shades[i % 5] : playerColor((i + 1) / 9), 0.15 + 0.3 * near);
    lobby.circle(x, (i * 0.618 * height) % height, 6 + 20 * near * near);
  }
}
