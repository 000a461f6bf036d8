// The theme, and small tools for the document and its canvases.

export const theme = await (await fetch("theme.json")).json();
for (const [name, color] of Object.entries(theme)) document.documentElement.style.setProperty(`--${name}`, color);

export const TURN = 2 * Math.PI;
/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
/** @type {(player: number) => string} */
export const playerColor = (player) => theme.players[(player - 1) % theme.players.length] ?? theme.text;

/** Moves a #rrggbb colour towards white by a share, then scales it. @type {(color: string, share: number, scale?: number) => string} */
export const lighten = (color, share, scale = 1) =>
  color.replace(/\w\w/g, (hex) => {
    const value = Number(`0x${hex}`);
    return (0x100 | ((value + (255 - value) * share) * scale)).toString(16).slice(1);
  });

export const $ = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** Strings go in as text, never as markup. @type {(tag: string, ...children: (string | Node)[]) => HTMLElement} */
export const make = (tag, ...children) => {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
};

/** @type {(label: string | Node, onclick: () => void) => HTMLElement} */
export const button = (label, onclick) => Object.assign(make("button", label), { onclick });
/** @type {(element: Element, on: boolean) => void} */
export const press = (element, on) => element.setAttribute("aria-pressed", `${on}`);

/** Shapes of radius 1. */
const MARKS = {
  disc: new Path2D("M1 0A1 1 0 0 0-1 0A1 1 0 0 0 1 0"),
  ring: new Path2D("M1 0A1 1 0 0 0-1 0A1 1 0 0 0 1 0M.6 0A.6 .6 0 0 1-.6 0A.6 .6 0 0 1 .6 0"),
  cross: new Path2D("M-1-.7-.7-1 1 .7 .7 1M.7-1 1-.7-.7 1-1 .7"),
  triangle: new Path2D("M0-1 1 .8H-1"),
  diamond: new Path2D("M0-1 1 0 0 1-1 0"),
  square: new Path2D("M-.8-.8H.8V.8H-.8"),
  arrow: new Path2D("M0 0V.88L.26 .62H.62"),
};
/** @typedef {keyof typeof MARKS} Mark */

/** These tell apart players who share a colour. @type {[Mark, number][]} */
const LAPS = [
  ["disc", 0.32],
  ["cross", 0.55],
  ["triangle", 0.55],
  ["ring", 0.6],
  ["diamond", 0.58],
  ["square", 0.52],
  ["disc", 0.66],
];

/** Draws in CSS px, at the screen's full resolution. */
export class Pen {
  /** @param {HTMLElement} canvas */
  constructor(canvas) {
    this.c = /** @type {CanvasRenderingContext2D} */ (/** @type {HTMLCanvasElement} */ (canvas).getContext("2d"));
  }

  /** Clears the canvas, and returns its size. */
  begin(width = this.c.canvas.clientWidth, height = this.c.canvas.clientHeight) {
    const { c } = this;
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (c.canvas.width !== across || c.canvas.height !== down) Object.assign(c.canvas, { width: across, height: down });
    c.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    c.clearRect(0, 0, width + 1, height + 1);
    return [width, height];
  }

  /** Sets the colour of all that follows. @param {string} color */
  ink(color, alpha = 1) {
    this.c.fillStyle = this.c.strokeStyle = color;
    this.c.globalAlpha = alpha;
    return this;
  }

  /** @type {(x: number, y: number, w: number, h: number, corner?: number) => void} */
  box(x, y, w, h, corner) {
    if (!corner) return this.c.fillRect(x, y, w, h);
    this.c.beginPath();
    this.c.roundRect(x, y, w, h, corner);
    this.c.fill();
  }

  /** A disc or, with a width, a ring. @type {(x: number, y: number, radius: number, width?: number) => void} */
  circle(x, y, radius, width) {
    this.c.beginPath();
    this.c.arc(x, y, radius, 0, TURN);
    if (!width) return this.c.fill();
    this.c.lineWidth = width;
    this.c.stroke();
  }

  /** @type {(x: number, y: number, toX: number, toY: number, width: number) => void} */
  line(x, y, toX, toY, width) {
    this.c.beginPath();
    this.c.moveTo(x, y);
    this.c.lineTo(toX, toY);
    this.c.lineWidth = width;
    this.c.stroke();
  }

  /** @type {(mark: Mark, x: number, y: number, radius: number) => void} */
  mark(mark, x, y, radius) {
    this.c.save();
    this.c.transform(radius, 0, 0, radius, x, y);
    this.c.fill(MARKS[mark]);
    this.c.restore();
  }

  /** Draws a player's mark, if it has one. @type {(player: number, x: number, y: number, radius: number) => void} */
  lap(player, x, y, radius) {
    const lap = LAPS[(Math.floor((player - 1) / theme.players.length) - 1) % LAPS.length];
    if (lap) this.ink(theme.backdrop).mark(lap[0], x, y, radius * lap[1]);
  }

  /** anchor is the share of the text that is left of x. @type {(text: string, x: number, y: number, anchor?: number) => number} */
  text(text, x, y, anchor = 0) {
    this.c.font = "10px system-ui";
    const { width } = this.c.measureText(text);
    this.c.fillText(text, x - anchor * width, y + 3.5);
    return x - anchor * width;
  }

  /** A label in a pill, kept on the canvas. @type {(text: string, color: string, x: number, y: number, anchor: number) => void} */
  tag(text, color, x, y, anchor) {
    this.c.font = "bold 12px system-ui";
    const width = this.c.measureText(text).width + 12;
    const left = clamp(x - anchor * width, 0, this.c.canvas.width / devicePixelRatio - width);
    this.ink(theme.backdrop, 0.7).box(left, y - 9, width, 18, 9);
    this.ink(color).c.fillText(text, left + 6, y + 4);
  }
}
