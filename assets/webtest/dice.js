/** Returns a source of numbers from 0 to 1 that depend on the seed alone. */
export function dice(seed) {
  return () => {
    seed = (seed + 0x9e3779b9) | 0;
    const a = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
    const b = Math.imul(a ^ (a >>> 13), 0xc2b2ae35);
    return ((b ^ (b >>> 16)) >>> 0) / 2 ** 32;
  };
}
