// The menu's invitation: the code, large enough to read aloud, and the link. See game/internal/hud/invite.go.

import { invitationCode, invited, linkTo } from "../address.js";
import { byId, inputById } from "../dom.js";
import { parseCode } from "../links.js";

/** @import {Roster} from "../../scene/messages.js" */

const isPool = invited && !invitationCode;
const link = inputById("link");
const copy = byId("copy");

/** The room was opened from this page, and its link has not been shown yet. */
let due = false;

/** Has the menu open on the link, as soon as the room is on show. */
export function inviteOnArrival() {
  due = true;
}

byId("menu").addEventListener("close", () => {
  copy.textContent = "Copy";
});
link.onfocus = () => link.select();
copy.onclick = async () => {
  link.select();
  // The clipboard's own API exists on https pages alone.
  const copied = await (navigator.clipboard?.writeText(link.value).then(
    () => true,
    () => false,
  ) ?? document.execCommand("copy"));
  copy.textContent = copied ? "Copied" : "Copy by hand";
};

/** @param {Roster} roster */
export function showInvitation({ room = "", private: isPrivate }) {
  if (!room) return;
  // In a pool, a numbered room's name does not say whose room it is.
  const url = linkTo(isPrivate || (room !== "1" && !isPool) ? room : "");
  if (link.value !== url) {
    link.value = url;
    const code = spokenCode(isPrivate ? room : "");
    byId("big-code").textContent = code;
    byId("big-code").style.setProperty("--letters", `${code.length}`);
    byId("invitation-title").textContent = isPrivate ? "This room is private" : "Invite your friends";
    byId("invitation-text").textContent = code
      ? `Send the link, or read out the code for them to enter at ${location.host + location.pathname.replace(/\/[^/]*$/, "")}.`
      : "Send them this link. They need only a browser.";
    byId("local").hidden = !/^(localhost|127\..*|\[::1\])$/.test(location.hostname);
  }
  if (due) byId("invite").click();
  due = false;
}

/** Returns the one code that lets a friend in, or "" if that takes none or two. @param {string} roomCode */
function spokenCode(roomCode) {
  if (!invitationCode) return roomCode;
  return roomCode ? "" : parseCode(invitationCode);
}
