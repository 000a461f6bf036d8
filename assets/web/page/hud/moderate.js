// The Kick and Ban buttons in the menu's list of players.

import { element } from "../dom.js";
import { game } from "../game.js";
import { toast } from "./toast.js";

/** How long a button waits for its second press, in ms. */
const CONFIRM_WITHIN = 4000;

/** @param {number} player */
export function kickButtons(player) {
  return Object.assign(element("span", confirming("Kick", player), confirming("Ban", player)), { className: "kick" });
}

/**
 * Makes a button that asks before it acts. A double click is no answer.
 * @type {(label: "Kick" | "Ban", player: number) => HTMLElement}
 */
function confirming(label, player) {
  const made = element("button", label);
  /** @param {boolean} asking */
  const setAsking = (asking) => {
    made.textContent = asking ? "Sure?" : label;
    made.classList.toggle("primary", asking);
  };
  made.onclick = (event) => {
    if (event.detail > 1) return;
    const sure = made.matches(".primary");
    setAsking(!sure);
    if (sure) kick(player, label === "Ban");
    else setTimeout(setAsking, CONFIRM_WITHIN, false);
  };
  return made;
}

/** @type {(player: number, ban: boolean) => void} */
function kick(player, ban) {
  try {
    game?.client.send("Kick", { player, ban });
  } catch (error) {
    toast(`Not sent: ${/** @type {Error} */ (error).message}`);
  }
}
