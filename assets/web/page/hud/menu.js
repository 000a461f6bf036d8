// The menu: sound, full screen, leaving, help, and the whole list of players. See game/internal/hud/panels.go.

import { byId, element, fill } from "../dom.js";
import { game } from "../game.js";
import { toggleSound } from "../sound/sound.js";
import { kickButtons } from "./moderate.js";
import { pingCell, playerRow } from "./scoreboard.js";
import { standings } from "./standings.js";
import { toast } from "./toast.js";

/** @import {News} from "../news.js" */

const menu = /** @type {HTMLDialogElement} */ (byId("menu"));

export const menuIsOpen = () => menu.open;
export const closeMenu = () => menu.close();

byId("open").onclick = byId("close").onclick = () => (menu.open ? menu.close() : menu.showModal());
byId("leave").onclick = () => game?.client.close();
byId("sound").onclick = () => {
  const on = toggleSound();
  byId("sound").textContent = on ? "Mute" : "Unmute";
  toast(on ? "Sound on" : "Muted");
};
byId("full").hidden = !document.fullscreenEnabled;
byId("full").onclick = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen();

/** The figures that the list shows. They stand still while a button in it is in use, or that would be replaced. */
let figures = {};

/** @type {(news: News, player: number) => void} */
export function showMenu(news, player) {
  if (!menu.open) return;
  const { roster, board, pings } = news;
  const all = standings(news);
  const best = all[0]?.points;
  const moderates = roster.host === player;
  if (moderates) all.sort((a, b) => a.player - b.player); // so that no row moves away from under a Kick
  if (!menu.querySelector(".kick :is(:active, :focus-visible, .primary)")) figures = { all, pings };
  /** @param {number} other */
  const actions = (other) => (moderates ? [other === player ? noButtons() : kickButtons(other)] : []);
  const spectators = roster.spectators ?? [];
  fill("players", [figures, roster, player], () => [
    element("h2", `Players in room ${roster.room}`),
    ...all.map((standing) => {
      const notes = [];
      if (standing.player === roster.leader) notes.push("picks scenes");
      if (board.phase) notes.push(`${standing.points} points, ${standing.wins ?? 0} won`);
      const cells = [element("small", notes.join(" · ")), pingCell(news, standing.player)];
      return playerRow(standing, best, player, ...cells, ...actions(standing.player));
    }),
    ...spectators.map((spectator) =>
      playerRow({ ...spectator, points: 0 }, 0, player, element("small", "watching"), ...actions(spectator.player)),
    ),
  ]);
}

const noButtons = () => Object.assign(element("span"), { className: "kick" });
