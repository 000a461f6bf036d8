// Short messages over the world.

import { element, fill } from "../dom.js";

/** A message stays for about as long as it takes to read, in ms. */
const LEAST_TIME = 1500;
const TIME_PER_LETTER = 50;

let latest = { text: "", until: 0 };

/** @param {string} text */
export function toast(text) {
  latest = { text, until: performance.now() + LEAST_TIME + TIME_PER_LETTER * text.length };
}

/** @param {boolean} reconnecting */
export function showToast(reconnecting) {
  const messages = [
    reconnecting ? "The connection is down. Reconnecting…" : "",
    performance.now() < latest.until ? latest.text : "",
  ].filter(Boolean);
  fill("toast", messages, () => messages.map((message) => element("p", message)));
}
