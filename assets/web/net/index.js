// The JavaScript client of a Hindsight host. It learns the game's fields from the host, so it serves any game.
//
//   import { connect } from "./net/index.js";
//
//   const client = connect("/ws", { name: "Ann" });
//   requestAnimationFrame(function draw() {
//     client.setInput({ Up: keys.has("ArrowUp") });
//     for (const entity of client.frame().entities) paint(entity.X, entity.Y);
//     requestAnimationFrame(draw);
//   });
//
// The folders have the names of the Go packages in netcode/internal that do the same jobs.

import { Machine } from "./client/machine.js";
import { bridge } from "./link/bridge.js";
import { impair } from "./link/impair.js";
import { nowhere } from "./link/link.js";

/** @typedef {import("./client/events.js").GameEvent} GameEvent */
/** @typedef {import("./client/controls.js").Input} Input */
/** @typedef {import("./client/view.js").Frame} Frame */
/** @typedef {import("./client/settings.js").Settings} Settings */
/** @typedef {import("./client/settings.js").Tuning} Tuning */
/** @typedef {ReturnType<Machine["stats"]>} Stats */
/** @typedef {import("./diagnose/totals.js").Totals} Totals */
/** @typedef {import("./link/simulator.js").Conditions} Conditions */
/** @typedef {import("./predict/forecaster.js").Move} Move */
/** @typedef {import("./predict/forecaster.js").Predict} Predict */
/** @typedef {import("./predict/forecaster.js").Step} Step */
/** @typedef {import("./predict/world.js").World} World */
/** @typedef {import("./tables/tables.js").Table} Table */
/** @typedef {import("./tiles/grid.js").Grid} Grid */
/** @typedef {import("./timeline/draw.js").Drawing} Drawing */
/** @typedef {import("./schema/struct.js").Entity} Entity */
/** @typedef {import("./schema/struct.js").Values} Values */
/** @typedef {import("./wire/message.js").Json} Json */
/** @typedef {import("./wire/message.js").Refusal} Refusal */
/** @typedef {import("./wire/message.js").Welcome} Welcome */

/** @typedef {(url: URL) => import("./link/link.js").Dialer} Transport */

/**
 * @typedef {object} LinkOptions
 * @property {boolean} [datagrams] false keeps the client on the WebSocket.
 * @property {import("./link/bridge.js").Consent} [allowUnencrypted] Lets a password or join data go by plain ws://
 *   where WebRTC fails. Without it the client ends with the code "unencrypted".
 * @property {Transport} [dialer] To join through a hub: link/invitation.js's function, with the invitation as the URL.
 * @property {Transport} [heirDialer] The same function, to follow an heir that is behind a hub when the host was not.
 */

/** @typedef {import("./client/machine.js").JoinOptions & LinkOptions} Options */

/**
 * One player's end of a game. It does its networking by itself, also while no frames are drawn. When the link
 * breaks it tries for 40 seconds to resume the seat.
 * @typedef {Omit<RunningMachine, "step" | "run">} Client
 */

/** A machine on the real clock, with a timer that steps it until it ends. */
class RunningMachine extends Machine {
  /** It is false while the session runs on a plain WebSocket, which anyone on the path can read. */
  encrypted = true;

  run() {
    if (!this.error) setTimeout(() => this.run(), this.step());
  }

  /** @param {Input} input */
  setInput(input) {
    super.setInput(input);
    this.step(); // a timer may fire several ms late, and a frame is a chance to send on time
  }
}

/**
 * Joins a game, and returns at once: frames say how it goes, and `error` why it ended. It throws a RangeError for a
 * setting that is out of range.
 * @param {string | URL} url The host's WebSocket. It may be relative to the page, and http stands for ws.
 * @param {Options} [options]
 * @returns {Client}
 */
export function connect(url, options = {}) {
  const address = socketURL(url);
  /** @param {URL} to */
  const direct = (to) =>
    bridge(to, {
      webRTC: options.datagrams !== false,
      consent: to.protocol === "wss:" || !(options.password || options.joinData) || (options.allowUnencrypted ?? false),
      chosen: (encrypted) => (machine.encrypted = encrypted),
    });
  const dial = impair((options.dialer ?? direct)(address));
  /** @type {RunningMachine} */
  const machine = new RunningMachine({
    ...options,
    dial,
    follow(heir, host) {
      const hostname = host?.address.replace(/:\d+$/, "") ?? address.hostname;
      const to = heir.invitation || `ws://${heir.address.replace(/^:/, `${hostname}:`)}/ws`;
      const transport = heir.invitation ? (options.dialer ?? options.heirDialer) : direct;
      return transport && URL.canParse(to) ? impair(transport(socketURL(to))) : nowhere;
    },
    now: () => performance.now(),
  });
  machine.run();
  return machine;
}

/** @param {string | URL} url */
function socketURL(url) {
  const address = new URL(url, globalThis.location?.href);
  address.protocol = address.protocol.replace("http", "ws");
  address.hash = ""; // a WebSocket's URL may have none
  return address;
}
