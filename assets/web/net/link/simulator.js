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
 */

/** How long a reordered packet is held back: enough for the next one at 60 Hz to pass it. */
const OVERTAKEN = 25;
/** Added to a round trip for each loss of a reliable packet. */
const RESEND_AFTER = 30;
/** Past this many packets on a line, datagrams are dropped as by a router. */
const MAX_IN_FLIGHT = 1 << 14;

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
   */
  send(deliver) {
    if (this.#lose() || this.#inFlight.length >= MAX_IN_FLIGHT) return;
    this.#launch(this.#arrival(), deliver);
    if (this.#random() < this.#conditions().duplicate) this.#launch(this.#arrival(), deliver);
  }

  /**
   * Calls deliver once, after all earlier reliable packets. Each loss costs a round trip. It returns false, and
   * sends nothing, if the line is full.
   * @param {() => void} deliver
   */
  sendReliably(deliver) {
    if (this.#waiting.length + this.#inFlight.length >= 2 * MAX_IN_FLIGHT) return false;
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
    return performance.now() + Math.max(travel, 0);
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
