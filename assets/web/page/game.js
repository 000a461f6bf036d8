// The game in progress: the connection, and what the page keeps beside it.

import { connect } from "../net/index.js";
import { invitation } from "../net/link/invitation.js";
import { Contact } from "../scene/contact.js";
import { move } from "../scene/move.js";
import { gameURL, invited, room, simulatedLink, watch } from "./address.js";
import { News } from "./news.js";
import { Outbox } from "./outbox.js";
import { giveUpSeat, seat, storeSeat } from "./seat.js";
import { reloadIfOutdated } from "./upgrade.js";

/** @import {Frame, Refusal} from "../net/index.js" */

/** Tells a player whose host has died or was replaced, or who was away too long. */
const NEW_SEAT = "Your seat or its host is gone, so you have joined anew";

export class Game {
  client = connect(gameURL(), {
    name: seat.name,
    password: seat.password,
    token: seat.token,
    room,
    spectate: watch,
    move,
    dialer: invited ? invitation : undefined,
    settings: { link: simulatedLink() },
  });
  news = new News();
  contact = new Contact();
  outbox = new Outbox(seat.outgoing, (say) => this.client.send("Say", say));
  /** The latest. @type {Frame | undefined} */
  frame;

  /** Takes the next frame from the client, and acts on its events. */
  advance() {
    const before = this.frame?.state;
    this.frame = this.client.frame();
    this.news.read(this.frame);
    if (before === "reconnecting" && this.frame.state === "playing" && !this.client.seat?.resumed) {
      this.news.log = [...this.news.log, { text: NEW_SEAT, time: this.frame.time }];
    }
    this.outbox.update(this.frame, this.news);
    this.noteToken();
    return this.frame;
  }

  /** Copies the client's token to the seat. */
  noteToken() {
    const { token } = this.client;
    if (token === seat.token) return;
    // One seat in place of another: the host may have been restarted, as another version.
    if (seat.token) reloadIfOutdated();
    seat.token = token;
  }
}

/** Undefined in the lobby. @type {Game | undefined} */
export let game;

/** Starts to connect. It throws if the URL asks for something impossible. */
export function startGame() {
  game = new Game();
  seat.wanted = true;
}

/**
 * Ends the game. The seat's token is kept for the next try, unless the seat is surely gone.
 * @param {Refusal} reason
 */
export function stopGame({ code }) {
  // A client that closes says goodbye, which frees the seat, but only if it had reached the host.
  const left = game?.client.welcome && (code === "closed" || code === "page");
  game?.client.close();
  game = undefined;
  seat.wanted = false;
  if (left || code === "kicked" || code === "replaced") giveUpSeat();
}

// A hidden tab draws no frames, and may have been given another seat since its last.
addEventListener("pagehide", () => {
  if (game) seat.token = game.client.token;
  storeSeat();
});
