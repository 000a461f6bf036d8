// Draws on a canvas. See debug/ui.

import { clamp, TURN } from "../scene/math.js";
import { playerLap, theme } from "./theme.js";

/** Shapes of radius 1 about the origin. The arrow has its tip there. */
const MARKS = {
  disc: new Path2D("M 1 0 A 1 1 0 0 0 -1 0 A 1 1 0 0 0 1 0"),
  ring: new Path2D("M 1 0 A 1 1 0 0 0 -1 0 A 1 1 0 0 0 1 0 M .6 0 A .6 .6 0 0 1 -.6 0 A .6 .6 0 0 1 .6 0"),
  cross: new Path2D("M -1 -.7 L -.7 -1 L 1 .7 L .7 1 M .7 -1 L 1 -.7 L -.7 1 L -1 .7"),
  triangle: new Path2D("M 0 -1 L 1 .8 H -1"),
  diamond: new Path2D("M 0 -1 L 1 0 L 0 1 L -1 0"),
  square: new Path2D("M -.8 -.8 H .8 V .8 H -.8"),
  arrow: new Path2D("M 0 0 V .88 L .26 .62 H .62"),
};
/** @typedef {keyof typeof MARKS} Mark */

/**
 * These tell apart players who share a colour, from the second lap on. A size is a share of the avatar's.
 * @type {{mark: Mark, size: number}[]}
 */
const PLAYER_MARKS = [
  { mark: "disc", size: 0.32 },
  { mark: "cross", size: 0.55 },
  { mark: "triangle", size: 0.55 },
  { mark: "ring", size: 0.6 },
  { mark: "diamond", size: 0.58 },
  { mark: "square", size: 0.52 },
  { mark: "disc", size: 0.66 },
];

/** Where text lies about its x: the share of its width that is to the left. */
export const Align = { left: 0, center: 0.5, right: 1 };

const TEXT_FONT = "11px system-ui";
const TAG_FONT = "bold 12px system-ui";
export const TAG_HEIGHT = 18;
/** From the middle of a line of either font down to its baseline. */
const BASELINE = 4;

/** Draws in CSS px, at the screen's full resolution. */
export class Pen {
  /** @param {HTMLElement} canvas */
  constructor(canvas) {
    this.canvas = /** @type {HTMLCanvasElement} */ (canvas);
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  }

  /** Sizes and clears the canvas, and returns its size. */
  begin(width = this.canvas.clientWidth, height = this.canvas.clientHeight) {
    const { canvas, context } = this;
    const pixels = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    // Setting a canvas's size reallocates it, even if the size is the same.
    if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width + 1, height + 1);
    return { width, height };
  }

  /**
   * Sets the colour of all that follows.
   * @param {string} color
   */
  ink(color, opacity = 1) {
    this.context.fillStyle = this.context.strokeStyle = color;
    this.context.globalAlpha = opacity;
    return this;
  }

  /** @type {(x: number, y: number, width: number, height: number) => void} */
  box(x, y, width, height) {
    this.context.fillRect(x, y, width, height);
  }

  /**
   * It is made of arcs, since Safari before 16 and Firefox before 112 have no roundRect.
   * @type {(x: number, y: number, width: number, height: number, radius: number) => void}
   */
  roundBox(x, y, width, height, radius) {
    const { context } = this;
    const [right, bottom] = [x + width, y + height];
    context.beginPath();
    context.moveTo(x + radius, y);
    context.arcTo(right, y, right, bottom, radius);
    context.arcTo(right, bottom, x, bottom, radius);
    context.arcTo(x, bottom, x, y, radius);
    context.arcTo(x, y, right, y, radius);
    context.fill();
  }

  /** @type {(x: number, y: number, radius: number) => void} */
  disc(x, y, radius) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, TURN);
    this.context.fill();
  }

  /** @type {(x: number, y: number, radius: number, thickness: number) => void} */
  ring(x, y, radius, thickness) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, TURN);
    this.context.lineWidth = thickness;
    this.context.stroke();
  }

  /**
   * Draws a disc that fades out towards its rim.
   * @type {(x: number, y: number, radius: number, color: string, opacity: number) => void}
   */
  glow(x, y, radius, color, opacity) {
    const gradient = this.context.createRadialGradient(x, y, 0, x, y, radius);
    const alphas = ["ff", "70", "1c", "00"];
    for (const [i, alpha] of alphas.entries()) gradient.addColorStop(i / (alphas.length - 1), color + alpha);
    this.ink(color, opacity).context.fillStyle = gradient;
    this.disc(x, y, radius);
  }

  /** @type {(x: number, y: number, toX: number, toY: number, thickness: number) => void} */
  line(x, y, toX, toY, thickness) {
    this.context.beginPath();
    this.context.moveTo(x, y);
    this.context.lineTo(toX, toY);
    this.context.lineWidth = thickness;
    this.context.stroke();
  }

  /** @type {(mark: Mark, x: number, y: number, radius: number) => void} */
  mark(mark, x, y, radius) {
    this.context.save();
    this.context.transform(radius, 0, 0, radius, x, y);
    this.context.fill(MARKS[mark]);
    this.context.restore();
  }

  /**
   * Draws a player's mark, if the player shares a colour with an earlier one.
   * @type {(player: number, x: number, y: number, radius: number) => void}
   */
  playerMark(player, x, y, radius) {
    const lap = playerLap(player);
    if (lap < 1) return;
    const { mark, size } = PLAYER_MARKS[(lap - 1) % PLAYER_MARKS.length];
    this.ink(theme.backdrop).mark(mark, x, y, radius * size);
  }

  /**
   * Draws small text with its middle at y, and returns where it starts and ends.
   * @type {(text: string, x: number, y: number, align?: number) => {left: number, right: number}}
   */
  text(text, x, y, align = Align.left) {
    this.context.font = TEXT_FONT;
    const { width } = this.context.measureText(text);
    const left = x - align * width;
    this.context.fillText(text, left, y + BASELINE);
    return { left, right: left + width };
  }

  /**
   * Draws a label in a pill, and keeps it on the canvas.
   * @type {(text: string, color: string, x: number, y: number, align: number) => void}
   */
  tag(text, color, x, y, align) {
    const padding = 6;
    this.context.font = TAG_FONT;
    const width = this.context.measureText(text).width + 2 * padding;
    const left = clamp(x - align * width, 0, this.canvas.width / devicePixelRatio - width);
    this.ink(theme.backdrop, 0.7).roundBox(left, y - TAG_HEIGHT / 2, width, TAG_HEIGHT, TAG_HEIGHT / 2);
    this.ink(color).context.fillText(text, left + padding, y + BASELINE);
  }
}
