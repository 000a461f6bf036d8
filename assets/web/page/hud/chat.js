// The chat's log and its box.

import { byId, count, element, inputById, tinted } from "../dom.js";
import { game } from "../game.js";
import { memberColor, theme } from "../theme.js";

/**
 * @import {LogLine} from "../news.js"
 * @import {Outgoing} from "../outbox.js"
 */

/** A line that is back from the host within this many ms is never shown as being on its way. */
const SLOW = 500;

/** The most characters in a line. See scene.MaxSay. */
const MAX_LENGTH = 200;
/** The host drops a line that has none of these. See netcode.CleanText. */
const VISIBLE = /[^\s\p{Cc}\p{Cf}\p{Mn}\p{Default_Ignorable_Code_Point}\u2800\ufffd]/u;

const box = inputById("say");

/** What the log was last built from. @type {{log?: LogLine[], outgoing?: string}} */
let shown = {};
/** A line keeps its element, so that a screen reader announces only new ones. @type {WeakMap<LogLine, HTMLElement>} */
const elements = new WeakMap();

byId("talk").onclick = () => box.focus();
byId("chat").onsubmit = (event) => {
  event.preventDefault();
  const text = box.value.trim();
  const refusal = VISIBLE.test(text) && (tooLong(text) || game?.outbox.add(text));
  if (refusal) byId("chat-status").textContent = refusal;
  else closeBox();
};
box.oninput = () => {
  byId("chat-status").textContent = tooLong(box.value.trim());
};
byId("send").onmousedown = (event) => event.preventDefault(); // the box keeps the focus, and so stays open
box.onkeydown = (event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  closeBox();
  event.stopPropagation(); // or the same key would open the menu
};

/** @param {string} text */
function tooLong(text) {
  const excess = [...text].length - MAX_LENGTH;
  return excess > 0 ? `${count(excess, "characters")} too many: a line holds ${MAX_LENGTH}` : "";
}

function closeBox() {
  byId("chat-status").textContent = "";
  box.value = "";
  box.blur();
}

export function resetChat() {
  closeBox();
  showChat([], [], 0);
}

/**
 * Shows the log, with the player's own lines that are not in it: the failed ones where they were written, and those on
 * their way at the end.
 * @type {(log: LogLine[], outgoing: Outgoing[], now: number) => void}
 */
export function showChat(log, outgoing, now) {
  const list = byId("log");
  list.classList.toggle("overflows", list.scrollHeight > list.clientHeight);

  const stalled = game?.frame?.state !== "playing";
  const missing = outgoing.filter((line) => line.failed || stalled || now - line.time > SLOW);
  const key = JSON.stringify(missing);
  if (log === shown.log && key === shown.outgoing) return;
  shown = { log, outgoing: key };

  const newestFirst = [
    ...log.map((line) => ({ time: line.time, row: logRow(line) })),
    ...missing.map((line) => ({ time: line.failed ? line.time : Number.MAX_VALUE, row: missingRow(line) })),
  ]
    .sort((a, b) => a.time - b.time)
    .map(({ row }) => row)
    .reverse();
  setRows(list, newestFirst);
}

/**
 * Changes only the children that differ, which keeps the scroll position and any selected text.
 * @type {(parent: HTMLElement, rows: HTMLElement[]) => void}
 */
function setRows(parent, rows) {
  for (const child of [...parent.children]) if (!rows.some((row) => row === child)) child.remove();
  for (const [i, row] of rows.entries())
    if (parent.children[i] !== row) parent.insertBefore(row, parent.children[i] ?? null);
}

/** @param {LogLine} line */
function logRow(line) {
  const row = elements.get(line) ?? (line.name ? speech(line.name, line) : element("small", line.text));
  elements.set(line, row);
  return row;
}

/** @type {(name: string, line: LogLine) => HTMLElement} */
function speech(name, { player, text }) {
  return element(
    "p",
    tinted(element("b", element("bdi", name), " "), memberColor(game?.news.member(player) ?? { player })),
    element("bdi", text),
  );
}

/** @param {Outgoing} line */
function missingRow({ failed, text }) {
  const mark = failed ? tinted(element("b", "Not sent: "), theme.bad) : element("b", "Sending: ");
  return tinted(element("p", mark, element("bdi", text)), theme.muted);
}
