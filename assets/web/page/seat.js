// What it takes to return to one's seat, and how that outlasts a reload, a closed tab and a restart of the browser.
//
// A tab that has a seat keeps a record of it in localStorage. A page that loads takes over a record that no living tab
// holds, so a second tab is a second player. The password stays in the tab's own sessionStorage.

import { givenName, renameInURL, room, setRoom, watch } from "./address.js";
import { prefs, setPrefs } from "./prefs.js";
import { load, randomId, store, storedKeys } from "./storage.js";

/** @import {Outgoing} from "./outbox.js" */

/**
 * @typedef {object} SeatRecord
 * @property {string} key under which it is stored
 * @property {string} name
 * @property {string} token
 * @property {string} room as the URL had it
 * @property {boolean} watch
 * @property {number} time when it was stored, by Date.now
 * @property {boolean} left its tab has said that it is going; one that crashed or was killed has not
 */

/** A record older than this, in ms, is removed. No host holds a seat so long. */
const MAX_AGE = 10 * 60_000;
/** How long a living tab has to say that it holds a record, in ms. */
const ANSWER_WITHIN = 1000;

const PREFIX = `hindsight seat ${location.pathname} `;
/** What the tab had before its reload. A duplicated tab gets a copy. */
const before = load("sessionStorage", PREFIX);
const key = PREFIX + randomId();

// Web Locks would tell which tabs live, but plain http has none.
const tabs = new BroadcastChannel(PREFIX);
tabs.onmessage = ({ data }) => data.whoHolds === key && tabs.postMessage({ holds: key });

/** The name for the next seat. One that is resumed keeps its own. */
export const chosenName = () => givenName || prefs.name;

/** Remembers the name for the next seat, and the next visit. @param {string} name */
export function chooseName(name) {
  renameInURL(name);
  setPrefs({ name });
}

export const seat = {
  name: chosenName(),
  password: `${before.password ?? ""}`,
  /** A password that the player has agreed to send unencrypted. */
  exposed: `${before.exposed ?? ""}`,
  /** Resumes the seat. It is "" if the host holds none for us. */
  token: "",
  /** Whether the player is in a game or on the way in, so that a reload joins at once. */
  wanted: before.wanted === true || givenName !== "",
  /** The player's lines of chat that the host has not confirmed. @type {Outgoing[]} */
  outgoing: [],
};

/** Takes over the seat that this tab, or else a closed one, has left behind. */
export async function reclaimSeat() {
  const records = storedRecords().filter(fitsURL);
  const lives = records.map(isHeld);
  for (const [i, record] of records.entries()) {
    // Another tab may have taken it during the wait.
    if ((await lives[i]) || !load("localStorage", record.key).token) continue;
    store("localStorage", record.key);
    Object.assign(seat, { name: record.name, token: record.token, wanted: true });
    if (record.key === before.key) seat.outgoing = before.outgoing ?? [];
    setRoom(record.room, record.watch);
    storeSeat();
    return;
  }
}

/** Returns the records that are not too old: this tab's own first, and then the latest. */
function storedRecords() {
  const records = storedKeys("localStorage", PREFIX).map(
    (key) => /** @type {SeatRecord} */ ({ ...load("localStorage", key), key }),
  );
  const fresh = records.filter((record) => Date.now() - record.time < MAX_AGE);
  for (const record of records) if (!fresh.includes(record)) store("localStorage", record.key);
  return fresh.sort((a, b) => Number(b.key === before.key) - Number(a.key === before.key) || b.time - a.time);
}

/** A URL that names another room or another player asks for another seat. @param {SeatRecord} record */
function fitsURL(record) {
  const samePlayer = !givenName || givenName === record.name || record.key === before.key;
  return samePlayer && (!room || room.toUpperCase() === `${record.room}`.toUpperCase()) && (!watch || record.watch);
}

/** @type {(record: SeatRecord) => Promise<boolean>} */
async function isHeld({ key, left }) {
  if (left) return false;
  tabs.postMessage({ whoHolds: key });
  return new Promise((resolve) => {
    tabs.addEventListener("message", ({ data }) => data.holds === key && resolve(true));
    setTimeout(resolve, ANSWER_WITHIN, false);
  });
}

/** @param {boolean} left whether the page is going away */
export function storeSeat(left = false) {
  const { name, token, password, exposed, wanted, outgoing } = seat;
  store("localStorage", key, token ? { name, token, room, watch, time: Date.now(), left } : undefined);
  store("sessionStorage", PREFIX, wanted || token ? { key, password, exposed, wanted, outgoing } : undefined);
}

/** Forgets the seat, and keeps the name and the password for the next. */
export function giveUpSeat() {
  Object.assign(seat, { token: "", wanted: false, outgoing: [] });
  storeSeat();
}
