// Draws any scene from its shapes and its manifest. See game/internal/stage.

import { Kind, teamOf } from "../../scene/shape.js";
import { Align, TAG_HEIGHT } from "../pen.js";
import { lighten, playerColor, teamColor, theme } from "../theme.js";
import { drawEffect } from "./effects.js";
import { drawPitch } from "./pitch.js";
import { drawFootball, drawFootballer } from "./players.js";
import { Replay } from "./replay.js";
import { drawHalo, drawSprite, HALO_GAP } from "./sprites.js";
import { fitWorld, pen, scale } from "./view.js";

/**
 * @import {Frame} from "../../net/index.js"
 * @import {Input, Shape} from "../../scene/shape.js"
 * @import {News} from "../news.js"
 * @import {Still} from "./replay.js"
 */

/** The grid's lines are a multiple of GRID world px apart, and at least MIN_GRID CSS px. */
const GRID = 50;
const MIN_GRID = 24;
/** The height of the bars that mark a replay, CSS px. */
const BAR = 26;

const replay = new Replay();

/**
 * @param {Frame} frame
 * @param {News} news
 * @param {Input} input the own pointer is drawn from this, which is newer than the frame
 */
export function drawStage(frame, news, input) {
  const live = { time: frame.time, setup: frame.setup, entities: frame.entities, effects: news.effects };
  const replayed = frame.setup.pitch ? replay.watch(live, news.board, Boolean(input.Dash)) : undefined;
  const still = replayed?.still ?? live;
  const size = fitWorld(still.setup);
  if (!still.setup.pitch) drawGrid(size);

  pen.context.save();
  pen.context.scale(scale, scale);
  drawWorld(still, frame.player);
  for (const effect of still.effects) drawEffect(effect, still.time - effect.born, still.setup.width);
  pen.context.restore();

  // Names, pointers and grips have the size of text, whatever that of the world.
  const ownPointer = { X: input.PointX, Y: input.PointY, Size: input.Pointing };
  /** @param {number} player */
  const pointerOf = (player) =>
    player === frame.player
      ? ownPointer
      : frame.entities.find((shape) => shape.Kind === Kind.pointer && shape.Owner === player);
  for (const shape of still.entities) {
    if (shape.Kind === Kind.avatar) drawName(shape, news);
    if (shape.Kind === Kind.grip) drawGrip(shape, pointerOf(shape.Owner));
    if (shape.Kind === Kind.pointer && shape.Size && shape.Owner !== frame.player) drawPointer(shape, news);
  }
  if (input.Pointing) drawOwnPointer(input, frame.player);
  if (replayed) drawCaption(size, replayed.done, news.board.goal?.team, "Dash" in input ? frame.setup.button : "");
}

/**
 * Marks a replay as one, with bars as in a cinema. The button is the one that skips it, if the player has any.
 * @type {(size: {width: number, height: number}, done: number, team?: number, button?: string) => void}
 */
function drawCaption({ width, height }, done, team, button) {
  const bar = Math.min(BAR, height / 12);
  pen.ink(theme.backdrop, 0.85).box(0, 0, width, bar);
  pen.box(0, height - bar, width, bar);
  pen.ink(teamColor(team)).box(0, height - bar, width * done, 2);
  pen.ink(theme.text).text("REPLAY", 10, height - bar / 2);
  if (button) pen.ink(theme.muted).text(`${button} to skip`, width - 10, height - bar / 2, Align.right);
}

/** @param {{width: number, height: number}} size CSS px */
function drawGrid({ width, height }) {
  const gap = GRID * scale * Math.ceil(MIN_GRID / (GRID * scale));
  pen.ink(theme.grid);
  for (let x = gap; x < width; x += gap) pen.box(Math.round(x), 0, 1, height);
  for (let y = gap; y < height; y += gap) pen.box(0, Math.round(y), width, 1);
}

/** @type {(still: Still, player: number) => void} */
function drawWorld(still, player) {
  const { walls, movement, pitch } = still.setup;
  if (pitch) drawPitch(still, pitch);
  for (const { x, y, w, h } of walls ?? []) pen.ink(theme.wall).box(x, y, w, h);
  for (const shape of still.entities) {
    if (pitch && shape.Kind === Kind.ball) drawFootball(shape);
    else if (shape.Kind < Kind.avatar) drawSprite(shape);
  }
  for (const shape of still.entities) {
    const own = shape.Owner === player;
    if (teamOf(shape)) drawFootballer(shape, own);
    else if (shape.Kind === Kind.avatar) {
      if (own) drawHalo(shape, 1 - shape.Dash / (movement?.dash_every || 1));
      drawSprite(shape);
    }
  }
}

/**
 * Puts an avatar's name above it, or below it at the top of the world.
 * @type {(avatar: Shape, news: News) => void}
 */
function drawName(avatar, news) {
  const { X, Y, Size, Owner } = avatar;
  const name = news.member(Owner)?.name;
  const offset = (Size + HALO_GAP) * scale + 12;
  const above = Y * scale - offset;
  const y = above < TAG_HEIGHT / 2 ? Y * scale + offset : above;
  if (!name) return;
  // On a pitch a tag's pill would hide the ball.
  if (teamOf(avatar))
    pen.ink(teamColor(teamOf(avatar))).text(name, X * scale, y + Math.sign(Y * scale - y) * 4, Align.center);
  else pen.tag(name, playerColor(Owner), X * scale, y, Align.center);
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
