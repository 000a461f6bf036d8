// The host's messages about the connection: JSON objects with one member set.

import { columnsOf, MAX_STRING_BYTES } from "./text.js";
import { byteLength, MAX_FIELDS, MAX_MESSAGE_BYTES, TICK_RATE, validTick } from "./wire.js";

/**
 * A value of the game's own, as the host sent it. Its shape is not checked.
 * @typedef {any} Json
 */

/**
 * Why a connection ended. The code is for programs, and the text for players.
 * @typedef {{code: string, text: string}} Refusal
 */

/**
 * One integer of an entity or an input.
 * @typedef {object} Field
 * @property {string} name
 * @property {string} blend What it does between two snapshots: "hold", "linear", "angle" or "rotation".
 * @property {number} scale The integer is the value times this, rounded.
 * @property {number} min The bounds of the integer.
 * @property {number} max
 * @property {boolean} owner It is zero for all but the entity's owner.
 * @property {number} bytes If not 0, a string of at most that length starts here.
 */

/**
 * The host's answer to a good hello.
 * @typedef {object} Welcome
 * @property {number} player
 * @property {string} name
 * @property {string} room
 * @property {string} token Resumes the seat.
 * @property {boolean} resumed
 * @property {boolean} spectator
 * @property {number} tickRate Ticks a second.
 * @property {number} rate Snapshots a second.
 * @property {number} seq Close to the first snapshot's, whose header has only the low 16 bits.
 * @property {number} tick Likewise.
 * @property {Field[]} entity
 * @property {Field[]} input
 * @property {boolean} idle The client may send its inputs in batches while its player does nothing.
 * @property {Shape[]} events The types of the game's events.
 * @property {string[]} commands The names of the types of its commands.
 * @property {number} position How many numbered messages lie before those of this connection.
 * @property {number} taken How many commands the seat has taken.
 * @property {number} term Counts the room's handovers.
 * @property {boolean} rewound The last of those went on from a moment before a crash.
 */

/**
 * The player who hosts when the host goes. Its address or its invitation is set; an address that is only a port is on
 * the host's machine. ticket is the token of this client's seat there.
 * @typedef {{name: string, key: string, address: string, invitation: string, ticket: string}} Heir
 */

/**
 * The names in the JSON of a type: those of a struct's members, or of a list's item. An optional member may be absent.
 * @typedef {{name: string, optional: boolean, members: Shape[], item: Shape | null}} Shape
 */

/**
 * An event, or the set-up of a scene. An epoch lasts from one set-up to the next. An event of a step has a
 * subject, and the number of the player's last step; in others both are 0.
 * @typedef {{type: string, value: Json, epoch: number, tick: number, subject: number, input: number}} Payload
 */

/**
 * The host's word that it sends less: what the line carries in bits a second, and the ms between snapshots. Each is
 * 0 while there is nothing to tell.
 * @typedef {{bandwidth: number, gap: number}} Flow
 */

/** @typedef {{bye?: Refusal, welcome?: Welcome, flow?: Flow, succession?: {heir: Heir}}} Message */

const MAX_ENTITY_FIELDS = 128;
const MIN_TICK_RATE = 10;
const MAX_TICK_RATE = 128;
const MAX_SNAPSHOT_RATE = 64;
/** Keeps the value of every integer finite. */
const MIN_SCALE = 1e-9;
const MAX_REFUSAL_LENGTH = 200;

// A shape is an example of a value, from which conform takes its members and their types.
const INTEGER = 0;
const NUMBER = 0.5;
const ANYTHING = null;
const FIELD_SHAPE = { name: "", blend: "", scale: NUMBER, min: INTEGER, max: INTEGER, owner: false, bytes: INTEGER };
const TYPE_SHAPE = { name: "", optional: false, members: [ANYTHING], item: ANYTHING };
const MESSAGE_SHAPES = {
  bye: { code: "", text: "" },
  welcome: {
    player: INTEGER,
    name: "",
    room: "",
    token: "",
    resumed: false,
    spectator: false,
    tickRate: INTEGER,
    rate: INTEGER,
    seq: INTEGER,
    tick: INTEGER,
    entity: [FIELD_SHAPE],
    input: [FIELD_SHAPE],
    idle: false,
    events: [ANYTHING],
    commands: [""],
    position: INTEGER,
    taken: INTEGER,
    term: INTEGER,
    rewound: false,
  },
  succession: { heir: { name: "", key: "", address: "", invitation: "", ticket: "" } },
  flow: { bandwidth: INTEGER, gap: INTEGER },
};

