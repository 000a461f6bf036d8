import assert from "node:assert/strict";
import { test } from "node:test";
import { Codec } from "../web/net/snapshot/codec.js";
import { History } from "../web/net/snapshot/history.js";
import { writeInputPacket } from "../web/net/wire/input.js";
import { parsePart } from "../web/net/wire/part.js";
import { readText, writeText } from "../web/net/wire/text.js";
import { fromBase64, read, toBase64 } from "./vectors.js";

test("parts are read or refused as in Go", () => {
  for (const [text, header] of read("parts")) {
    const bytes = fromBase64(text);
    const part = parsePart(bytes);
    assert.deepEqual(part && { ...part, body: part.body.length }, header && { ...header, bytes: bytes.length });
  }
});

test("input packets have Go's bytes", () => {
  for (const [text, report] of read("reports")) {
    if (report) assert.equal(toBase64(writeInputPacket(report).datagram), text);
  }
});

test("strings are packed and cut as in Go", () => {
  const [field, ...cases] = read("strings");
  for (const [text, row, cut] of cases) {
    const packed = new Int32Array(row.length);
    writeText(packed, 0, field, text);
    assert.deepEqual([[...packed], readText(row, 0, field)], [row, cut]);
  }
});

test("bodies decode to Go's rows, and fail where Go's do", () => {
  const [fields, ...bodies] = read("bodies");
  const history = new History(fields.length);
  const codec = new Codec(fields, history);
  for (const [seq, tick, text, whole, rows] of bodies) {
    const s = history.occupant(seq);
    s.begin(seq, tick, 0);
    const decoded = codec.decode(s, { first: 0, count: rows.length, body: fromBase64(text) });
    const got = rows.map((_, slot) => (s.find(slot) < 0 ? null : [...s.rows.subarray(s.find(slot)).slice(0, s.width)]));
    assert.deepEqual({ seq, decoded, got }, { seq, decoded: whole, got: rows });
  }
});
