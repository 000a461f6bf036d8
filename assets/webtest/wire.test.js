import assert from "node:assert/strict";
import { test } from "node:test";
import { History, parsePart, WINDOW, writeReport } from "../web/net/wire.js";
import { fromBase64, read, toBase64 } from "./vectors.js";

test("parts are read or refused as in Go", () => {
  for (const [text, header] of read("parts")) {
    const bytes = fromBase64(text);
    const part = parsePart(bytes);
    assert.deepEqual(part && { ...part, body: part.body.length }, header && { ...header, bytes: bytes.length });
  }
});

test("reports have Go's bytes", () => {
  for (const [text, report] of read("reports")) if (report) assert.equal(toBase64(writeReport(report)), text);
});

test("bodies decode to Go's rows, and fail where Go's do", () => {
  const [fields, ...bodies] = read("bodies");
  const history = new History(fields);
  for (const [seq, tick, text, whole, rows] of bodies) {
    const s = history.ring[seq % WINDOW];
    s.begin(seq, tick, 0);
    const decoded = history.decode(s, { first: 0, count: rows.length, body: fromBase64(text) });
    const got = rows.map((_, slot) => (s.find(slot) < 0 ? null : [...s.rows.subarray(s.find(slot)).slice(0, s.width)]));
    assert.deepEqual({ seq, decoded, got }, { seq, decoded: whole, got: rows });
  }
});

test("a body of one byte cannot tell of a whole world", () => {
  for (let byte = 0; byte < 256; byte++) {
    const history = new History([]);
    history.ring[0].begin(0, 0, 0);
    history.decode(history.ring[0], { first: 0, count: 1 << 14, body: Uint8Array.of(byte) });
    assert.ok(history.reader.at < 16, `after ${byte} it read ${history.reader.at} bytes`);
  }
});
