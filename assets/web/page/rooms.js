// The start screen's list of the host's rooms, and its button for a private one. See game/internal/menu/rooms.go.

import { invitationCode, regionQuery } from "./address.js";
import { mayExposePassword } from "./consent.js";
import { button, byId, count, disabledIf, element, fill, styled } from "./dom.js";
import { Listing } from "./listing.js";
import { seat } from "./seat.js";
import { randomId } from "./storage.js";

/** @import {Refusal} from "../net/index.js" */

/**
 * The answer to GET rooms. See game/internal/session/rooms.go.
 * @typedef {object} RoomList
 * @property {ListedRoom[]} rooms
 * @property {boolean} [private_rooms]
 * @property {boolean} [watching]
 * @property {boolean} [closing] the host takes nobody new
 */

/**
 * @typedef {object} ListedRoom
 * @property {string} name
 * @property {string} title
 * @property {number} players people and bots
 * @property {number} [bots]
 * @property {number} max_players
 * @property {number} [spectators]
 */

/**
 * @typedef {object} Actions
 * @property {(room: string, watch: boolean) => void} onPick
 * @property {(code: string) => void} onOpened
 * @property {(reason: Refusal) => void} onRefused
 */

const REFRESH_EVERY = 3000;
const PATIENCE = 5000;

const newRoom = byId("new-room");
/** @type {Listing<ListedRoom>} */
const listing = new Listing((room) => room.name);
/** The host's last answer. @type {RoomList | undefined} */
let latest;

/** Requests with one key get one room, however often the button is pressed. A game in between changes it. */
let roomKey = randomId();

/** Whether the host may let spectators in. One that is reached by an invitation does not say. */
export const mayWatch = () => latest?.watching ?? true;

/** @param {Actions} actions */
export function openRoomList({ onPick, onOpened, onRefused }) {
  if (invitationCode) return;
  newRoom.onclick = async () => {
    disabledIf(newRoom, true);
    const { room, code = "address", error = "the host opened no room" } = await openRoom();
    disabledIf(newRoom, false);
    if (room) onOpened(room);
    else onRefused({ code, text: error });
  };
  const refresh = async () => {
    if (byId("start").hidden) roomKey = randomId();
    const list = byId("start").hidden || document.hidden ? undefined : await ask({});
    setTimeout(refresh, REFRESH_EVERY);
    if (Array.isArray(list?.rooms)) latest = list;
    if (list && latest) showList(latest, latest === list && !list.closing, onPick);
  };
  refresh();
}

/** @returns {Promise<{room?: string, code?: string, error?: string}>} */
async function openRoom() {
  const { password } = seat;
  const plain = password && location.protocol !== "https:";
  if (plain && !(await mayExposePassword("This page is on plain http, where a request for a room is not encrypted."))) {
    return { code: "unencrypted" };
  }
  const answer = await ask({ method: "POST", body: new URLSearchParams({ password, key: roomKey }) });
  return answer.status === 401 ? { ...answer, code: "password" } : answer;
}

/** @param {RequestInit} request */
async function ask(request) {
  try {
    const response = await fetch(`rooms${regionQuery()}`, { ...request, signal: AbortSignal.timeout?.(PATIENCE) });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { error: "no answer from the host" };
  }
}

/** @type {(list: RoomList, open: boolean, onPick: Actions["onPick"]) => void} */
function showList({ rooms, private_rooms, watching = false }, open, onPick) {
  // With one room, and nothing to do with it but to play, Play says it all.
  if (rooms.length > 1 || private_rooms || (watching && rooms[0]?.players)) byId("rooms").hidden = false;
  if (private_rooms) newRoom.hidden = byId("by-code").hidden = false;
  disabledIf(newRoom, !open);
  // A host may have thousands of rooms, and those with people in them matter most.
  const rows = listing.update(open ? [...rooms].sort((a, b) => Number(b.players > 0) - Number(a.players > 0)) : []);
  fill("room-list", [rows, watching], () => rows.map((row) => roomRow(row, watching, onPick)));
}

/** @type {(row: {item: ListedRoom, closed: boolean}, watching: boolean, onPick: Actions["onPick"]) => HTMLElement} */
function roomRow({ item: room, closed }, watching, onPick) {
  const { name, title, players, max_players } = room;
  const about = closed ? "closed" : `${title} · ${crowdOf(room)}`;
  const full = players >= max_players;
  const watch = button("Watch", () => onPick(name, true));
  watch.hidden = !watching;
  const join = button(closed ? "Closed" : full ? "Full" : "Join", () => onPick(name, false));
  return element(
    "li",
    styled("i", players && !closed ? "busy" : ""),
    element("div", element("b", `Room ${name}`), element("small", about)),
    disabledIf(watch, closed || !players),
    disabledIf(join, closed || full),
  );
}

/** @param {ListedRoom} room */
function crowdOf({ players, bots = 0, spectators }) {
  const parts = [
    players > bots && count(players - bots, "players"),
    bots && count(bots, "bots"),
    spectators && `${spectators} watching`,
  ];
  return parts.filter(Boolean).join(", ") || "empty";
}
