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
