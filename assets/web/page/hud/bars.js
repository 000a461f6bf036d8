// The scenes' tabs above the world, and the controls' hints below it.

import { usesTouch } from "../controls/device.js";
import { usesGamepad } from "../controls/gamepad.js";
import { withOwnKeys } from "../controls/keys.js";
import { button, element, fill, setPressed, styled, tinted } from "../dom.js";
import { command, game } from "../game.js";
import { ask } from "../question.js";
import { theme } from "../theme.js";
import { isUnderWay } from "./match.js";
import { toast } from "./toast.js";

/**
 * @import {Manifest} from "../../scene/messages.js"
 * @import {News} from "../news.js"
 */

/**
 * Asks the host for a scene, or says who may. The scene on show is left running.
 * @param {number} scene from 0
 */
export async function switchScene(scene) {
  if (!game?.frame) return;
  const { news, frame } = game;
  const leader = news.member(news.roster.leader);
  const title = news.roster.scenes[scene];
  if (!leader || !title || title === frame.setup.title) return;
  if (leader.player !== frame.player) return toast(`${leader.name} picks the scene`);
  const text = "The match ends for everyone, and nobody wins it. The evening's wins stay.";
  if (isUnderWay(news.board) && !(await ask({ title: `Switch to ${title}?`, text, action: "Switch" }))) return;
  command("Switch", { scene });
}

/** Shows the games, and then the demos. @type {(news: News, manifest: Manifest, player: number) => void} */
export function showTabs({ roster: { scenes, games = [], leader } }, manifest, player) {
  fill("scene", manifest.title, () => [`${manifest.title} ▾`]);
  fill("scenes", [scenes, games, manifest.title, leader === player], () => {
    const tabs = scenes.map((title, scene) => {
      const tab = button(title, () => switchScene(scene), games.includes(scene) ? "" : "demo");
      tab.prepend(tinted(element("small", `${scene + 1}`), leader === player ? theme.accent : theme.muted));
      setPressed(tab, title === manifest.title);
      return tab;
    });
    const demos = tabs.filter((tab) => tab.className);
    return [...tabs.filter((tab) => !tab.className), styled("span", "caption", "Demos"), ...demos];
  });
}

/**
 * Fills the line below the world, and its copy in the menu.
 * @param {Pick<Manifest, "hints">} manifest
 */
export function showHints({ hints = [] }) {
  const shown = hints.map(({ keys, touch, action }) => [usesTouch() ? touch : controlFor(keys), action]);
  // A button on the screen says what it does, and a phone is short of room.
  const needed = shown.filter(([control]) => !control.endsWith(" button"));
  for (const [id, list] of Object.entries({ hints: needed, controls: shown })) {
    fill(id, list, () => list.map(([control, action]) => element("span", element("kbd", control), action)));
  }
}

/** @param {string} keys as a manifest names them */
function controlFor(keys) {
  if (usesGamepad() && keys.includes("WASD")) return "Stick";
  return usesGamepad() && keys.includes("Space") ? "A" : withOwnKeys(keys);
}
