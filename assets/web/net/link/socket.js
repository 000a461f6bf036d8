import { MAX_BACKLOG } from "./link.js";

/** @import {Link, Receiver} from "./link.js" */

/** After a failure, a socket is opened without asking first at most this often, in ms. See webSocket. */
const BLIND_EVERY = 10_000;

/**
 * Returns the dialer of a WebSocket. Its text frames are messages, and its binary ones datagrams.
 *
 * Firefox holds a new socket back for longer after each that has failed, up to a minute (RFC 6455, 7.2.3), which would
 * outlast the seat. So after a failure the dialer waits until the host answers a plain request, which has no such
 * penalty. Now and then it does not ask, in case the page's security policy forbids the request.
 * @type {(url: string | URL) => (receiver: Receiver) => Link}
 */
export function webSocket(url) {
  /** When the last socket was made, if it has not opened. */
  let triedAt = -Infinity;

  return (receiver) => {
    /** @type {WebSocket | undefined} */
    let socket;
    /** @type {string[]} */
    const beforeOpen = [];
    const closing = new AbortController();

    function open() {
      if (closing.signal.aborted) return;
      triedAt = performance.now();
      try {
        socket = new WebSocket(url);
      } catch (error) {
        return queueMicrotask(() => receiver.closed(forbidden(url, error)));
      }
      socket.binaryType = "arraybuffer";
      socket.onopen = () => {
        triedAt = -Infinity;
        for (const text of beforeOpen.splice(0)) socket?.send(text);
      };
      socket.onmessage = ({ data }) => {
        if (typeof data === "string") receiver.message(data);
        else receiver.datagram(new Uint8Array(data));
      };
      socket.onclose = () => receiver.closed();
    }

    if (performance.now() - triedAt > BLIND_EVERY) open();
    else answers(url, closing.signal).then((up) => (up ? open() : closing.signal.aborted || receiver.closed()));

    return {
      transport: () => "websocket",
      sendDatagram(bytes) {
        if (socket?.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_BACKLOG) socket.send(bytes);
      },
      sendMessage(text) {
        if (socket?.readyState === WebSocket.OPEN) socket.send(text);
        else if (!socket || socket.readyState === WebSocket.CONNECTING) beforeOpen.push(text);
      },
      close() {
        closing.abort();
        if (!socket) return;
        socket.onmessage = socket.onclose = null;
        socket.close();
      },
    };
  };
}

/**
 * Says why the browser would not even try a WebSocket.
 * @type {(url: string | URL, error: unknown) => string}
 */
function forbidden(url, error) {
  const { protocol, host } = new URL(url);
  if (globalThis.location?.protocol !== "https:" || protocol !== "ws:") return `cannot connect to ${host}: ${error}`;
  return `a page that came by https may not connect to ${host} by plain http: give it https too`;
}

/**
 * Reports whether a plain request to a WebSocket's URL is answered, other than by a proxy whose host is down.
 * @type {(url: string | URL, signal: AbortSignal) => Promise<boolean>}
 */
async function answers(url, signal) {
  try {
    const request = /** @type {const} */ ({ method: "HEAD", mode: "no-cors", cache: "no-store", signal });
    return (await fetch(`${url}`.replace(/^ws/, "http"), request)).status < 500;
  } catch {
    return false;
  }
}
