import { MAX_BACKLOG } from "./link.js";

/** @import {Dialer} from "./link.js" */

/**
 * Returns the dialer of a WebSocket. Its text frames are messages, and its binary ones datagrams.
 * @type {(url: string | URL) => Dialer}
 */
export function webSocket(url) {
  return (receiver) => {
    const socket = new WebSocket(url);
    /** @type {string[]} */
    const beforeOpen = [];
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      for (const text of beforeOpen.splice(0)) socket.send(text);
    };
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") receiver.message(data);
      else receiver.datagram(new Uint8Array(data));
    };
    socket.onclose = () => receiver.closed();
    return {
      transport: () => "websocket",
      sendDatagram(bytes) {
        if (socket.readyState === socket.OPEN && socket.bufferedAmount < MAX_BACKLOG) socket.send(bytes);
      },
      sendMessage(text) {
        if (socket.readyState === socket.OPEN) socket.send(text);
        else if (socket.readyState === socket.CONNECTING) beforeOpen.push(text);
      },
      close() {
        socket.onmessage = socket.onclose = null;
        socket.close();
      },
    };
  };
}
