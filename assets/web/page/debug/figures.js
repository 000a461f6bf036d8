// The overlay's table of figures.

import { byId, element } from "../dom.js";
import { brief, delayText, millis } from "./format.js";

/** @import {Stats} from "../../net/index.js" */

/** @type {Record<string, string | undefined>} */
const TRANSPORTS = { websocket: "WebSocket", webrtc: "WebRTC" };

/** @param {Stats} stats */
export function showFigures(stats) {
  const figures = {
    "render time": `${(stats.renderTime / 1000).toFixed(2)} s`,
    delay: delayText(stats.delay - stats.extraDelay, stats.extraDelay),
    "in the buffer": stats.buffered,
    "round trip": millis(stats.roundTrip),
    jitter: millis(stats.jitter),
    "kB/s in / out": `${brief(stats.bytesIn / 1000)} / ${brief(stats.bytesOut / 1000)}`,
    dropped: stats.totals.dropped,
    late: stats.totals.late,
    "frame rate": `${Math.round(stats.frameRate)} fps`,
    transport: TRANSPORTS[stats.transport] ?? stats.transport,
    path: stats.path,
  };
  byId("figures").replaceChildren(
    ...Object.entries(figures).map(([name, value]) => element("div", element("small", name), `${value}`)),
  );
}
