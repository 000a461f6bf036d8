// The menu: sound, full screen, leaving, help, and the whole list of players. See game/internal/hud/panels.go.

import { byId, element, fill } from "../dom.js";
import { game } from "../game.js";
import { toggleSound } from "../sound/sound.js";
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

/** @type {(news: News, player: number) => void} */
export function showMenu(news, player) {
  if (!menu.open) return;
  const { roster, board, pings } = news;
  const all = standings(news);
  fill("players", [all, pings, roster, player], () => [
    element("h2", `Players in room ${roster.room}`),
    ...all.map((standing) => {
      const notes = [];
      if (standing.player === roster.leader) notes.push("picks scenes");
      if (board.phase) notes.push(`${standing.points} points, ${standing.wins ?? 0} won`);
      const cells = [element("small", notes.join(" · ")), pingCell(news, standing.player)];
      return playerRow(standing, all[0].points, player, ...cells);
    }),
  ]);
}
