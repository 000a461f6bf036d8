// The menu: its tabs, the help, full screen and leaving. See game/internal/hud/panels.go.

import { byId, element, fill, setPressed } from "../dom.js";
import { game } from "../game.js";
import { termsText } from "./match.js";
import { showPlayers } from "./players.js";
import { showSettings } from "./settings.js";
import { showSetup } from "./setup.js";

/**
 * @import {Manifest} from "../../scene/messages.js"
 * @import {News} from "../news.js"
 */

const menu = /** @type {HTMLDialogElement} */ (byId("menu"));
const tabs = /** @type {HTMLElement[]} */ ([...menu.querySelectorAll("[aria-controls]")]);

/** The id of the section on show. */
let section = "help";

/** @param {string} id of the section to show */
export function openMenu(id = section) {
  section = id;
  for (const tab of tabs) {
    const controlled = `${tab.getAttribute("aria-controls")}`;
    setPressed(tab, controlled === section);
    byId(controlled).hidden = controlled !== section;
  }
  if (!menu.open) menu.showModal();
}

export const closeMenu = () => menu.close();

for (const tab of tabs) tab.onclick = () => openMenu(`${tab.getAttribute("aria-controls")}`);
byId("open").onclick = () => openMenu();
byId("invite").onclick = () => openMenu("invitation");
byId("set-up").onclick = byId("scene").onclick = () => openMenu("setup");
byId("close").onclick = closeMenu;
byId("leave").onclick = () => game?.client.close();
byId("full").hidden = !document.fullscreenEnabled;
byId("full").onclick = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen();

/** @type {(news: News, manifest: Manifest, player: number) => void} */
export function showMenu(news, manifest, player) {
  if (!menu.open) return;
  if (section === "help") showHowToWin(news, manifest);
  if (section === "players") showPlayers(news, manifest, player);
  if (section === "setup") showSetup(news, manifest, player);
  if (section === "settings") showSettings();
}

/** @type {(news: News, manifest: Manifest) => void} */
function showHowToWin({ terms, roster }, { title, contest }) {
  const games = (roster.games ?? []).map((scene) => roster.scenes[scene]).join(" and ");
  fill("how-to-win", [title, terms, games], () => {
    if (!contest) {
      return [
        element("h2", `${title} is a demo`),
        element("p", `There is nothing to win here. For a match, see ${games}.`),
      ];
    }
    const length = terms ? ` This match: ${termsText(terms, contest)}.` : "";
    return [element("h2", `How to win at ${title}`), element("p", contest.how_to_win + length)];
  });
}
