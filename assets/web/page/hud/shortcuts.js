// The keys that work the HUD, and who has the keyboard's focus.

import { byId } from "../dom.js";
import { switchScene } from "./bars.js";
import { menuIsOpen } from "./menu.js";

/** The id of the button that each key presses. @type {Record<string, string | undefined>} */
const BUTTONS = { enter: "talk", h: "open", tab: "open", escape: "open", m: "sound", f: "full", f3: "inspect" };

const screen = byId("game");

addEventListener("keydown", (event) => {
  if (screen.matches("[hidden], [inert]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (/^Key[WASD]$/.test(event.code)) return; // these steer, though some layouts put H or F there
  const key = `${event.key}`.toLowerCase(); // autofill sends events with no key

  const focused = /** @type {HTMLElement | null} */ (screen.querySelector(":focus"));
  if (focused && key !== "f3") {
    if (key === "escape" && !event.isComposing) focused.blur();
    return;
  }
  // Enter, Tab and Escape work the open menu, and Tab walks through the overlay's controls.
  if (menuIsOpen() && key.length > 1) return;
  if (key === "tab" && (event.shiftKey || screen.matches(".inspecting"))) return;

  // By code, since some layouts need Shift for the digits.
  const digit = menuIsOpen() ? undefined : /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const button = BUTTONS[key];
  if (digit || button) event.preventDefault();
  if (event.repeat) return;
  if (digit) switchScene(Number(digit) - 1);
  else if (button) byId(button).click();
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