/**
 * Reads a message. One of an unknown kind gives no member. It throws an Error that says how the host has broken the
 * protocol.
 * @param {string} text
 * @returns {Message}
 */
export function parseMessage(text) {
  if (byteLength(text) > MAX_MESSAGE_BYTES) throw new Error("a message is too large");
  /** @type {Message} */
  let message;
  try {
    const sent = JSON.parse(text) ?? {};
    conform(sent, {});
    const present = Object.entries(MESSAGE_SHAPES).filter(([kind]) => (sent[kind] ?? null) !== null);
    message = conform(sent, Object.fromEntries(present));
    if (message.welcome) message.welcome.events = message.welcome.events.map(conformType);
  } catch {
    throw new Error("a message is not the JSON that the protocol expects");
  }
  const { bye, welcome } = message;
  if (bye) {
    bye.text = plainLine(bye.text) || "the host ended the connection";
  } else if (welcome) {
    welcome.tickRate ||= TICK_RATE;
    if (!validWelcome(welcome)) throw new Error("its welcome makes no sense");
  }
  return message;
}

/** @type {(value: Json) => Shape} */
function conformType(value) {
  const type = conform(value, TYPE_SHAPE);
  return { ...type, members: type.members.map(conformType), item: type.item === null ? null : conformType(type.item) };
}

/**
 * Does what Go's json.Unmarshal does with a struct: returns the members that the shape has, with zero values
 * for those that are missing, and throws if one has another type.
 * @type {(value: Json, shape: Json) => Json}
 */
function conform(value, shape) {
  if (shape === ANYTHING) return value ?? null;
  const isList = Array.isArray(shape);
  value ??= isList ? [] : shape.constructor();
  const sameType = typeof value === typeof shape && Array.isArray(value) === isList;
  if (!sameType || (shape === INTEGER && !Number.isInteger(value))) throw new TypeError("wrong type");
  if (isList) return value.map((/** @type {unknown} */ item) => conform(item, shape[0]));
  if (typeof shape !== "object") return value;
  return Object.fromEntries(Object.keys(shape).map((key) => [key, conform(value[key], shape[key])]));
}

/** @param {Welcome} welcome */
function validWelcome({ tickRate, rate, seq, tick, entity, input, position, taken }) {
  return (
    validTick(position) &&
    validTick(taken) &&
    tickRate >= MIN_TICK_RATE &&
    tickRate <= MAX_TICK_RATE &&
    rate >= 1 &&
    rate <= Math.min(tickRate, MAX_SNAPSHOT_RATE) &&
    validTick(seq) &&
    validTick(tick) &&
    entity.length <= MAX_ENTITY_FIELDS &&
    input.length <= MAX_FIELDS &&
    entity.every(validField) &&
    input.every(validField) &&
    [entity, input].every(wholeRotations)
  );
}

/**
 * Reports whether each rotation has its four fields.
 * @param {Field[]} fields
 */
function wholeRotations(fields) {
  for (let i = 0; i < fields.length; i += columnsOf(fields[i])) {
    if (fields[i].blend !== "rotation") continue;
    if (fields.slice(i, i + 4).filter(({ blend, bytes }) => blend === "rotation" && !bytes).length < 4) return false;
    i += 3;
  }
  return true;
}

/** @type {(field: Field, index: number, fields: Field[]) => boolean} */
function validField(field, index, fields) {
  const { scale, blend, bytes } = field;
  const fits = bytes >= 0 && bytes <= MAX_STRING_BYTES && index + columnsOf(field) <= fields.length;
  return fits && scale >= MIN_SCALE && scale < Infinity && ["hold", "linear", "angle", "rotation"].includes(blend);
}

/** Matches a flag that is made of tag characters, to keep it, or else an invisible character. */
const INVISIBLE = /(\u{1F3F4}[\u{E0030}-\u{E007A}]{3,7}\u{E007F})|(?![\u200c\u200d])[\p{Cc}\p{Cf}]/gu;

/**
 * Returns a text as one short line without invisible characters, except the joiners that some scripts need.
 * @param {string} text
 */
export function plainLine(text) {
  const visible = text.replace(/\s+/g, " ").replace(INVISIBLE, "$1");
  return [...visible.trim()].slice(0, MAX_REFUSAL_LENGTH).join("");
}
