// The keys that work the HUD, and who has the keyboard's focus.

import { actionOf, typing } from "../controls/keys.js";
import { byId, pressFirst } from "../dom.js";
import { switchScene } from "./bars.js";
import { closeMenu, openMenu } from "./menu.js";

/** @type {Record<string, (() => void) | undefined>} */
const SHORTCUTS = {
  enter: () => byId("say").focus(),
  escape: () => openMenu(),
  h: () => (typing() ? closeMenu() : openMenu("help")),
  tab: () => openMenu("players"),
  i: () => openMenu("invitation"),
  m: () => byId("mute").click(),
  f: () => byId("full").click(),
  f3: () => byId("inspect").click(),
  r: () => pressFirst("#ready, #sit"),
  t: () => pressFirst("#scores .pick"),
  p: () => pressFirst("#pause"),
};

/** The shortcuts that work in the open menu too. */
const IN_MENU = ["h", "m", "f"];

const screen = byId("game");

addEventListener("keydown", (event) => {
  if (screen.matches("[hidden], [inert]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (actionOf(event.code)) return; // it steers, whatever the layout or the player has put there
  const key = `${event.key}`.toLowerCase(); // autofill sends events with no key

  const focused = /** @type {HTMLElement | null} */ (screen.querySelector(":focus"));
  if (focused && key !== "f3") {
    if (key === "escape" && !event.isComposing) focused.blur();
    return;
  }
  // An open dialog has most keys to itself, and Tab walks through the overlay's controls.
  if (typing() && key !== "f3" && !(IN_MENU.includes(key) && document.activeElement?.matches("#menu button"))) return;
  if (key === "tab" && (event.shiftKey || screen.matches(".inspecting"))) return;

  // By code, since some layouts need Shift for the digits.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const shortcut = digit ? () => switchScene(Number(digit) - 1) : SHORTCUTS[key];
  if (shortcut) event.preventDefault();
  if (!event.repeat) shortcut?.();
});

/**
 * Takes the focus from what was clicked, or Space would press it again. A click made by the keyboard has detail 0.
 * @param {Event} event
 */
function releaseFocus(event) {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  if (/** @type {UIEvent} */ (event).detail !== 0 && focused?.matches("#game :not(#say)")) focused.blur();
}
addEventListener("click", releaseFocus, { capture: true });
addEventListener("close", releaseFocus, { capture: true }); // the menu hands the focus back to its button
