import assert from "node:assert/strict";
import { test } from "node:test";
import { Line } from "../web/net/link/simulator.js";
import { dice } from "./dice.js";

const PERFECT = { lag: 0, jitter: 0, loss: 0, burst: 0, duplicate: 0, reorder: 0 };
const COUNT = 4000;

/** Sends a packet each 10 ms of a fake clock whose timers sleep, and returns the arrivals. */
function journey(t, kind, conditions) {
  let now = 0;
  const real = { performance, setTimeout };
  Object.assign(globalThis, { performance: { now: () => now }, setTimeout() {} });
  t.after(() => Object.assign(globalThis, real));
  const line = new Line(() => ({ ...PERFECT, ...conditions }), dice(1));
  const arrived = [];
  for (; now < 10 * COUNT + 5000; now++) {
    const n = now / 10;
    if (now % 10 === 0 && n < COUNT) line[kind](() => arrived.push({ n, took: now - 10 * n }));
    line.land();
  }
  return arrived;
}

const assertAbout = (got, want) => assert.ok(Math.abs(got / want - 1) < 0.15, `${got} is not about ${want}`);

test("datagrams take the lag, give or take the jitter", (t) => {
  const times = journey(t, "send", { lag: 50, jitter: 20 }).map(({ took }) => took);
  assert.deepEqual([times.length, Math.min(...times), Math.max(...times)], [COUNT, 31, 70]);
});

test("bursts keep the share of losses", (t) => {
  const arrived = journey(t, "send", { loss: 0.2, burst: 4 });
  const runs = arrived.filter(({ n }, i) => i && n > arrived[i - 1].n + 1).length;
  assertAbout(COUNT - arrived.length, 0.2 * COUNT);
  assertAbout((COUNT - arrived.length) / runs, 4);
});

test("datagrams are duplicated and held back at their rates", (t) => {
  const arrived = journey(t, "send", { duplicate: 0.2, reorder: 0.1 });
  assertAbout(arrived.length - COUNT, 0.2 * COUNT);
  assertAbout(arrived.filter(({ took }) => took > 20).length, 0.1 * arrived.length);
});

test("messages arrive once and in order on any link", (t) => {
  const arrived = journey(t, "sendReliably", { lag: 50, jitter: 50, loss: 0.3, duplicate: 0.5, reorder: 0.3 });
  assert.deepEqual(
    arrived.map(({ n }) => n),
    [...Array(COUNT).keys()],
  );
});
