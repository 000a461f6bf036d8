// What the parts of the HUD all need to know of a match, and how they word it.

import { count } from "../dom.js";

/** @import {Board, Contest, Terms} from "../../scene/messages.js" */

/** Whether a match has begun, and has no result yet. @param {Board} board */
export const isUnderWay = ({ phase = "" }) => ["countdown", "play", "scored", "replay"].includes(phase);

/** Whether players may pick teams and get ready. @param {Board} board */
export const isBetweenMatches = ({ phase }) => phase === "lobby" || phase === "result";

/** Writes a match's length as "90 s" or "3 min". @param {number} seconds */
export const lengthText = (seconds) => (seconds % 60 ? `${seconds} s` : `${seconds / 60} min`);

/** Writes "3 min, first to 3 goals". @type {(terms: Terms, contest: Contest) => string} */
export const termsText = ({ length, limit }, { unit }) =>
  lengthText(length) + (limit ? `, first to ${count(limit, unit)}` : " to play");
