// Keeps the rows of a list of rooms or games in their places while it is refreshed, so that no button moves away from
// under a pointer.

const MAX_ROWS = 50;
/** A row stays, marked as closed, for this many refreshes at least. After that a newcomer may take its place. */
const LINGER = 3;

/** @template Item */
export class Listing {
  /** `missed` counts the refreshes since the item was last listed. @type {{item: Item, missed: number}[]} */
  #rows = [];
  #keyOf;

  /** @param {(item: Item) => string} keyOf */
  constructor(keyOf) {
    this.#keyOf = keyOf;
  }

  /**
   * Takes in the list as it is now, and returns the rows to show.
   * @param {Item[]} items those that matter most first
   */
  update(items) {
    const unplaced = new Map(items.map((item) => [this.#keyOf(item), item]));
    for (const row of this.#rows) {
      const key = this.#keyOf(row.item);
      row.item = unplaced.get(key) ?? row.item;
      row.missed = unplaced.delete(key) ? 0 : row.missed + 1;
    }
    for (const item of unplaced.values()) {
      const free = this.#rows.findIndex((row) => row.missed > LINGER);
      if (free < 0 && this.#rows.length === MAX_ROWS) break;
      this.#rows[free < 0 ? this.#rows.length : free] = { item, missed: 0 };
    }
    return this.#rows.map(({ item, missed }) => ({ item, closed: missed > 0 }));
  }
}
