// The keys that steer and dash. They are known by their place on the keyboard, whatever its layout.

import { prefs, setPrefs } from "../prefs.js";

/** The keys that a player can change, as they are at first. */
const DEFAULTS = {
  up: { code: "KeyW", label: "W" },
  left: { code: "KeyA", label: "A" },
  down: { code: "KeyS", label: "S" },
  right: { code: "KeyD", label: "D" },
  dash: { code: "Space", label: "Space" },
};
/** These work too, unless the player has chosen them for something else. */
const SPARES = { up: "ArrowUp", left: "ArrowLeft", down: "ArrowDown", right: "ArrowRight", dash: "KeyX" };

/** @typedef {keyof typeof DEFAULTS} Action */

export const ACTIONS = /** @type {Action[]} */ (Object.keys(DEFAULTS));

/** @param {Action} action */
export const keyFor = (action) => prefs.keys[action] ?? DEFAULTS[action];

/** @param {string} code */
const chosenAction = (code) => ACTIONS.find((action) => keyFor(action).code === code);

/** Returns what a key does in the world, if anything. @param {string} code */
export const actionOf = (code) => chosenAction(code) ?? ACTIONS.find((action) => SPARES[action] === code);

/**
 * Gives an action a key. Another action that had the key gets the old one in exchange.
 * @type {(action: Action, event: KeyboardEvent) => void}
 */
export function bindKey(action, { code, key }) {
  const label = /^\S$/.test(key) ? key.toUpperCase() : code.replace("Arrow", "");
  const loser = chosenAction(code) ?? action;
  setPrefs({ keys: { ...prefs.keys, [loser]: keyFor(action), [action]: { code, label } } });
}

/** Rewrites a manifest's hint, which names the default keys, for the player's own. @param {string} hint */
export function withOwnKeys(hint) {
  const labels = ACTIONS.map((action) => `${keyFor(action).label}`);
  const dash = `${labels.pop()}`;
  const steer = labels.join(labels.every((label) => label.length === 1) ? "" : " ");
  return hint.replace(/WASD|Space/g, (keys) => (keys === "Space" ? dash : steer));
}

/** @type {Set<string>} */
const held = new Set();
/** The keys pressed since the last reading, so that no tap is too short. @type {Set<string>} */
const tapped = new Set();

/** Whether the keys belong to a field or a menu. */
export const typing = () => document.querySelector("input:focus, dialog[open]") !== null;

addEventListener("keydown", (event) => {
  if (event.metaKey || event.ctrlKey) {
    releaseKeys(); // a browser's shortcut swallows the keyups
  } else if (!typing()) {
    held.add(event.code);
    tapped.add(event.code);
  }
});
addEventListener("keyup", (event) => held.delete(event.code));

export function releaseKeys() {
  held.clear();
  tapped.clear();
}

/** Returns the tilt on each axis, from -1 to 1, and whether to dash. Call it once a frame. */
export function readKeys() {
  const actions = [...held, ...tapped].map(actionOf);
  /** @param {Action} action */
  const down = (action) => Number(actions.includes(action));
  const keys = { x: down("right") - down("left"), y: down("down") - down("up"), dash: down("dash") > 0 };
  tapped.clear();
  return keys;
}
