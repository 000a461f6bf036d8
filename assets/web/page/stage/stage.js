// Draws any scene from its shapes and its manifest. See game/internal/stage.

import { Kind } from "../../scene/shape.js";
import { Align, TAG_HEIGHT } from "../pen.js";
import { lighten, playerColor, theme } from "../theme.js";
import { drawEffect } from "./effects.js";
import { drawHalo, drawSprite, HALO_GAP } from "./sprites.js";
import { fitWorld, pen, scale } from "./view.js";

/**
 * @import {Frame} from "../../net/index.js"
 * @import {Manifest} from "../../scene/messages.js"
 * @import {Input, Shape} from "../../scene/shape.js"
 * @import {News} from "../news.js"
 */

/** The grid's lines are a multiple of GRID world px apart, and at least MIN_GRID CSS px. */
const GRID = 50;
const MIN_GRID = 24;

/**
 * @param {Frame} frame
 * @param {News} news
 * @param {Input} input the own pointer is drawn from this, which is newer than the frame
 */
export function drawStage(frame, news, input) {
  drawGrid(fitWorld(frame.setup));

  pen.context.save();
  pen.context.scale(scale, scale);
  drawWorld(frame, frame.setup);
  for (const effect of news.effects) drawEffect(effect, frame.time - effect.born);
  pen.context.restore();

  // Names, pointers and grips have the size of text, whatever that of the world.
  const ownPointer = { X: input.PointX, Y: input.PointY, Size: input.Pointing };
  /** @param {number} player */
  const pointerOf = (player) =>
    player === frame.player
      ? ownPointer
      : frame.entities.find((shape) => shape.Kind === Kind.pointer && shape.Owner === player);
  for (const shape of frame.entities) {
    if (shape.Kind === Kind.avatar) drawName(shape, news);
    if (shape.Kind === Kind.grip) drawGrip(shape, pointerOf(shape.Owner));
    if (shape.Kind === Kind.pointer && shape.Size && shape.Owner !== frame.player) drawPointer(shape, news);
  }
  if (input.Pointing) drawOwnPointer(input, frame.player);
}

/** @param {{width: number, height: number}} size CSS px */
function drawGrid({ width, height }) {
  const gap = GRID * scale * Math.ceil(MIN_GRID / (GRID * scale));
  pen.ink(theme.grid);
  for (let x = gap; x < width; x += gap) pen.box(Math.round(x), 0, 1, height);
  for (let y = gap; y < height; y += gap) pen.box(0, Math.round(y), width, 1);
}

/** @type {(frame: Frame, manifest: Manifest) => void} */
function drawWorld({ entities, player }, { walls, movement }) {
  for (const { x, y, w, h } of walls ?? []) pen.ink(theme.wall).box(x, y, w, h);
  for (const shape of entities) if (shape.Kind < Kind.avatar) drawSprite(shape);
  for (const shape of entities) {
    if (shape.Kind !== Kind.avatar) continue;
    if (shape.Owner === player) drawHalo(shape, 1 - shape.Dash / (movement?.dash_every || 1));
    drawSprite(shape);
  }
}

/**
 * Puts an avatar's name above it, or below it at the top of the world.
 * @type {(avatar: Shape, news: News) => void}
 */
function drawName({ X, Y, Size, Owner }, news) {
  const name = news.member(Owner)?.name;
  const offset = (Size + HALO_GAP) * scale + 12;
  const above = Y * scale - offset;
  const y = above < TAG_HEIGHT / 2 ? Y * scale + offset : above;
  if (name) pen.tag(name, playerColor(Owner), X * scale, y, Align.center);
}

/** @type {(grip: Shape, pointer: Shape | undefined) => void} */
function drawGrip({ X, Y, Owner }, pointer) {
  const [x, y] = [X * scale, Y * scale];
  pen.ink(theme.backdrop).disc(x, y, 6.5);
  pen.ink(lighten(playerColor(Owner), 0.5)).disc(x, y, 4.5);
  if (pointer?.Size) pen.line(x, y, pointer.X * scale, pointer.Y * scale, 2);
}

/** @type {(pointer: Shape, news: News) => void} */
function drawPointer({ X, Y, Owner }, news) {
  const [x, y, color] = [X * scale, Y * scale, playerColor(Owner)];
  const name = news.member(Owner)?.name;
  pen.ink(theme.backdrop).mark("arrow", x - 1, y - 3, 30); // its outline
  pen.ink(color).mark("arrow", x, y, 23);
  if (name) pen.tag(name, color, x + 12, y + 28, Align.left);
}

/** @type {(input: Input, player: number) => void} */
function drawOwnPointer({ PointX, PointY, Press }, player) {
  const [x, y, color] = [PointX * scale, PointY * scale, playerColor(player)];
  pen.glow(x, y, 24, color, 0.6);
  pen.ink(color).ring(x, y, Press ? 9 : 13, 1.5);
}
