// The keys that steer and dash. They are known by their place on the keyboard, whatever its layout.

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
  /** @param {string[]} codes */
  const down = (...codes) => Number(codes.some((code) => held.has(code) || tapped.has(code)));
  const keys = {
    x: down("ArrowRight", "KeyD") - down("ArrowLeft", "KeyA"),
    y: down("ArrowDown", "KeyS") - down("ArrowUp", "KeyW"),
    dash: down("Space") > 0,
  };
  tapped.clear();
  return keys;
}
