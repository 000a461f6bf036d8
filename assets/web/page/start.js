// The start screen: a name, a password if the host wants one, the room to enter, and why the last game ended.

import { invited, linkTo, room, setRoom, watch } from "./address.js";
import { byId, ignoreSecondClicks, inputById, sentence } from "./dom.js";
import { inviteOnArrival } from "./hud/invite.js";
import { destination } from "./links.js";
import { mayWatch, openRoomList } from "./rooms.js";
import { chooseName, chosenName, giveUpSeat, seat } from "./seat.js";

/** @import {Refusal} from "../net/index.js" */

/** What the main button says after each kind of end, if not "Try again". @type {Record<string, string | undefined>} */
const NEXT_STEPS = { closed: "Play", address: "Play", replaced: "Play here", kicked: "Join again" };

const name = inputById("name");
const password = inputById("password");
const code = inputById("code");
const play = byId("play");
const cancel = byId("cancel");

/** @param {{onPlay: () => void, onCancel: () => void}} actions */
export function openStartScreen({ onPlay, onCancel }) {
  name.value = name.value || seat.name; // the player may have typed while the page loaded
  password.value = seat.password;
  password.oninput = () => (seat.password = password.value);
  const submit = () => {
    if (!cancel.hidden) return; // it is connecting already
    if (name.value !== seat.name) giveUpSeat(); // a seat that is resumed keeps its name
    seat.name = name.value;
    seat.password = password.value;
    chooseName(name.value);
    onPlay();
  };
  /** @type {(name: string, asSpectator: boolean) => void} */
  const enter = (name, asSpectator) => {
    aimAt(name, asSpectator);
    submit();
  };
  byId("join").onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  byId("by-code").onsubmit = (event) => {
    event.preventDefault();
    followCode(enter);
  };
  openRoomList({
    onPick: enter,
    onOpened(code) {
      inviteOnArrival();
      enter(code, false);
    },
    onRefused: showEnd,
  });
  byId("any-room").onclick = () => {
    aimAt("", false);
    prompt("", "Play");
  };
  byId("watch-instead").onclick = () => enter(room, true);
  cancel.onclick = onCancel;
  for (const target of [play, cancel, byId("rooms")]) ignoreSecondClicks(target);
  prompt("", "Play");
}

/** @param {(room: string, asSpectator: boolean) => void} enter */
function followCode(enter) {
  try {
    // A host has no invitations of its own, so there any one word names a room.
    if (/^[\w-]+$/.test(code.value.trim()) && !invited) return enter(code.value.trim(), false);
    const url = destination(code.value, new URL(".", location.href), location.pathname);
    const wanted = new URLSearchParams(url.hash.slice(1)).get("room");
    if (wanted && url.href === linkTo(wanted)) return enter(wanted, false);
    chooseName(name.value);
    location.assign(url);
  } catch (error) {
    byId("code-status").textContent = /** @type {Error} */ (error).message;
  }
}

/**
 * Chooses the room that Play enters. A seat that was held elsewhere is left behind.
 * @type {(name: string, asSpectator: boolean) => void}
 */
function aimAt(name, asSpectator) {
  if (name !== room || asSpectator !== watch) giveUpSeat();
  setRoom(name, asSpectator);
}

export const showConnecting = () => showBusy(`Connecting to ${location.host}…`);

/** @param {number} share of the first scene's set-up that has arrived */
export const showLoading = (share) => showBusy(`Loading the scene: ${Math.trunc(100 * share)}%`);

/** While Play is disabled, neither a click nor Enter submits the form. @param {string} status */
function showBusy(status) {
  prompt(status, "Play");
  play.toggleAttribute("disabled", true);
  cancel.hidden = false;
  byId("rooms").inert = true;
}

/**
 * Says why there is no game, and offers the ways on. The main button never gets the focus: a player who is still
 * pressing Space would miss the reason.
 * @param {Refusal} reason
 */
export function showEnd({ code, text }) {
  if (code === "closed" && !seat.token) name.value = chosenName();
  const firstAsk = code === "password" && password.value === "";
  if (code === "unencrypted") text = "The password was not sent. Try another network, or ask for an https address";
  prompt(code === "closed" ? "" : text, firstAsk ? "Play" : (NEXT_STEPS[code] ?? "Try again"));
  byId("watch-instead").hidden = watch || !["full", "locked"].includes(code) || !mayWatch();
  if (code === "password") {
    byId("password-row").hidden = false;
    password.focus();
    password.select();
  } else if (code === "no-room" || (invited && code !== "closed")) {
    byId("by-code").hidden = false;
  }
}

/** @type {(status: string, action: string) => void} */
function prompt(status, action) {
  byId("status").textContent = sentence(status);
  byId("code-status").textContent = "";
  play.textContent = watch && action === "Play" ? "Watch" : action;
  byId("target").hidden = !room && !watch;
  byId("target-name").textContent = room ? `Room ${room}` : "As a spectator";
  byId("rooms").inert = false;
  play.toggleAttribute("disabled", false);
  cancel.hidden = byId("watch-instead").hidden = true;
}
