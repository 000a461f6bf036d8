// What the vectors cannot show: broken hosts, and the limits on callers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Machine } from "../web/net/client/machine.js";
import { dice } from "./dice.js";
import { fromBase64, read } from "./vectors.js";

const arrivals = read("run-clean").filter(([call]) => call === "message" || call === "datagram");

/** Returns a client, the host's end of its link, and its clock. */
function dialled() {
  const rig = { now: 0, sent: [] };
  const dial = (receiver) => {
    rig.host = receiver;
    return { sendDatagram() {}, sendMessage: (text) => rig.sent.push(text), close() {} };
  };
  rig.client = new Machine({ dial, now: () => rig.now, move: (avatar, input) => (avatar.X += input.Walk) });
  rig.client.step();
  return rig;
}

function seated() {
  const rig = dialled();
  rig.host.message(arrivals[0][2]);
  return rig;
}

test("damaged datagrams throw nothing, and give finite frames and bounded figures", () => {
  let drawn = 0;
  for (let seed = 1; seed <= 30; seed++) {
    const [rig, roll] = [dialled(), dice(seed)];
    for (const [call, , text] of arrivals) {
      rig.now += 17;
      if (call === "message") rig.host.message(text);
      else rig.host.datagram(fromBase64(text).map((byte) => (roll() < seed / 1000 ? 256 * roll() : byte)));
      rig.client.setInput({ Walk: 1 });
      const { entities, time } = rig.client.frame();
      assert.ok(Number.isFinite(entities.reduce((sum, e) => sum + e.X + e.Y + e.Turn, time)), `seed ${seed}`);
      drawn += entities.length;
      if (roll() < 0.1) rig.client.watch(0, 0);
    }
    const { timeline, history, badFrames } = rig.client.stats();
    assert.ok(timeline.length <= 240 && history.length <= 200 && badFrames.length <= 32, `seed ${seed}`);
  }
  assert.ok(drawn > 1000);
});

for (const [name, count, value, most] of [
  ["many", 1500, "", 1000],
  ["large", 100, "x".repeat(100_000), 42],
]) {
  test(`${name} events wait in bounded memory, and the last of each type is kept`, () => {
    const { client, host } = seated();
    host.message(JSON.stringify({ event: { type: "Roster", tick: 2 ** 30 } }));
    for (let i = 0; i < count; i++) host.message(JSON.stringify({ event: { type: "Line", value, tick: 2 ** 30 } }));
    client.close();
    const { events } = client.frame();
    assert.equal(events.length, most);
    assert.equal(events[0].type, "Roster");
  });
}

test("events of ever new types are bounded too", () => {
  const { client, host } = seated();
  for (let i = 0; i < 1100; i++) host.message(JSON.stringify({ event: { type: `${i}` } }));
  client.close();
  assert.equal(client.frame().events.length, 1000);
});

test("a message over the limit ends the client", () => {
  const { client, host } = seated();
  host.message(JSON.stringify({ event: { value: "é".repeat(128 << 10) } }));
  assert.equal(client.error.code, "protocol");
});

test("a setting out of range changes nothing", () => {
  const { client } = dialled();
  const before = client.settings;
  for (const bad of [
    { delay: 1001 },
    { delay: NaN },
    { drawing: "best" },
    { link: { loss: 2 } },
    { link: { lag: -1 } },
  ]) {
    assert.throws(() => client.tune({ predict: false, ...bad }), RangeError);
  }
  assert.equal(client.settings, before);
});

test("commands past a limit are refused, and not sent", () => {
  const rig = seated();
  const say = (text) => rig.client.send("Say", { text });
  assert.throws(() => say("x".repeat(4096)), /4096 bytes/);
  for (let i = 0; i < 60; i++) say("hi");
  assert.throws(() => say("hi"), /20 a second/);
  rig.now += 50;
  say("hi");
  assert.equal(rig.sent.filter((text) => text.includes("command")).length, 61);
});

test("a page that was frozen gets one second to read what has waited", () => {
  const rig = seated();
  const dialsAfter = (ms) => {
    rig.now += ms;
    rig.client.step();
    rig.client.step();
    return rig.sent.filter((text) => text.includes("hello")).length;
  };
  assert.deepEqual([dialsAfter(3000), dialsAfter(900), dialsAfter(60_000)], [1, 1, 2]);
});
