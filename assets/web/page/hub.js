// A hub's front page: a field for a code, and the games whose hosts have asked to be listed.

import { byId, element, fill, inputById } from "./dom.js";
import { destination } from "./links.js";
import { Listing } from "./listing.js";
import "./theme.js";

/**
 * @typedef {object} ListedGame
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

/** @type {Listing<ListedGame>} */
const listing = new Listing((game) => game.code);

/** @param {{item: ListedGame, closed: boolean}} row */
function gameRow({ item: { code, about, players, max_players, password, rtt_ms }, closed }) {
  const facts = `${players}/${max_players} · ${Math.round(roundTrip + rtt_ms)} ms${password ? " · locked" : ""}`;
  const link = element("a", about || code, element("small", closed ? "closed" : facts));
  if (!closed) link.setAttribute("href", encodeURIComponent(code));
  return link;
}

async function refresh() {
  /** @type {ListedGame[]} */
  let games = [];
  let remark = "Nobody has listed a game.";
  try {
    const began = performance.now();
    const response = await fetch("hub/games");
    roundTrip = Math.min(roundTrip, performance.now() - began);
    games = ((await response.json()).games ?? []).filter((/** @type {ListedGame} */ { game }) => game === GAME);
  } catch {
    remark = "The hub does not answer. This page keeps trying.";
  }
  const rows = listing.update(games);
  fill("games", [rows, roundTrip, remark], () => [...rows.map(gameRow), ...(games.length ? [] : [remark])]);
  setTimeout(refresh, REFRESH_EVERY);
}

const field = inputById("code");
const query = new URLSearchParams(location.search);

/**
 * Goes where the field's text leads, or says what is wrong with it.
 * @param {"assign" | "replace"} how
 */
function follow(how) {
  try {
    const url = destination(field.value, new URL(".", location.href), "play");
    // What came with a mangled link goes on with the mended one.
    url.search ||= `${query}`;
    url.hash ||= location.hash;
    location[how](url);
  } catch (error) {
    byId("status").textContent = /** @type {Error} */ (error).message;
  }
}

// The hub sends a browser here with a path that it does not know. Only its first word counts, which can name no other site.
const [word] = query.get("code")?.match(/[\w -]+/) ?? [];
query.delete("code");
if (word) {
  field.value = word;
  follow("replace");
}

byId("join").onsubmit = (event) => {
  event.preventDefault();
  follow("assign");
};
byId("pool").onsubmit = (event) => {
  event.preventDefault();
  location.assign(Object.assign(new URL("play", location.href), { search: `${query}`, hash: location.hash }));
};
fetch("rooms").then(
  (response) => (byId("pool").hidden = !response.ok),
  () => {}, // refresh says that the hub does not answer
);
byId("command").textContent = `game -host -listed -via ${new URL(".", location.href)}`;
refresh();
