// The graphs of the last 10 seconds. Lengths are in CSS px.

import { byId } from "../dom.js";
import { Align, Pen } from "../pen.js";
import { theme } from "../theme.js";
import { brief } from "./format.js";
import { VIOLET } from "./marks.js";

/** @import {Stats} from "../../net/index.js" */

/**
 * @typedef {object} Graph
 * @property {string} name
 * @property {string} unit
 * @property {string} color
 * @property {number} lowestTop the scale never ends below this, so that noise stays small
 * @property {(sample: Stats["history"][number]) => number} read
 * @property {(sample: Stats["history"][number]) => number} [limit] is drawn as a line where it is not zero
 * @property {boolean} [margin] its worst value is its least, and it has room below zero
 */

/** @type {Graph[]} */
const GRAPHS = [
  {
    name: "buffer margin",
    unit: " ms",
    color: theme.good,
    lowestTop: 25,
    read: (sample) => sample.margin,
    margin: true,
  },
  { name: "round trip", unit: " ms", color: theme.accent, lowestTop: 25, read: (sample) => sample.roundTrip },
  {
    name: "received",
    unit: " kB/s",
    color: theme.accent,
    lowestTop: 5,
    read: (sample) => sample.bytesIn / 1000,
    limit: (sample) => sample.bandwidth / 8000,
  },
  { name: "host tick", unit: " ms", color: VIOLET, lowestTop: 2, read: (sample) => sample.tickCost },
  { name: "prediction error", unit: "", color: theme.warn, lowestTop: 1, read: (sample) => sample.correction },
];

/** The samples in a full history. */
const SAMPLES = 200;
const TITLE_HEIGHT = 14;
const PLOT_HEIGHT = 21;
const ROW_HEIGHT = TITLE_HEIGHT + PLOT_HEIGHT + 1;
/** A value below zero is a red bar of this height. */
const BELOW_ZERO = 5;

const pen = new Pen(byId("graphs"));

/** @param {Stats["history"]} history */
export function drawGraphs(history) {
  const { width } = pen.begin();
  for (const [row, graph] of GRAPHS.entries()) drawGraph(graph, history, row * ROW_HEIGHT, width);
}

/** @type {(graph: Graph, history: Stats["history"], y: number, width: number) => void} */
function drawGraph({ name, unit, color, lowestTop, margin, read, limit }, history, y, width) {
  const values = history.map(read);
  const limits = limit ? history.map(limit) : [];
  const most = Math.max(0, ...values);
  const worst = margin ? `least ${brief(Math.min(most, ...values))}` : `most ${brief(most)}`;
  pen.ink(theme.muted).text(name, 0, y + TITLE_HEIGHT / 2);
  pen.ink(theme.text).text(`${brief(values.at(-1) ?? 0)}${unit}, ${worst}`, width, y + TITLE_HEIGHT / 2, Align.right);
  pen.ink(theme.backdrop, 0.7).box(0, y + TITLE_HEIGHT, width, PLOT_HEIGHT);

  // The top doubles rather than follow each peak.
  const top = lowestTop * 2 ** Math.max(0, Math.ceil(Math.log2(Math.max(most, ...limits) / 0.9 / lowestTop)));
  const height = margin ? PLOT_HEIGHT - BELOW_ZERO : PLOT_HEIGHT;
  const zeroY = y + TITLE_HEIGHT + height;
  const barWidth = width / SAMPLES;
  // Bars of one colour are one path, or seams would show between them.
  const [above, below] = [new Path2D(), new Path2D()];
  for (const [i, value] of values.entries()) {
    const x = width - (values.length - i) * barWidth;
    if (value > 0) above.rect(x, zeroY, barWidth, (-height * value) / top);
    if (value < 0) below.rect(x, zeroY, barWidth, BELOW_ZERO);
  }
  pen.ink(color, 0.7).context.fill(above);
  pen.ink(theme.bad, 0.7).context.fill(below);
  pen.ink(theme.warn);
  for (const [i, value] of limits.entries()) {
    if (value) pen.box(width - (limits.length - i) * barWidth, zeroY - (height * value) / top, barWidth + 0.5, 1.5);
  }
}
