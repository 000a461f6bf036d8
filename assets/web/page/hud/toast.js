// Short messages over the world.

import { clock, element, fill } from "../dom.js";

/** A message stays for about as long as it takes to read, in ms. */
const LEAST_TIME = 1500;
const TIME_PER_LETTER = 50;

let latest = { text: "", until: 0 };

/** @param {string} text */
export function toast(text) {
  latest = { text, until: performance.now() + LEAST_TIME + TIME_PER_LETTER * text.length };
}

/**
 * @param {boolean} reconnecting
 * @param {number} [closesIn] the ms until a draining host shuts down
 */
export function showToast(reconnecting, closesIn) {
  const messages = [
    closesIn ? `The host shuts down in ${clock(Math.max(0, Math.ceil(closesIn / 1000)))}` : "",
    reconnecting ? "The connection is down. Reconnecting…" : "",
    performance.now() < latest.until ? latest.text : "",
  ].filter(Boolean);
  fill("toast", messages, () => messages.map((message) => element("p", message)));
}
