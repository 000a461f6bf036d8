// What the page's URL says: where the game is, and how to join it.

const query = new URLSearchParams(location.search);

/** Whether the page is an invitation, served by a hub. game/session/hub.go has the twin of this pattern. */
export const invited = /\/([2-9]([a-z\d-]|%20){9,16}|play)$/i.test(location.pathname);

/** The invitation, or else the game's WebSocket. That is relative to the page, which may lie under a proxy's prefix. */
export const gameURL = () => (invited ? location.href : "ws");

/** The room to join, or "" for the first with a free seat. */
export let room = query.get("room") ?? "";
/** Whether to watch, without taking a seat. */
export let watch = !["0", "false", null].includes(query.get("watch"));
export const givenName = query.get("name") ?? "";
export const joinsAtOnce = givenName !== "";

/** Whether there is a list of rooms beside the page. An invitation to one host has none. */
export const listsRooms = /\/(play|index\.html)?$/.test(location.pathname);

/**
 * Changes the room to join, in the URL too, so that a reload returns to it.
 * @type {(name: string, asSpectator: boolean) => void}
 */
export function setRoom(name, asSpectator) {
  [room, watch] = [name, asSpectator];
  const url = new URL(location.href);
  for (const [key, value] of Object.entries({ room, watch: watch ? "1" : "" })) {
    if (value) url.searchParams.set(key, value);
    else url.searchParams.delete(key);
  }
  history.replaceState(history.state, "", url);
}

/** Returns the URL that lets a friend into a room. @type {(name: string) => string} */
export const linkTo = (name) => `${location.origin}${location.pathname}?${new URLSearchParams({ room: name })}`;

/** The most that lag and jitter may be, in ms. */
const MAX_LAG = 5000;

/** Returns the simulated link that the URL asks for. It throws on a bad value, with a message for the player. */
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
  const given = query.get(name) ?? "0";
  const value = Number(new RegExp(`^([\\d.]+)(${unit})?$`).exec(given)?.[1]);
  if (value <= most) return value;
  throw new Error(`${name}=${given} in the address makes no sense: give a number from 0 to ${most} (${unit})`);
}
