// The contract between the client and its transports.

/** @import {Conditions} from "./simulator.js" */

/**
 * The sending side of one connection. Its methods never call the receiver.
 * @typedef {object} Link
 * @property {(bytes: Uint8Array<ArrayBuffer>) => void} sendDatagram It may be lost, duplicated or reordered.
 * @property {(text: string) => void} sendMessage It arrives once and in order, and waits for the link to come up.
 * @property {() => void} close Messages that were sent get a moment to arrive.
 * @property {() => string} [transport] Names what carries datagrams at present.
 * @property {() => string} [path] "relay" if they pass through a hub, and else "direct".
 * @property {number} [answerWithin] The ms that a slow transport needs to bring a welcome. It may grow.
 * @property {number} [silence] The ms of silence that the client should bear, if a new link is dear.
 */

/**
 * Takes what arrives on one connection.
 * @typedef {object} Receiver
 * @property {(bytes: Uint8Array) => void} datagram
 * @property {(text: string) => void} message
 * @property {(why?: string) => void} closed The link ended by itself, or never came up.
 */

/**
 * Starts a connection and returns at once. conditions gives the simulated network that is wanted at the moment.
 * @typedef {(receiver: Receiver, conditions: () => Conditions) => Link} Dialer
 */

/** How long a closed link may take to deliver its last messages, in ms. */
export const LINGER = 500;
/** Bytes that wait to be sent, past which datagrams are dropped: they would be stale on arrival. */
export const MAX_BACKLOG = 1 << 14;

/**
 * Dials an address that this client has no way to, and so never gets an answer.
 * @type {Dialer}
 */
export const nowhere = () => ({ sendDatagram() {}, sendMessage() {}, close() {} });
