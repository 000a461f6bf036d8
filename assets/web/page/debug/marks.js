// The overlay's legend. Each thing has a shape as well as a colour, for those who cannot tell the colours apart.

import { theme } from "../theme.js";

/**
 * @import {Drawing} from "../../net/index.js"
 * @import {Mark} from "../pen.js"
 */

export const VIOLET = "#b0a6ff";

/** What became of a snapshot. @type {Record<string, {mark: Mark, color: string}>} */
export const FATES = {
  "on time": { mark: "disc", color: theme.good },
  late: { mark: "triangle", color: theme.warn },
  reordered: { mark: "diamond", color: VIOLET },
  dropped: { mark: "cross", color: theme.bad },
  withheld: { mark: "ring", color: theme.muted },
};

/**
 * The ways to draw the world, in the order of a watched entity's trails.
 * @type {{drawing: Drawing, label: string, mark: Mark, color: string}[]}
 */
export const DRAWINGS = [
  { drawing: "interpolated", label: "Interpolated", mark: "disc", color: theme.good },
  { drawing: "extrapolated", label: "Extrapolated", mark: "triangle", color: theme.bad },
  { drawing: "newest", label: "Newest", mark: "square", color: theme.warn },
];
