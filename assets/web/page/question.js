// Asks the player before something that cannot be taken back.

import { byId, ignoreSecondClicks } from "./dom.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
ignoreSecondClicks(dialog);

/** Settles the question on show. @type {(agreed: boolean) => void} */
let settle = () => {};

byId("agree").onclick = () => answer(true);
byId("decline").onclick = dialog.oncancel = () => answer(false);

/**
 * Shows a question, in place of any other, and resolves to whether the player agrees.
 * @type {(question: {title: string, text: string, action: string}) => Promise<boolean>}
 */
export function ask({ title, text, action }) {
  withdrawQuestion();
  byId("question-title").textContent = title;
  byId("question-text").textContent = text;
  byId("agree").textContent = action;
  dialog.showModal();
  return new Promise((resolve) => (settle = resolve));
}

/** Takes the question off the screen. It counts as declined. */
export const withdrawQuestion = () => answer(false);

/** @param {boolean} agreed */
function answer(agreed) {
  dialog.close();
  settle(agreed);
}
