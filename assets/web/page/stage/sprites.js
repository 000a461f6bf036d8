// Draws discs, balls, boxes and avatars. Lengths are in world px, and proportions are shares of a shape's Size.

import { TURN } from "../../scene/math.js";
import { Kind } from "../../scene/shape.js";
import { playerColor, theme } from "../theme.js";
import { colorsOf } from "./colors.js";
import { pen } from "./view.js";

/** @import {Shape} from "../../scene/shape.js" */

/** The darker middle of a shape. */
const CORE = 0.86;
const BOX_CORNER = 0.18;
const HALO_DOTS = 20;
/** From the avatar's rim to its halo, px. */
export const HALO_GAP = 4;

/** @param {Shape} shape */
export function drawSprite(shape) {
  const { X, Y, Size, Angle } = shape;
  const { rim, core } = colorsOf(shape);
  if (shape.Kind === Kind.box) {
    pen.context.save();
    pen.context.translate(X, Y);
    pen.context.rotate(Angle);
    pen.ink(rim).roundBox(-Size, -Size, 2 * Size, 2 * Size, BOX_CORNER * Size);
    pen.ink(core).box(-CORE * Size, -CORE * Size, 2 * CORE * Size, 2 * CORE * Size);
    pen.context.restore();
  } else {
    pen.ink(rim).disc(X, Y, Size);
    if (shape.Kind === Kind.avatar) pen.ink("#000", 0.8).ring(X, Y, 0.74 * Size, 0.2 * Size);
    else pen.ink(core).disc(X, Y, CORE * Size);
  }
  if (shape.Kind === Kind.ball) {
    // A spoke shows how it turns.
    const [dx, dy] = [Size * Math.cos(Angle), Size * Math.sin(Angle)];
    pen.ink(rim).line(X + 0.25 * dx, Y + 0.25 * dy, X + 0.9 * dx, Y + 0.9 * dy, 0.18 * Size);
  }
  pen.playerMark(shape.Owner, X, Y, shape.Kind === Kind.avatar ? 0.7 * Size : Size);
}

/**
 * Rings the own avatar with dots, which light up as its dash returns.
 * @param {Shape} avatar
 * @param {number} readiness from 0 to 1
 */
export function drawHalo({ X, Y, Size, Owner }, readiness) {
  pen.glow(X, Y, 2.8 * Size, playerColor(Owner), 0.75);
  const radius = Size + HALO_GAP;
  for (let dot = 0; dot < HALO_DOTS; dot++) {
    const angle = (dot * TURN) / HALO_DOTS;
    pen.ink(theme.text, dot < HALO_DOTS * readiness ? 1 : 0.18);
    pen.disc(X + radius * Math.sin(angle), Y - radius * Math.cos(angle), 1.1);
  }
}
