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

/**
 * Makes an element of a class.
 * @type {(tag: string, className: string, ...children: Child[]) => HTMLElement}
 */
export const styled = (tag, className, ...children) => Object.assign(element(tag, ...children), { className });

/** @type {(label: Child, onclick: () => void, className?: string) => HTMLElement} */
export const button = (label, onclick, className = "") =>
  Object.assign(styled("button", className, label), { onclick });

/** @type {(target: HTMLElement, disabled: boolean) => HTMLElement} */
export function disabledIf(target, disabled) {
  target.toggleAttribute("disabled", disabled);
  return target;
}

/** Clicks the first element that matches and is on show and enabled. @param {string} selector */
export function pressFirst(selector) {
  const shown = document.querySelector(`:is(${selector}):not(:disabled, [hidden], [hidden] *)`);
  /** @type {HTMLElement | null} */ (shown)?.click();
}

/**
 * Swallows the second half of a double click on an element. The first may have been on a button that lay in its place.
 * @param {HTMLElement} target
 */
export function ignoreSecondClicks(target) {
  /** @param {MouseEvent} event */
  const swallow = (event) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  target.addEventListener("click", swallow, { capture: true });
}

/** @type {(target: HTMLElement, color: string) => HTMLElement} */
export function tinted(target, color) {
  target.style.color = color;
  return target;
}

/** @type {(target: Element, pressed: boolean) => void} */
export const setPressed = (target, pressed) => target.setAttribute("aria-pressed", `${pressed}`);

/** Writes whole seconds as 1:05. @type {(seconds: number) => string} */
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;

/** Writes "1 goal" or "2 goals". @type {(n: number, plural: string) => string} */
export const count = (n, plural) => `${n} ${n === 1 ? plural.replace(/s$/, "") : plural}`;

/** The host's reasons start in lower case. A first word such as "loss=5" stays as it was typed. @param {string} text */
export const sentence = (text) => text.replace(/^\w+ /, (word) => word[0].toUpperCase() + word.slice(1));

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
  patch(byId(id), element("div", ...build()));
}

/**
 * Makes an element's children like a model's. It keeps the elements that it can, so that a button keeps the focus and
 * a press while the figures beside it change. One whose class differs is replaced, which restarts its animation.
 * @type {(target: HTMLElement, model: HTMLElement) => void}
 */
function patch(target, model) {
  const wanted = [...model.childNodes];
  while (target.childNodes.length > wanted.length) target.lastChild?.remove();
  for (const [i, next] of wanted.entries()) {
    const old = target.childNodes[i];
    if (!old) target.append(next);
    else if (old instanceof HTMLElement && next instanceof HTMLElement && canBecome(old, next)) become(old, next);
    else if (!(old instanceof Text && old.isEqualNode(next))) old.replaceWith(next);
  }
}

/** @type {(old: HTMLElement, next: HTMLElement) => boolean} */
const canBecome = (old, next) =>
  old.tagName === next.tagName && old.className === next.className && old.tagName !== "CANVAS";

/** @type {(old: HTMLElement, next: HTMLElement) => void} */
function become(old, next) {
  for (const { name } of [...old.attributes]) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) {
    if (name === "style")
      old.style.cssText = value; // the page's content policy forbids setting the attribute
    else old.setAttribute(name, value);
  }
  old.onclick = next.onclick;
  patch(old, next);
}
