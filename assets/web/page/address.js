// What the page's URL says: where the game is, and how to join it.

const query = new URLSearchParams(location.search);
/** A browser sends the part after the "#" to nobody, so that is the place for a room's code. */
const fragment = new URLSearchParams(location.hash.slice(1));

/** Returns a parameter, less what a chat has put after the link. @param {string} name */
const parameter = (name) => (fragment.get(name) ?? query.get(name))?.replace(/[.,!?)\]>"'/]+$/, "");

const lastSegment = location.pathname.slice(location.pathname.lastIndexOf("/") + 1).replaceAll("%20", " ");

/** Whether the page is served by a hub, for an invitation or for its pool. A host's page is a folder. */
export const invited = !["", "index.html"].includes(lastSegment);
/** The invitation's code as it stands in the URL, or "". */
export const invitationCode = invited && !/^play$/i.test(lastSegment) ? lastSegment : "";

/** The invitation, or else the game's WebSocket. That is relative to the page, which may lie under a proxy's prefix. */
export const gameURL = () => (invited ? location.pathname + regionQuery() : "ws");

/** Returns the query that tells a hub's pool which hosts to prefer, or "". */
export function regionQuery() {
  const region = parameter("region");
  return region ? `?${new URLSearchParams({ region })}` : "";
}

/** The room to join, or "" for the first with a free seat. */
export let room = parameter("room") ?? "";
/** Whether to watch, without taking a seat. */
export let watch = !["0", "false", undefined].includes(parameter("watch"));
export let givenName = query.get("name") ?? "";

// A link that differs only after the "#" loads no page by itself.
addEventListener("hashchange", () => location.reload());

/**
 * Changes the room to join, in the URL too, so that a reload returns to it.
 * @type {(name: string, asSpectator: boolean) => void}
 */
export function setRoom(name, asSpectator) {
  [room, watch] = [name, asSpectator];
  query.delete("room");
  query.delete("watch");
  for (const [key, value] of Object.entries({ room, watch: watch ? "1" : "" })) {
    if (value) fragment.set(key, value);
    else fragment.delete(key);
  }
  rewrite();
}

/** Puts a new name in place of the one that the URL gives, if it gives one. @param {string} name */
export function renameInURL(name) {
  if (!query.has("name")) return;
  givenName = name;
  query.set("name", name);
  rewrite();
}

function rewrite() {
  const url = Object.assign(new URL(location.href), { search: `${query}`, hash: `${fragment}` });
  history.replaceState(history.state, "", url);
}

/** Returns the URL that lets a friend into a room. @type {(name: string) => string} */
export const linkTo = (name) =>
  `${location.origin}${location.pathname}${name && `#${new URLSearchParams({ room: name })}`}`;

/** The most that lag and jitter may be, in ms. */
const MAX_LAG = 5000;

/** Returns the simulated link that the URL asks for. It throws once on a bad value, with a message for the player. */
export function simulatedLink() {
  return {
    lag: readNumber("lag", MAX_LAG, "ms"),
    jitter: readNumber("jitter", MAX_LAG, "ms"),
    loss: readNumber("loss", 100, "%") / 100,
  };
}

/**
 * Reads a parameter from 0 to most, which may be followed by its unit.
 * @type {(name: string, most: number, unit: string) => number}
 */
function readNumber(name, most, unit) {
  const given = query.get(name)?.replace(/[.,)/]+$/, "") ?? "0";
  const value = Number(new RegExp(`^([\\d.]+)(${unit})?$`).exec(given)?.[1]);
  if (value <= most) return value;
  query.delete(name);
  rewrite();
  const range = `give a number from 0 to ${most} (${unit})`;
  throw new Error(`${name}=${given} in the address makes no sense: ${range}, or play without it`);
}
