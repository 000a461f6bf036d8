// The first screen: a name, a password if the host wants one, the room to enter, and why the last game ended.

import { room, setRoom, watch } from "./address.js";
import { byId, inputById } from "./dom.js";
import { inviteOnArrival } from "./hud/invite.js";
import { openRoomList } from "./rooms.js";
import { giveUpSeat, seat } from "./seat.js";

/** @import {Refusal} from "../net/index.js" */

const name = inputById("name");
const password = inputById("password");
const play = byId("play");
const cancel = byId("cancel");

/** @param {{onPlay: () => void, onCancel: () => void}} actions */
export function openLobby({ onPlay, onCancel }) {
  name.value = seat.name || name.value; // the player may have typed while the page loaded
  seat.name = name.value;
  password.value = seat.password;
  const submit = () => {
    if (!cancel.hidden) return; // it is connecting already
    if (name.value !== seat.name) giveUpSeat(); // a seat that is resumed keeps its name
    seat.name = name.value;
    seat.password = password.value;
    onPlay();
  };
  byId("join").onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  /** @type {(name: string, asSpectator: boolean) => void} */
  const onPick = (name, asSpectator) => {
    aimAt(name, asSpectator);
    submit();
  };
  openRoomList({
    onPick,
    onOpened(code) {
      inviteOnArrival();
      onPick(code, false);
    },
    onRefused: (reason) => prompt(reason, "Play"),
  });
  byId("any-room").onclick = () => {
    aimAt("", false);
    prompt("", "Play");
  };
  cancel.onclick = onCancel;
  // The first half of a double click may have been on another button, such as Leave, which lay in the same place.
  for (const button of [play, cancel, byId("rooms")])
    button.addEventListener("click", ignoreSecondClick, { capture: true });
  prompt("", "Play");
}

/**
 * Chooses the room that Play enters. A seat that was held elsewhere is left behind.
 * @type {(name: string, asSpectator: boolean) => void}
 */
export function aimAt(name, asSpectator) {
  if (name !== room || asSpectator !== watch) giveUpSeat();
  setRoom(name, asSpectator);
}

/** @param {MouseEvent} event */
function ignoreSecondClick(event) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** While Play is disabled, neither a click nor Enter submits the form. */
export function showConnecting() {
  prompt(`Connecting to ${location.host}…`, "Play");
  play.toggleAttribute("disabled", true);
  cancel.hidden = false;
  byId("rooms").inert = true;
}

/** @param {number} share of the first scene's set-up that has arrived */
export function showLoading(share) {
  prompt(`Loading the scene: ${Math.trunc(100 * share)}%`, "Play");
  play.toggleAttribute("disabled", true);
  cancel.hidden = false;
}

/**
 * Says why there is no game. The button never gets the focus: a player who is still pressing Space would miss the reason.
 * @param {Refusal} reason
 */
export function showEnd({ code, text }) {
  const firstAsk = code === "password" && seat.password === "";
  if (code === "closed") prompt("", "Play");
  else prompt(text, firstAsk || code === "address" ? "Play" : "Try again");
  if (code === "password") {
    byId("password-row").hidden = false;
    password.focus();
    password.select();
  }
}

/** @type {(status: string, action: string) => void} */
function prompt(status, action) {
  // The host's reasons start in lower case. A first word such as "loss=5" stays as it was typed.
  byId("status").textContent = status.replace(/^\w+ /, (word) => word[0].toUpperCase() + word.slice(1));
  play.textContent = watch && action === "Play" ? "Watch" : action;
  byId("target").hidden = !room && !watch;
  byId("target-name").textContent = room ? `Room ${room}` : "As a spectator";
  byId("rooms").inert = false;
  play.toggleAttribute("disabled", false);
  cancel.hidden = true;
}
