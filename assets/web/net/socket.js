// The link over a WebSocket, under a simulated network: see netcode/internal/link.

const OVERTAKEN = 25; // ms that a reordered packet is held back
const RESEND_AFTER = 30; // ms added to a round trip for each loss of a message
const MAX_IN_FLIGHT = 1 << 14;
const MAX_BACKLOG = 1 << 14; // bytes unsent, past which datagrams are dropped
const LINGER = 500;

/** One direction of a simulated network. A packet is the function that delivers it. */
export class Line {
  /** By arrival. @type {{at: number, deliver: () => void}[]} */
  #flying = [];
  /** Messages, the first of which is being resent. @type {(() => void)[]} */
  #waiting = [];
  #lost = false;
  #lastMessage = 0;

  /** @param {() => Conditions} conditions @param {() => number} roll */
  constructor(conditions, roll) {
    this.conditions = conditions;
    this.roll = roll;
  }

  /** @param {() => void} deliver */
  datagram(deliver) {
    const { loss, burst, duplicate } = this.conditions();
    let chance = loss;
    if (burst > 1 && loss < 1) {
      const run = Math.max(burst, loss / (1 - loss));
      chance = this.#lost ? 1 - 1 / run : loss / (1 - loss) / run;
    }
    this.#lost = this.roll() < chance;
    if (this.#lost || this.#flying.length >= MAX_IN_FLIGHT) return;
    this.#launch(this.#arrival(), deliver);
    if (this.roll() < duplicate) this.#launch(this.#arrival(), deliver);
  }

  /** Delivers once and in order. It returns false if the line is full. @param {() => void} deliver */
  message(deliver) {
    if (this.#waiting.length + this.#flying.length >= 2 * MAX_IN_FLIGHT) return false;
    if (this.#waiting.push(deliver) === 1) this.#flush();
    return true;
  }

  land() {
    while (this.#flying[0]?.at <= performance.now()) this.#flying.shift()?.deliver();
  }

  abandon() {
    this.#flying = [];
    this.#waiting = [];
  }

  #flush() {
    const { loss, lag } = this.conditions();
    if (this.roll() < loss) return this.#launch(performance.now() + 2 * lag + RESEND_AFTER, () => this.#flush());
    this.#lastMessage = Math.max(this.#lastMessage, this.#arrival());
    for (const deliver of this.#waiting.splice(0)) this.#launch(this.#lastMessage, deliver);
  }

  #arrival() {
    const { lag, jitter, reorder } = this.conditions();
    const travel = lag + (2 * this.roll() - 1) * jitter + (this.roll() < reorder ? OVERTAKEN + 2 * jitter : 0);
    return performance.now() + Math.max(travel, 0);
  }

  /** @type {(at: number, deliver: () => void) => void} */
  #launch(at, deliver) {
    const flying = this.#flying;
    flying.splice(flying.findLastIndex((packet) => packet.at <= at) + 1, 0, { at, deliver });
    const wake = () => {
      const wait = at - performance.now();
      if (wait > 0) setTimeout(wake, Math.ceil(wait));
      else this.land();
    };
    if (at > performance.now()) wake();
    else queueMicrotask(wake);
  }
}

/**
 * Returns the open of a Client, for a ws: or wss: URL. Text frames are messages, and binary ones datagrams.
 * @type {(url: string | URL, roll?: () => number) => Open}
 */
export function socket(url, roll = Math.random) {
  return (receiver, conditions) => {
    const ws = new WebSocket(url);
    const up = new Line(conditions, roll);
    const down = new Line(conditions, roll);
    /** Messages that wait for the socket to open. @type {string[]} */
    const early = [];
    ws.binaryType = "arraybuffer";
    ws.onopen = () => {
      for (const text of early.splice(0)) ws.send(text);
    };
    ws.onmessage = ({ data }) => {
      if (typeof data !== "string") down.datagram(() => receiver.datagram(new Uint8Array(data)));
      else if (!down.message(() => receiver.message(data))) ws.close();
      // A hidden tab's timers sleep, so arrivals move both lines.
      down.land();
      up.land();
    };
    ws.onclose = () => down.message(receiver.closed);
    return {
      sendDatagram: (bytes) =>
        up.datagram(() => {
          if (ws.readyState === ws.OPEN && ws.bufferedAmount < MAX_BACKLOG)
            ws.send(/** @type {BufferSource} */ (bytes));
        }),
      sendMessage(text) {
        const sent = up.message(() => {
          if (ws.readyState === ws.OPEN) ws.send(text);
          else early.push(text);
        });
        if (!sent) ws.close();
      },
      close() {
        ws.onmessage = ws.onclose = null;
        down.abandon();
        up.message(() => ws.close());
        setTimeout(() => {
          up.abandon();
          ws.close();
        }, LINGER);
      },
    };
  };
}
