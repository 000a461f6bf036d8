// Draws the ball and the players on a pitch. See game/internal/stage/players.go. Lengths are in world px.

import { clamp } from "../../scene/math.js";
import { FINE, KICK_REACH } from "../../scene/pitch.js";
import { Stance, teamOf } from "../../scene/shape.js";
import { teamColor, theme } from "../theme.js";
import { pen } from "./view.js";

/** @import {Shape} from "../../scene/shape.js" */

const WHITE = "#ffffff";
/** A ball faster than FAST px a tick leaves a streak of STREAK dots. */
const FAST = 3;
const STREAK = 8;

/** The corners of an icosahedron, which are the ball's patches. */
const PATCHES = [-0.5257, 0.5257].flatMap((short) =>
  [-0.8507, 0.8507].flatMap((long) => [
    [short, long, 0],
    [0, short, long],
    [long, 0, short],
  ]),
);

/** @param {Shape} shape */
const drawShadow = ({ X, Y, Size }) => pen.ink("#000000", 0.3).disc(X + 1.5, Y + 2.5, Size);

/**
 * The patches are turned by the ball's place, so that it seems to roll.
 * @param {Shape} ball
 */
export function drawFootball(ball) {
  const { X, Y, Size } = ball;
  const [vx, vy] = [ball.SpeedX / FINE, ball.SpeedY / FINE];
  const heat = ball.Stance & Stance.frozen ? 0 : clamp((Math.hypot(vx, vy) - FAST) / FAST, 0, 1);
  pen.ink(WHITE, 0.12 * heat);
  for (let i = 1; i <= STREAK && heat; i++) pen.disc(X - 0.8 * i * vx, Y - 0.8 * i * vy, Size * (1 - i / 12));
  drawShadow(ball);
  pen.ink(WHITE).disc(X, Y, Size);
  // Half the true rate, which would flicker at 60 frames a second.
  const [turnX, turnY] = [X / (2 * Size), Y / (2 * Size)];
  pen.ink(theme.backdrop);
  for (const [a, b, c] of PATCHES) {
    const x = a * Math.cos(turnX) + c * Math.sin(turnX);
    const depth = c * Math.cos(turnX) - a * Math.sin(turnX);
    const y = b * Math.cos(turnY) + depth * Math.sin(turnY);
    const z = depth * Math.cos(turnY) - b * Math.sin(turnY);
    if (z > 0) pen.disc(X + 0.84 * Size * x, Y + 0.84 * Size * y, 0.3 * Size * Math.sqrt(z));
  }
}

/**
 * The second team also has a mark, for eyes and screens that lose the colours.
 * @type {(avatar: Shape, own: boolean) => void}
 */
export function drawFootballer(avatar, own) {
  const { X, Y, Size } = avatar;
  const color = teamColor(teamOf(avatar));
  if (own) {
    pen.glow(X, Y, 3 * Size, color, 0.75);
    pen.ink(WHITE, 0.7).ring(X, Y, Size + KICK_REACH, 1.3);
  }
  drawShadow(avatar);
  if (avatar.Stance & (Stance.armed | Stance.spent)) pen.ink(WHITE).disc(X, Y, Size + 3);
  pen.ink(color).disc(X, Y, Size);
  pen.ink("#000000", 0.8).ring(X, Y, 0.74 * Size, 0.2 * Size);
  if (teamOf(avatar) === 2) pen.ink(WHITE).disc(X, Y, 0.3 * Size);
}
