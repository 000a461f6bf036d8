// Joins a hub's pool of hosts. It remembers the host, so that a resume goes back there, and asks for another when that
// one turns the player away. netcode/hub/internal/pool/player.go does the same.
//
// The tokens that the client sees begin with the host's code. So whoever keeps a token across a reload keeps the host too.

/** @import {Dialer, Link, Receiver} from "./link.js" */

/**
 * Starts a link through the hub. placed is told the code of the host that the hub has picked.
 * @typedef {(receiver: Receiver, wish: Record<string, string>, placed: (host: string) => void) => Link} Ask
 */

/** How many hosts in a row may turn a player away before it is told. */
const MAX_MOVES = 4;
/** The name of one host's numbered room, as in "1@7K3M-9XPD". Any other room will do once that has gone. */
const NUMBERED = /^\d+@.{9}$/;

/**
 * @param {Ask} ask
 * @param {number} answerWithin as in Link
 * @returns {Dialer}
 */
export function pool(ask, answerWithin) {
  /** The host that has turned the player away, and whose token is of no use. */
  let left = "";
  let moves = 0;

  /** @type {(code: string, room: string) => boolean} */
  const mayMove = (code, room) => {
    const closing = code === "draining" || code === "shutdown";
    const taken = code === "full" || code === "locked";
    return (room ? closing && NUMBERED.test(room) : closing || taken) && ++moves <= MAX_MOVES;
  };

  return (receiver) => {
    /** @type {Link | undefined} */
    let link;

    /** @param {{room?: string, token?: string, spectate?: boolean}} hello */
    const dial = (hello) => {
      const { room = "", spectate } = hello;
      const [seatAt = "", token] = (hello.token ?? "").split("/");
      let host = seatAt === left ? "" : seatAt;
      let welcomed = false;
      const wish = { host, room: left && !host && NUMBERED.test(room) ? "" : room, spectate: spectate ? "1" : "" };

      /** @param {string} text */
      const message = (text) => {
        const { welcome, bye } = /"(welcome|bye)"/.test(text) ? parse(text) : {};
        if (welcome) {
          [welcomed, moves, left] = [true, 0, ""];
          receiver.message(JSON.stringify({ welcome: { ...welcome, token: `${host}/${welcome.token}` } }));
        } else if (bye && !bye.ofHub && mayMove(bye.code, room)) {
          left = seatAt || host;
          link?.close();
          if (welcomed) {
            left = host;
            receiver.closed();
          } else dial(hello);
        } else receiver.message(text);
      };
      const current = ask(
        {
          datagram: receiver.datagram,
          message: (text) => link === current && message(text),
          closed: (why) => link === current && receiver.closed(why),
        },
        wish,
        (code) => (host = code),
      );
      link = current;
      link.sendMessage(JSON.stringify({ hello: { ...hello, token } }));
    };

    return {
      answerWithin,
      transport: () => "webrtc",
      path: () => link?.path?.() ?? "direct",
      sendDatagram: (bytes) => link?.sendDatagram(bytes),
      // The first message is the hello, which says what to ask of the hub.
      sendMessage: (text) => (link ? link.sendMessage(text) : dial(JSON.parse(text).hello)),
      close: () => link?.close(),
    };
  };
}

/**
 * A message that is no JSON is for the client to refuse.
 * @type {(text: string) => {welcome?: {token: string}, bye?: {code: string, ofHub?: boolean}}}
 */
function parse(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}
