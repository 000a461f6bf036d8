// Prediction with moves that the vectors' game lacks, on the packets of its clean run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Machine } from "../web/net/client/machine.js";
import { fromBase64, read } from "./vectors.js";

/** Plays the run's first second, in which the avatar stays the same. Returns its drawn states, and the totals. */
function play(move) {
  let [now, host] = [0, null];
  const dial = (receiver) => {
    host = receiver;
    return { sendDatagram() {}, sendMessage() {}, close() {} };
  };
  const client = new Machine({ dial, now: () => now, move: (avatar) => move(avatar, drawn.length) });
  const drawn = [];
  const calls = {
    step: () => client.step(),
    input: (Walk, Spin) => client.setInput({ Walk, Spin }),
    message: (text) => host.message(text),
    datagram: (text) => host.datagram(fromBase64(text)),
    frame() {
      const { entities, own, predicted } = client.frame();
      if (predicted) drawn.push({ ...entities.find((e) => e.id === own) });
    },
  };
  for (const [call, gap, ...args] of read("run-clean").slice(2)) {
    if (call.startsWith(">")) continue;
    now += gap / 1e6;
    if (now > 1000) break;
    calls[call]?.(...args);
  }
  return { drawn, totals: client.stats().totals };
}

test("a wrong integer counts as a correction", () => {
  const [right, wrong] = [play(() => {}), play((avatar) => avatar.Tag++)];
  assert.ok(right.totals.predictions > 30);
  assert.equal(right.totals.corrections, 0);
  assert.ok(wrong.totals.corrections > 30);
});

test("a field that move first changes in mid-game does not jump", () => {
  // The rules move Y too, so its prediction lies some 3 px ahead of where it was drawn.
  const { drawn } = play((avatar, frames) => {
    if (frames >= 40) avatar.Y += 0.5;
  });
  const steps = drawn.slice(1).map((avatar, i) => avatar.Y - drawn[i].Y);
  assert.ok(
    drawn.length > 60 && Math.max(...steps) < 2,
    `${drawn.length} frames, with steps of up to ${Math.max(...steps)}`,
  );
});
