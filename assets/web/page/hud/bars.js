// The scenes' tabs above the world, and the controls' hints below it.

import { usesTouch } from "../controls/device.js";
import { button, element, fill, setPressed, tinted } from "../dom.js";
import { game } from "../game.js";
import { theme } from "../theme.js";
import { toast } from "./toast.js";

/**
 * @import {Manifest} from "../../scene/messages.js"
 * @import {News} from "../news.js"
 */

/**
 * Asks the host for a scene, or says who may. The scene on show is left running.
 * @param {number} scene from 0
 */
export function switchScene(scene) {
  if (!game?.frame) return;
  const { client, news, frame } = game;
  const leader = news.member(news.roster.leader);
  const title = news.roster.scenes[scene];
  if (!leader || !title || title === frame.setup.title) return;
  if (leader.player !== frame.player) return toast(`${leader.name} picks the scene`);
  try {
    client.send("Switch", { scene });
  } catch (error) {
    toast(`Not sent: ${/** @type {Error} */ (error).message}`);
  }
}

/** @type {(news: News, manifest: Manifest, player: number) => void} */
export function showTabs({ roster }, manifest, player) {
  const leads = roster.leader === player;
  fill("scenes", [roster.scenes, manifest.title, leads], () =>
    roster.scenes.map((title, scene) => {
      const tab = button(title, () => switchScene(scene));
      tab.prepend(tinted(element("small", `${scene + 1}`), leads ? theme.accent : theme.muted));
      setPressed(tab, title === manifest.title);
      return tab;
    }),
  );
}

/**
 * Fills the line below the world, and its copy in the menu.
 * @param {Pick<Manifest, "hints">} manifest
 */
export function showHints({ hints = [] }) {
  const device = usesTouch() ? "touch" : "keys";
  for (const id of ["hints", "help"]) {
    fill(id, [hints, device], () => hints.map((hint) => element("span", element("kbd", hint[device]), hint.action)));
  }
}
