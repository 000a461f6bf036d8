// A token is all that another client needs to go on where this one stands. Only its secret is the host's: the rest is
// the client's own note of its place in both streams.

import { MAX_COMMAND_BYTES } from "../wire/wire.js";
import { MAX_COMMANDS } from "./commands.js";

/**
 * @typedef {object} Token
 * @property {string} secret
 * @property {number | null} events The position up to which the game has had them, if known.
 * @property {number} commands How many the host has acknowledged.
 * @property {string[]} unacked The messages of those after that.
 */

/** Far longer than a host's, and it still fits a hello. */
const MAX_SECRET = 256;

/**
 * Joins the parts with dots, and gives the commands in base64. A token without a position is its secret.
 * @param {Token} token
 */
export function formatToken({ secret, events, commands, unacked }) {
  return secret && events !== null ? [secret, events, commands, ...unacked.map(toBase64)].join(".") : secret;
}

/**
 * Undoes formatToken, or throws a RangeError.
 * @param {string} text
 * @returns {Token}
 */
export function parseToken(text) {
  const [secret, events, commands, ...rest] = text.split(".");
  if (events === undefined && secret.length <= MAX_SECRET) return { secret, events: null, commands: 0, unacked: [] };
  const unacked = rest.slice(0, MAX_COMMANDS + 1).map(commandOf);
  const counted = [events, commands].every((count) => /^\d+$/.test(count) && Number.isSafeInteger(Number(count)));
  if (!secret || secret.length > MAX_SECRET || !counted || unacked.length > MAX_COMMANDS || unacked.includes("")) {
    throw new RangeError("this is not a seat's token, or it is damaged");
  }
  return { secret, events: Number(events), commands: Number(commands), unacked };
}

/**
 * Uses the alphabet for URLs, without padding.
 * @param {string} text
 */
function toBase64(text) {
  const base64 = btoa(String.fromCharCode(...new TextEncoder().encode(text)));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * Returns the command that a part of a token holds, or "".
 * @param {string} part
 */
function commandOf(part) {
  try {
    const bytes = Uint8Array.from(atob(part.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
    const text = new TextDecoder().decode(bytes);
    return bytes.length <= MAX_COMMAND_BYTES && JSON.parse(text).command ? text : "";
  } catch {
    return "";
  }
}
