/**
 * These are the types of Go's package scene.
 * @typedef {{player: number, name: string, bot?: boolean, away?: boolean}} Member
 * @typedef {{kind: string, x: number, y: number, player: number, strength?: number}} Effect
 */

/** An event older than this, in ms, has waited while no frames were drawn. It is not seen or heard. */
const STALE = 250;
const MAX_EFFECTS = 96;

/** How a room stands, as far as its events have told. */
export class News {
  /** @type {{room?: string, members: Member[], leader?: number, scenes: string[]}} */
  roster = { members: [], scenes: [] };
  /** @type {{round?: number, phase?: string, ends?: number, scores?: {player: number, points: number, wins?: number}[], winners?: number[]}} */
  board = {};
  /** @type {number[]} */
  pings = [];
  /** On the round's clock. */
  seconds = 0;
  /** @type {Frame["events"]} */
  fresh = [];
  /** The latest. @type {(Effect & {born: number})[]} */
  effects = [];
  #time = 0;
  #scene = "";

  /** Give it every frame, once. @param {Frame} frame */
  read(frame) {
    if (frame.time < this.#time) this.effects = []; // the host was restarted
    if (frame.setup?.name !== this.#scene) this.board = {}; // the new scene may have no rounds
    this.#time = frame.time;
    this.#scene = frame.setup?.name;
    this.fresh = frame.events.filter((event) => frame.time - event.time < STALE);
    for (const { type, value } of frame.events) {
      if (type === "Roster") this.roster = value;
      if (type === "Board") this.board = value;
      if (type === "Pings") this.pings = value.ms ?? [];
    }
    for (const { type, value, time } of this.fresh) {
      if (type === "Effect" && this.effects.push({ ...value, born: time }) > MAX_EFFECTS) this.effects.shift();
    }
    this.seconds = Math.max(0, Math.ceil(((this.board.ends ?? 0) - frame.time) / 1000));
  }

  /** @param {number} [player] */
  member(player) {
    return this.roster.members.find((member) => member.player === player);
  }
}
