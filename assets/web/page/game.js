// The game in progress: the connection, and what the page keeps beside it.

import { connect } from "../net/index.js";
import { invitation } from "../net/link/invitation.js";
import { Contact } from "../scene/contact.js";
import { move } from "../scene/move.js";
import { predict, step } from "../scene/step.js";
import { gameURL, invited, room, setRoom, simulatedLink, watch } from "./address.js";
import { mayExposePassword, stopAskingForConsent } from "./consent.js";
import { sentence } from "./dom.js";
import { toast } from "./hud/toast.js";
import { News } from "./news.js";
import { Outbox } from "./outbox.js";
import { giveUpSeat, seat, storeSeat } from "./seat.js";
import { reloadIfOutdated } from "./upgrade.js";

/** @import {Frame, Refusal, Tuning} from "../net/index.js" */

/** Tells a player who was away too long, or whose host has died or was replaced. */
const NEW_SEAT = "Your seat expired or was given away, or its host has gone. You have joined anew";
/** How often the seat is stored, in ms, for a browser that is killed without a word. */
const STORE_EVERY = 5000;

export class Game {
  client;
  news = new News();
  contact = new Contact();
  outbox = new Outbox(seat.outgoing, (say) => command("Say", say));
  /** The latest. @type {Frame | undefined} */
  frame;
  /** The last welcome that has been acted on. @type {unknown} */
  #welcome;
  #seatsLost = 0;

  /** @param {{room: string, spectate: boolean, token: string, settings: Tuning}} options */
  constructor(options) {
    this.client = connect(gameURL(), {
      ...options,
      name: seat.name,
      password: seat.password,
      allowUnencrypted: () =>
        mayExposePassword("WebRTC does not reach the host, so the connection cannot be encrypted."),
      move,
      step,
      predict,
      dialer: invited ? invitation : undefined,
      heirDialer: invitation,
    });
  }

  /** Takes the next frame from the client, and acts on its events. */
  advance() {
    this.frame = this.client.frame();
    this.news.read(this.frame);
    if (this.frame.state === "playing" && this.client.welcome !== this.#welcome) this.#seated();
    this.outbox.update(this.frame, this.news.log);
    return this.frame;
  }

  #seated() {
    stopAskingForConsent();
    if (this.client.seat.lost > this.#seatsLost) {
      this.news.note(NEW_SEAT);
      toast(NEW_SEAT);
      reloadIfOutdated(); // the host may have been restarted, as another version
    }
    this.#welcome = this.client.welcome;
    this.#seatsLost = this.client.seat.lost;
    saveSeat();
  }
}

/** Undefined on the start screen. @type {Game | undefined} */
export let game;

/** Starts to connect. It throws if the URL asks for something impossible. */
export function startGame() {
  game = new Game({ room, spectate: watch, token: seat.token, settings: { link: simulatedLink() } });
  seat.wanted = true;
}

/** A spectator's second connection, which asks for a seat while the first goes on watching. @type {Game | undefined} */
let applicant;

/** Asks for a seat in the room that is being watched. */
export function takeSeat() {
  if (!game || applicant) return;
  const { token, settings, seat: place } = game.client;
  applicant = new Game({ room: place.room, spectate: false, token, settings });
}

/** Returns the game's next frame, and why it has ended if it has. */
export function advanceGame() {
  if (game && applicant?.client.welcome) {
    applicant.news.log = game.news.log;
    game.client.close(); // the host has ended it already
    [game, applicant] = [applicant, undefined];
    setRoom(room, false);
  } else if (applicant?.client.error) {
    toast(`${sentence(applicant.client.error.text)}. You go on watching`);
    applicant = undefined;
  }
  // The host's goodbye to the spectator may come before its welcome to the player.
  return { frame: game?.advance(), error: applicant ? null : game?.client.error };
}

/**
 * Ends the game. The seat's token is kept for the next try, unless the seat is surely gone.
 * @param {Refusal} reason
 */
export function stopGame({ code }) {
  // A client that closes says goodbye, which frees the seat, but only if it had reached the host.
  const left = game?.client.welcome && (code === "closed" || code === "page");
  seat.wanted = false;
  saveSeat();
  game?.client.close();
  applicant?.client.close();
  game = applicant = undefined;
  if (left || code === "kicked" || code === "replaced") giveUpSeat();
}

/**
 * Sends a command to the room, or says why it cannot.
 * @type {(type: string, value?: object) => void}
 */
export function command(type, value = {}) {
  try {
    game?.client.send(type, value);
  } catch (error) {
    toast(`Not sent: ${/** @type {Error} */ (error).message}`);
  }
}

/** The page is being closed, reloaded or left. */
let leaving = false;

function saveSeat() {
  if (game) seat.token = game.client.token;
  storeSeat(leaving);
}

setInterval(saveSeat, STORE_EVERY);
document.addEventListener("visibilitychange", saveSeat); // a phone may kill a hidden tab
for (const type of ["pagehide", "pageshow"]) {
  addEventListener(type, () => {
    leaving = type === "pagehide";
    saveSeat();
  });
}
