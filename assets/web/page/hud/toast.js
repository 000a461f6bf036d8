// Short messages over the world.

import { clock, element, fill } from "../dom.js";

/** A message stays for about as long as it takes to read, in ms. */
const LEAST_TIME = 1500;
const TIME_PER_LETTER = 50;

/** A change of transport is a short reconnection. One is mentioned only after this many ms. */
const BLINK = 600;

let connectedAt = 0;
let latest = { text: "", until: 0 };

/** @param {string} text */
export function toast(text) {
  latest = { text, until: performance.now() + LEAST_TIME + TIME_PER_LETTER * text.length };
}

/**
 * @param {boolean} reconnecting
 * @param {{heir: string, moving: boolean}} succession
 * @param {number} loading the share of a big set-up that has arrived, or 0
 * @param {number} [closesIn] the ms until a draining host shuts down
 */
export function showToast(reconnecting, { heir, moving }, loading, closesIn) {
  if (!reconnecting) connectedAt = performance.now();
  const down = reconnecting && performance.now() - connectedAt > BLINK;
  const outlook = heir ? ` If the host has gone, ${heir} takes over` : "";
  const messages = [
    closesIn ? `The host shuts down in ${clock(Math.max(0, Math.ceil(closesIn / 1000)))}` : "",
    moving ? `The host has gone. The game moves to ${heir}…` : "",
    down && !moving ? `The connection is down. Reconnecting…${outlook}` : "",
    loading ? `Loading the scene: ${Math.trunc(100 * loading)}%` : "",
    performance.now() < latest.until ? latest.text : "",
  ].filter(Boolean);
  fill("toast", messages, () => messages.map((message) => element("p", message)));
}
