// Reloads a page that was left open while the host was upgraded.

import { seat } from "./seat.js";

/** The least time between two reloads, in ms. It ends a loop between two hosts that take turns at one address. */
const RELOAD_GAP = 10_000;

/**
 * Returns the hash of all the page's files, which the host writes into index.html.
 * @param {Document} page
 */
const buildOf = (page) => page.querySelector("meta[name=build]")?.getAttribute("content");

/**
 * Asks the host for its page, and reloads if that is not this one. The reloaded page joins at once.
 * It never reloads twice in a row for one build, so a cache that holds on to the old page causes no loop.
 */
export async function reloadIfOutdated() {
  const build = await servedBuild();
  // The history's state outlasts a reload even where storage is forbidden.
  const last = history.state?.reload;
  if (!build || build === buildOf(document) || build === last?.build || Date.now() - last?.time < RELOAD_GAP) return;
  history.replaceState({ reload: { build, time: Date.now() } }, "");
  seat.wanted = true;
  location.reload();
}

/** Returns nothing if the host is out of reach, or if something else answers in its place. */
async function servedBuild() {
  try {
    const response = await fetch(location.href, { cache: "no-store" });
    return buildOf(new DOMParser().parseFromString(await response.text(), "text/html"));
  } catch {
    return undefined;
  }
}
