// Reads the vectors that Go's tests write. docs/protocol.md describes them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const TOLERANCE = 1e-3;

export function read(name) {
  const text = readFileSync(new URL(`vectors/${name}.jsonl`, import.meta.url), "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export const fromBase64 = (text) => Uint8Array.from(Buffer.from(text, "base64"));
export const toBase64 = (bytes) => Buffer.from(bytes).toString("base64");

/** Returns got, with each number that is close enough to the one in want replaced by it. */
function snap(got, want) {
  if (typeof got === "number") return Math.abs(got - want) <= TOLERANCE ? want : got;
  if (Array.isArray(got)) return got.map((item, i) => snap(item, want?.[i]));
  if (got?.constructor !== Object) return got;
  return Object.fromEntries(Object.entries(got).map(([key, item]) => [key, snap(item, want?.[key])]));
}

export function assertNear(got, want, where) {
  assert.deepEqual(snap(got, want), want, `${where}\n got ${JSON.stringify(got)}\nwant ${JSON.stringify(want)}`);
}
