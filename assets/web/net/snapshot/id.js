// A generation is uses << 8 | life. uses counts the entities that had the slot before this one. life, from 1 to 255,
// changes when the entity teleports.
//
// An id is uses << 15 | slot + 1, so no two entities of a room ever have the same. A client keeps the spawns that it
// predicts in slots from PROVISIONAL on, under negative ids.

const LIFE_BITS = 8;
const LIFE_MASK = 255;
const SLOT_BITS = 15;
const SLOT_MASK = 32767;

/** The first slot that no host uses. */
export const PROVISIONAL = 1 << 14;

/**
 * Returns the id of the entity of that generation in a slot, or 0 if the slot is empty.
 * @type {(slot: number, generation: number) => number}
 */
export function idOf(slot, generation) {
  const uses = (generation >> LIFE_BITS) << SLOT_BITS;
  return generation && (slot < PROVISIONAL ? uses | (slot + 1) : -(uses | (slot - PROVISIONAL)));
}

/**
 * Returns the slot of the entity with that id. It is -1 for the id 0.
 * @param {number} id
 */
export const slotOf = (id) => (id < 0 ? PROVISIONAL + (-id & SLOT_MASK) : (id & SLOT_MASK) - 1);

/**
 * Returns the generation that an entity with that id begins with.
 * @param {number} id
 */
export const firstGeneration = (id) => ((Math.abs(id) >> SLOT_BITS) << LIFE_BITS) | 1;

/**
 * Returns an entity's generation after a teleport.
 * @param {number} generation
 */
export const teleported = (generation) => (generation & ~LIFE_MASK) | (((generation & LIFE_MASK) % LIFE_MASK) + 1);

/**
 * Reports whether two generations are different lives of one entity.
 * @type {(then: number, now: number) => boolean}
 */
export const hasTeleported = (then, now) => now !== 0 && now !== then && now >> LIFE_BITS === then >> LIFE_BITS;

/**
 * Returns where a slot is, or would be, in a list that ascends by slot.
 * @type {(list: {slot: number}[], slot: number) => number}
 */
export function placeOf(list, slot) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle].slot < slot) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Returns the member of such a list that has a slot.
 * @type {<T extends {slot: number}>(list: T[], slot: number) => T | undefined}
 */
export function inSlot(list, slot) {
  const member = list[placeOf(list, slot)];
  return member?.slot === slot ? member : undefined;
}
