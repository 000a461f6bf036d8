// A hub's front page: a field for a code, and the games whose hosts have asked to be listed.

import { byId, element, fill, inputById } from "./dom.js";
import "./theme.js";

/**
 * @typedef {object} Listing
 * @property {string} code
 * @property {string} game
 * @property {string} [about]
 * @property {number} players
 * @property {number} max_players
 * @property {boolean} [password]
 * @property {number} rtt_ms between the hub and the host
 */

/** A hub serves any game, and this page can play only its own. */
const GAME = "hindsight";
/** In ms. */
const REFRESH_EVERY = 3000;

/** The shortest request to the hub so far, in ms. Longer ones had to connect, or waited for something. */
let roundTrip = Infinity;

/** @param {Listing} listing */
function row({ code, about, players, max_players, password, rtt_ms }) {
  const facts = `${players}/${max_players} · ${Math.round(roundTrip + rtt_ms)} ms${password ? " · locked" : ""}`;
  const link = element("a", about || code, element("small", facts));
  link.setAttribute("href", encodeURIComponent(code));
  return link;
}

async function refresh() {
  try {
    const began = performance.now();
    const response = await fetch("hub/games");
    roundTrip = Math.min(roundTrip, performance.now() - began);
    /** @type {Listing[]} */
    const games = ((await response.json()).games ?? []).filter((/** @type {Listing} */ { game }) => game === GAME);
    fill("games", [games, roundTrip], () => (games.length ? games.map(row) : ["Nobody has listed a game."]));
  } catch {
    fill("games", null, () => ["The hub does not answer."]);
  }
  setTimeout(refresh, REFRESH_EVERY);
}

byId("join").onsubmit = (event) => {
  event.preventDefault();
  const typed = inputById("code").value.replace(/^.*\//, ""); // a whole invitation will do
  const code = typed.replace(/[\s-]/g, "").toUpperCase();
  if (/^[2-9][0-9A-Z]{11}$/.test(code)) location.assign(code.replace(/(....)(?=.)/g, "$1-"));
  else byId("status").textContent = "A code has 12 letters and digits, as in 7K3M-9XPD-4RTW.";
};
byId("pool").onsubmit = (event) => {
  event.preventDefault();
  location.assign(`play${location.search}`);
};
fetch("rooms").then(
  (response) => (byId("pool").hidden = !response.ok),
  () => {}, // refresh says that the hub does not answer
);
byId("command").textContent = `game -host -listed -via ${new URL(".", location.href)}`;
refresh();
