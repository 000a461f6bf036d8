// A simulated bad network. Times here are in ms.

/**
 * One direction of a bad network.
 * @typedef {object} Conditions
 * @property {number} lag In ms.
 * @property {number} jitter Each packet takes up to this many ms more or less.
 * @property {number} loss The share of packets that are lost, from 0 to 1.
 * @property {number} burst The mean length of a run of losses. Up to 1, losses are independent.
 * @property {number} duplicate The share of packets that arrive twice.
 * @property {number} reorder The share of packets that are overtaken.
 * @property {number} bandwidth In bits a second, with the headers of UDP and IP, or 0 for no limit.
 * @property {number} queue A packet that would wait more ms than this for the bandwidth is lost. 0 means 1000.
 */

/** How long a reordered packet is held back: enough for the next one at 60 Hz to pass it. */
const OVERTAKEN = 25;
/** Added to a round trip for each loss of a reliable packet. */
const RESEND_AFTER = 30;
/** Past this many packets on a line, datagrams are dropped as by a router. */
const MAX_IN_FLIGHT = 1 << 14;
const DEFAULT_QUEUE = 1000;
/** What UDP and IP add to each PACKET_BYTES, or fewer. */
const HEADER_BYTES = 28;
const PACKET_BYTES = 1200;

/** One direction of a simulated network. A packet is the function that delivers it. */
export class Line {
  #conditions;
  #random;
  /**
   * By time of arrival.
   * @type {{arrival: number, deliver: () => void}[]}
   */
  #inFlight = [];
  /**
   * Reliable packets, the first of which is being resent.
   * @type {(() => void)[]}
   */
  #waiting = [];
  #previousLost = false;
  #lastReliableArrival = 0;
  /** When the queue for the bandwidth will be empty. */
  #busyUntil = 0;

  /**
   * @param {() => Conditions} conditions
   * @param {() => number} random Returns numbers from 0 to 1.
   */
  constructor(conditions, random) {
    this.#conditions = conditions;
    this.#random = random;
  }

  /**
   * Calls deliver after the journey: never if the packet is lost, twice if it is duplicated.
   * @param {() => void} deliver
   * @param {number} [size] In bytes.
   */
  send(deliver, size = 0) {
    const { bandwidth, queue } = this.#conditions();
    const overflows = bandwidth && this.#busyUntil - performance.now() > (queue || DEFAULT_QUEUE);
    if (this.#lose() || overflows || this.#inFlight.length >= MAX_IN_FLIGHT) return;
    this.#enqueue(size);
    this.#launch(this.#arrival(), deliver);
    if (this.#random() < this.#conditions().duplicate) this.#launch(this.#arrival(), deliver);
  }

  /**
   * Calls deliver once, after all earlier reliable packets. Each loss costs a round trip. It returns false, and
   * sends nothing, if the line is full.
   * @param {() => void} deliver
   * @param {number} [size] In bytes.
   */
  sendReliably(deliver, size = 0) {
    if (this.#waiting.length + this.#inFlight.length >= 2 * MAX_IN_FLIGHT) return false;
    this.#enqueue(size);
    if (this.#waiting.push(deliver) === 1) this.#flush();
    return true;
  }

  /** Delivers all that is due. */
  land() {
    while (this.#inFlight[0]?.arrival <= performance.now()) this.#inFlight.shift()?.deliver();
  }

  /** Drops all that is on its way. */
  abandon() {
    this.#inFlight = [];
    this.#waiting = [];
  }

  /**
   * Puts that many bytes in the queue for the bandwidth.
   * @param {number} size
   */
  #enqueue(size) {
    const { bandwidth } = this.#conditions();
    const bits = 8 * (size + (Math.trunc(size / PACKET_BYTES) + 1) * HEADER_BYTES);
    this.#busyUntil = bandwidth ? Math.max(this.#busyUntil, performance.now()) + (1000 * bits) / bandwidth : 0;
  }

  /** Rolls for one packet. With bursts, losses follow a two-state chain that keeps their share. */
  #lose() {
    const { loss, burst } = this.#conditions();
    let chance = loss;
    if (burst > 1 && loss < 1) {
      const run = Math.max(burst, loss / (1 - loss)); // a share near 1 cannot be reached with short runs
      chance = this.#previousLost ? 1 - 1 / run : loss / (1 - loss) / run;
    }
    this.#previousLost = this.#random() < chance;
    return this.#previousLost;
  }

  /** Sends the waiting reliable packets as one, or tries again later. */
  #flush() {
    const { loss, lag } = this.#conditions();
    if (this.#random() < loss) return this.#launch(performance.now() + 2 * lag + RESEND_AFTER, () => this.#flush());
    this.#lastReliableArrival = Math.max(this.#lastReliableArrival, this.#arrival());
    for (const deliver of this.#waiting.splice(0)) this.#launch(this.#lastReliableArrival, deliver);
  }

  /** Rolls for the arrival of a packet that leaves now. */
  #arrival() {
    const { lag, jitter, reorder } = this.#conditions();
    let travel = lag + (2 * this.#random() - 1) * jitter;
    if (this.#random() < reorder) travel += OVERTAKEN + 2 * jitter;
    return Math.max(performance.now(), this.#busyUntil) + Math.max(travel, 0);
  }

  /** @type {(arrival: number, deliver: () => void) => void} */
  #launch(arrival, deliver) {
    const place = this.#inFlight.findLastIndex((packet) => packet.arrival <= arrival) + 1;
    this.#inFlight.splice(place, 0, { arrival, deliver });
    const wake = () => {
      const wait = arrival - performance.now();
      if (wait > 0) setTimeout(wake, Math.ceil(wait));
      else this.land();
    };
    if (arrival > performance.now()) wake();
    else queueMicrotask(wake);
  }
}
