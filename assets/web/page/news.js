// How a room stands, as far as its events have told. See game/session/news.go.

/**
 * @import {Frame} from "../net/index.js"
 * @import {Board, Effect, Line, Moderation, Roster, Terms} from "../scene/messages.js"
 */

/** @typedef {Line & {time: number}} LogLine A line with its server time in ms. */

/** An event older than this, in ms, has waited while no frames were drawn. It is not seen or heard. */
export const STALE = 250;
const MAX_EFFECTS = 96;
const MAX_LOG = 100;

export class News {
  /** @type {Roster} */
  roster = { members: [], scenes: [] };
  /** @type {Board} */
  board = {};
  /** Undefined in a demo. @type {Terms | undefined} */
  terms;
  /** @type {Moderation} */
  moderation = {};
  /** Round trips in ms. That of player n is at index n - 1. @type {number[]} */
  pings = [];
  /** The whole seconds that are left of the match's phase. */
  seconds = 0;
  /** The last lines of chat, oldest first. A change makes a new array. @type {LogLine[]} */
  log = [];
  /** This frame's events, less the stale ones. @type {Frame["events"]} */
  fresh = [];
  /** The latest effects, oldest first, each with its server time. @type {(Effect & {born: number})[]} */
  effects = [];
  #time = 0;
  #scene = "";

  /**
   * Takes in a frame. Give it every frame, once.
   * @param {Frame} frame
   */
  read(frame) {
    if (frame.time < this.#time) {
      // The host was restarted, and its time starts again.
      this.effects = [];
      this.log = this.log.map((line) => ({ ...line, time: 0 }));
    }
    if (frame.setup?.name !== this.#scene) [this.board, this.terms] = [{}, undefined]; // the new scene may be a demo
    this.#time = frame.time;
    this.#scene = frame.setup?.name;

    for (const { type, value, time } of frame.events) {
      if (type === "Roster") this.roster = value;
      if (type === "Board") this.board = value;
      if (type === "Terms") this.terms = value;
      if (type === "Moderation") this.moderation = value;
      if (type === "Pings") this.pings = value.ms ?? [];
      if (type === "Line") this.log = [...this.log, { ...value, time }].slice(-MAX_LOG);
      if (type === "Recap") this.log = (value.lines ?? []).slice(-MAX_LOG);
    }
    this.fresh = frame.events.filter((event) => frame.time - event.time < STALE);
    for (const { type, value, time } of this.fresh) {
      if (type === "Effect") this.effects.push({ ...value, born: time });
      if (this.effects.length > MAX_EFFECTS) this.effects.shift();
    }
    this.seconds = Math.max(0, Math.ceil(((this.board.ends ?? 0) - frame.time) / 1000));
  }

  /** Adds a notice of the page's own to the log. @param {string} text */
  note(text) {
    this.log = [...this.log, { text, time: this.#time }].slice(-MAX_LOG);
  }

  /** @param {number} [player] */
  member(player) {
    return this.roster.members.find((member) => member.player === player);
  }
}
