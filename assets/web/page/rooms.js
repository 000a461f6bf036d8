// The lobby's list of the host's rooms, and its button for a private one. See game/internal/menu/rooms.go.

import { listsRooms } from "./address.js";
import { button, byId, element, fill } from "./dom.js";

/**
 * The answer to GET rooms. See game/session/rooms.go.
 * @typedef {object} RoomList
 * @property {ListedRoom[]} rooms
 * @property {boolean} [private_rooms]
 * @property {boolean} [watching]
 */

/** @typedef {{name: string, title: string, players: number, max_players: number, spectators?: number}} ListedRoom */

/**
 * @typedef {object} Actions
 * @property {(room: string, watch: boolean) => void} onPick
 * @property {(code: string) => void} onOpened
 * @property {(reason: string) => void} onRefused
 */

const REFRESH_EVERY = 3000;
const PATIENCE = 5000;
/** A host may have thousands of rooms. Those with people in them come first. */
const MAX_ROWS = 50;

const panel = byId("rooms");
const newRoom = byId("new-room");

/** @param {Actions} actions */
export function openRoomList({ onPick, onOpened, onRefused }) {
  if (!listsRooms) return;
  newRoom.onclick = async () => {
    newRoom.toggleAttribute("disabled", true);
    const { room, error } = await ask("POST").catch(() => ({ error: "no answer from the host" }));
    newRoom.toggleAttribute("disabled", false);
    if (room) onOpened(room);
    else onRefused(error ?? "the host opened no room");
  };
  const refresh = async () => {
    // While the host is out of reach the last list stays, and Play says what is wrong.
    const list = byId("lobby").hidden || document.hidden ? undefined : await ask("GET").catch(() => undefined);
    setTimeout(refresh, REFRESH_EVERY);
    if (Array.isArray(list?.rooms)) showList(list, onPick);
  };
  refresh();
}

/** @param {"GET" | "POST"} method */
async function ask(method) {
  const region = new URLSearchParams(location.search).get("region"); // for a hub's pool
  const route = region ? `rooms?${new URLSearchParams({ region })}` : "rooms";
  const response = await fetch(route, { method, signal: AbortSignal.timeout?.(PATIENCE) });
  return response.json();
}

/** @type {(list: RoomList, onPick: Actions["onPick"]) => void} */
function showList({ rooms, private_rooms, watching }, onPick) {
  // One room, and nothing to do with it but to play: Play says it all.
  panel.hidden = rooms.length < 2 && !private_rooms && !(watching && rooms[0]?.players);
  newRoom.hidden = !private_rooms;
  const shown = [...rooms].sort((a, b) => Number(b.players > 0) - Number(a.players > 0)).slice(0, MAX_ROWS);
  fill("room-list", [shown, watching], () => shown.map((room) => roomRow(room, !!watching, onPick)));
}

/** @type {(room: ListedRoom, watching: boolean, onPick: Actions["onPick"]) => HTMLElement} */
function roomRow({ name, title, players, max_players, spectators }, watching, onPick) {
  const crowd = players ? `${players} of ${max_players} playing` : "empty";
  const about = [title, crowd, spectators ? `${spectators} watching` : ""].filter(Boolean).join(" · ");
  const watch = button("Watch", () => onPick(name, true));
  const join = button(players < max_players ? "Join" : "Full", () => onPick(name, false));
  watch.hidden = !watching || !players;
  join.toggleAttribute("disabled", players >= max_players);
  const row = element("li", element("div", element("b", `Room ${name}`), element("small", about)), watch, join);
  row.classList.toggle("busy", players > 0);
  return row;
}
