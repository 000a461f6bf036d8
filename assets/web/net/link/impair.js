import { LINGER } from "./link.js";
import { Line } from "./simulator.js";

/** @import {Dialer} from "./link.js" */

/**
 * Puts the simulated network on top of a transport. On a WebSocket a lost datagram is resent, and holds up all that
 * is behind it, as it would in TCP.
 * @type {(dial: Dialer, random?: () => number) => Dialer}
 */
export function impair(dial, random = Math.random) {
  return (receiver, conditions) => {
    const up = new Line(conditions, random);
    const down = new Line(conditions, random);
    // A hidden tab's timers sleep, so arrivals move both lines.
    const land = () => {
      down.land();
      up.land();
    };
    const overflow = () => queueMicrotask(receiver.closed);
    /** @type {(line: Line, deliver: () => void, size: number) => void} */
    const carry = (line, deliver, size) => {
      if (link.transport?.() === "websocket") line.sendReliably(deliver, size);
      else line.send(deliver, size);
    };
    const link = dial(
      {
        datagram(bytes) {
          carry(down, () => receiver.datagram(bytes), bytes.length);
          land();
        },
        message(text) {
          if (!down.sendReliably(() => receiver.message(text), text.length)) overflow();
          land();
        },
        closed: (why) => down.sendReliably(() => receiver.closed(why)),
      },
      conditions,
    );
    return {
      transport: () => link.transport?.() ?? "",
      path: () => link.path?.() ?? "direct",
      get answerWithin() {
        return link.answerWithin;
      },
      get silence() {
        return link.silence;
      },
      sendDatagram: (bytes) => carry(up, () => link.sendDatagram(bytes), bytes.length),
      sendMessage(text) {
        if (!up.sendReliably(() => link.sendMessage(text), text.length)) overflow();
      },
      // The real link closes behind the last message, or without it if the simulated one is too slow.
      close() {
        down.abandon();
        up.sendReliably(() => link.close());
        setTimeout(() => {
          up.abandon();
          link.close();
        }, LINGER);
      },
    };
  };
}
