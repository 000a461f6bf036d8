// The link to a private room, at the top of the menu. See game/internal/hud/invite.go.

import { linkTo } from "../address.js";
import { byId, inputById } from "../dom.js";

/** @import {Roster} from "../../scene/messages.js" */

const link = inputById("link");
const copy = byId("copy");

/** The room was opened from this page, and its link has not been shown yet. */
let due = false;

/** Has the menu open on the link, as soon as the room is on show. */
export function inviteOnArrival() {
  due = true;
}

byId("invite").onclick = () => {
  copy.textContent = "Copy";
  byId("open").click();
};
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
  if (byId("invite").hidden === !!isPrivate) byId("invite").hidden = byId("invitation").hidden = !isPrivate;
  if (!isPrivate) return;
  if (byId("code").textContent !== room) {
    byId("code").textContent = room;
    link.value = linkTo(room);
    byId("local").hidden = !/^(localhost|127\..*|\[::1\])$/.test(location.hostname);
  }
  if (due) byId("invite").click();
  due = false;
}
