// The menu's settings: name, volume and keys.

import { ACTIONS, bindKey, keyFor } from "../controls/keys.js";
import { button, byId, element, fill, inputById, setPressed } from "../dom.js";
import { prefs, setPrefs } from "../prefs.js";
import { chooseName, chosenName, seat } from "../seat.js";
import { toast } from "./toast.js";

/** @import {Action} from "../controls/keys.js" */

const LABELS = { up: "Up", left: "Left", down: "Down", right: "Right", dash: "Dash, kick" };
/** Keys that the page or the browser needs for itself. */
const RESERVED = /^(Escape|Enter|Tab|F\d+|Control|Meta|Alt|OS)/;

const name = inputById("own-name");
const volume = inputById("volume");

/** The action that the next key is for. @type {Action | undefined} */
let listening;

name.oninput = () => chooseName(name.value);
volume.oninput = () => setPrefs({ volume: Number(volume.value), muted: false });
byId("mute").onclick = () => {
  setPrefs({ muted: !prefs.muted });
  toast(prefs.muted ? "Muted" : "Sound on");
};
byId("reset-keys").onclick = () => setPrefs({ keys: {} });

/** @param {KeyboardEvent} event */
function takeKey(event) {
  if (!listening) return;
  if (!RESERVED.test(event.code)) bindKey(listening, event);
  listening = undefined;
  // The key must not also close the menu or, in Firefox when it is let go, press the button again.
  event.preventDefault();
  addEventListener("keyup", (release) => release.preventDefault(), { once: true });
}
addEventListener("keydown", takeKey, { capture: true });
addEventListener("pointerdown", () => (listening = undefined));

export function showSettings() {
  if (name.value !== chosenName()) name.value = chosenName();
  byId("name-note").hidden = name.value === seat.name;
  volume.value = `${prefs.volume}`;
  setPressed(byId("mute"), prefs.muted);
  fill("bindings", [prefs.keys, listening], () =>
    ACTIONS.map((action) => {
      const key = button(listening === action ? "Press…" : `${keyFor(action).label}`, () => (listening = action));
      setPressed(key, listening === action);
      return element("label", key, LABELS[action]);
    }),
  );
}
