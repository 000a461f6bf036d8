// Small tools for the document.

/** @typedef {string | Node} Child */

/** @param {string} id of an element in index.html */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id of an input element in index.html */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Makes an element. Strings go in as text, never as markup.
 * @type {(tag: string, ...children: Child[]) => HTMLElement}
 */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @type {(label: Child, onclick: () => void) => HTMLElement} */
export const button = (label, onclick) => Object.assign(element("button", label), { onclick });

/** @type {(target: HTMLElement, color: string) => HTMLElement} */
export function tinted(target, color) {
  target.style.color = color;
  return target;
}

/** @type {(target: Element, pressed: boolean) => void} */
export const setPressed = (target, pressed) => target.setAttribute("aria-pressed", `${pressed}`);

/** Writes whole seconds as 1:05. @type {(seconds: number) => string} */
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;

/** What each element was last filled from, as JSON. @type {Map<string, string>} */
const filledFrom = new Map();

/**
 * Gives an element new children if the facts that it shows have changed. It is cheap enough to call in every frame.
 * @type {(id: string, facts: unknown, build: () => Child[]) => void}
 */
export function fill(id, facts, build) {
  const key = JSON.stringify(facts);
  if (filledFrom.get(id) === key) return;
  filledFrom.set(id, key);
  byId(id).replaceChildren(...build());
}
