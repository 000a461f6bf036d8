// What it takes to return to one's seat, and how that outlasts a reload.

import { givenName, room } from "./address.js";

/** @import {Outgoing} from "./outbox.js" */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {string} password
 * @property {string} token resumes the seat; "" if the host holds none for us
 * @property {boolean} wanted whether the player is in a game or on the way in, so that a reload joins at once
 * @property {Outgoing[]} outgoing the player's lines of chat that the host has not confirmed
 */

const key = () => `hindsight ${location.pathname} ${room}`;

/** @type {Seat} */
export const seat = { name: givenName, password: "", token: "", wanted: false, outgoing: [], ...take() };
seat.wanted ||= seat.token !== "";

/** Forgets the seat, and keeps the name and the password for the next. */
export function giveUpSeat() {
  Object.assign(seat, { token: "", wanted: false, outgoing: [] });
}

/**
 * Removes the stored seat and returns it.
 * @returns {Partial<Seat>}
 */
function take() {
  try {
    const stored = JSON.parse(sessionStorage.getItem(key()) ?? "{}");
    sessionStorage.removeItem(key());
    return stored;
  } catch {
    return {}; // storage is forbidden, so a reload joins anew
  }
}

export function storeSeat() {
  try {
    if (seat.wanted || seat.token) sessionStorage.setItem(key(), JSON.stringify(seat));
  } catch {
    // As in take.
  }
}

// The seat is stored only while the page is out of sight. A duplicated tab gets a copy of the storage, and would take it.
document.addEventListener("visibilitychange", () => (document.hidden ? storeSeat() : take()));
