// Big messages in pieces, and word of a narrow line.

/** Bounds the gap between snapshots that a client heeds, in ms. */
export const MAX_GAP = 250;
export const MAX_MESSAGE_BYTES = 256 << 10;

/** Joins the pieces of one message after another. A piece is "+", the bytes still to come, a space, and text. */
export class Pieces {
  #text = "";
  #bytes = 0;
  #left = 0;

  /**
   * Takes a piece of that many bytes. It returns the message if that is now whole.
   * @type {(piece: string, size: number) => {text?: string, size?: number, violation?: string}}
   */
  add(piece, size) {
    const [head = "", count] = /^\+(\d+) /.exec(piece) ?? [];
    const [bytes, left] = [size - head.length, Number(count)];
    const follows = !this.#left || this.#left === bytes + left;
    if (!(bytes > 0 && this.#bytes + bytes + left <= MAX_MESSAGE_BYTES && follows)) {
      return { violation: "the pieces of a message do not fit" };
    }
    this.#text += piece.slice(head.length);
    this.#bytes += bytes;
    this.#left = left;
    if (left) return {};
    const whole = { text: this.#text, size: this.#bytes };
    this.#text = "";
    this.#bytes = 0;
    return whole;
  }

  /** Returns the share of a scene's set-up that has arrived, or 0 if none is under way. */
  progress() {
    return this.#text.startsWith('{"scene":') ? this.#bytes / (this.#bytes + this.#left) : 0;
  }
}
