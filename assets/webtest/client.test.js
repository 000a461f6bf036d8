// What the vectors cannot show: broken hosts, and the limits on callers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Controls } from "../web/net/client/controls.js";
import { Feed } from "../web/net/client/feed.js";
import { Machine } from "../web/net/client/machine.js";
import { View } from "../web/net/client/view.js";
import { Clock } from "../web/net/timeline/clock.js";
import { dice } from "./dice.js";
import { fromBase64, read } from "./vectors.js";

const arrivals = read("run-clean").filter(([call]) => call === "message" || call === "datagram");

/** Returns a client, the host's end of its link, and its clock. */
function dialled(move = (avatar, input) => (avatar.X += input.Walk)) {
  const rig = { now: 0, sent: [] };
  const dial = (receiver) => {
    rig.host = receiver;
    return { sendDatagram() {}, sendMessage: (text) => rig.sent.push(text), close() {} };
  };
  rig.client = new Machine({ dial, now: () => rig.now, move });
  rig.client.step();
  return rig;
}

const TYPES = ["Roster", "Line", "Effect", ...Array.from({ length: 1100 }, (_, i) => `${i}`)];

function seated() {
  const rig = dialled();
  const welcome = { ...JSON.parse(arrivals[0][2]).welcome, events: TYPES.map((name) => ({ name })), commands: ["Say"] };
  rig.host.message(JSON.stringify({ welcome }));
  return rig;
}

test("join data and the wish to watch go in the hello, and the welcome tells the seat", () => {
  const rig = { sent: [] };
  const dial = (receiver) => {
    rig.host = receiver;
    return { sendDatagram() {}, sendMessage: (text) => rig.sent.push(JSON.parse(text)), close() {} };
  };
  const client = new Machine({ dial, now: () => 0, joinData: "archer", spectate: true });
  client.step();
  assert.deepEqual([rig.sent[0].hello.data, rig.sent[0].hello.spectate, client.seat.room], ["archer", true, ""]);
  const seat = { room: "K7PX2MQD", name: "Eve", resumed: true, spectator: true };
  rig.host.message(JSON.stringify({ welcome: { ...JSON.parse(arrivals[0][2]).welcome, ...seat } }));
  assert.deepEqual(client.seat, { ...seat, lost: 0 });
});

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

const event = (type, value = "") => `+\ne${TYPES.indexOf(type) + 1} ${JSON.stringify(value)}`;

test("without frames a flood waits in bounded memory, and costs no event of another type", () => {
  const { client, host } = seated();
  host.message(event("Roster"));
  for (let i = 0; i < 1500; i++) {
    host.message(event("Line"));
    host.message(event("Effect", "x".repeat(10_000)));
  }
  client.close();
  const { events, eventsDropped } = client.frame();
  const count = (type) => events.filter((e) => e.type === type).length;
  assert.deepEqual([count("Roster"), count("Line"), count("Effect") + eventsDropped], [1, 1500, 1500]);
  assert.ok(count("Effect") < 420);
});

test("a client that has dropped events tells the host", () => {
  const rig = seated();
  for (let i = 0; i < 50; i++) rig.host.message(event("Effect", "x".repeat(100_000)));
  rig.now += 250;
  rig.client.step();
  assert.deepEqual(JSON.parse(rig.sent.at(-1)), { ack: { position: 50, missed: true } });
});

test("input may be nested, and an unknown name is an error", () => {
  const field = (name) => ({ name, blend: "hold", scale: 1, min: 0, max: 9 });
  const controls = new Controls();
  controls.set(0, { Anything: 1 }, 0, 0); // the fields are not known yet
  controls.bind(["P1.Right", "Pads[1].X", "Keys[0]", "P1.Up"].map(field));
  controls.set(0, { P1: { Right: true }, Pads: [{}, { X: 2 }], Keys: [3], "P1.Up": 4 }, 0, 0);
  assert.deepEqual([...controls.pending.slice(2)], [1, 2, 3, 4]);
  assert.throws(() => controls.set(0, { P1: { Rihgt: false } }, 0, 0), /no field P1.Rihgt, only P1.Right/);
});

test("events of ever new types are bounded too", () => {
  const { client, host } = seated();
  for (let i = 0; i < 1100; i++) host.message(event(`${i}`, "x".repeat(10_000)));
  client.close();
  assert.ok(client.frame().events.length < 420);
});

test("a move that throws ends the client with the reason", () => {
  const rig = dialled(() => null.grip);
  for (const [call, , text] of arrivals) {
    rig.now += 17;
    rig.host[call](call === "message" ? text : fromBase64(text));
    rig.client.frame();
  }
  assert.match(rig.client.error.text, /move failed/);
});

test("a refusal keeps a region's flag, and no other tag characters", () => {
  const { client, host } = seated();
  const flag = "\u{1F3F4}\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";
  host.message(JSON.stringify({ bye: { code: "kicked", text: `${flag} bye\u{E0067}` } }));
  assert.equal(client.error.text, `${flag} bye`);
});

test("watch passes over the own pointer", () => {
  const place = ["X", "Y"].map((name) => ({ name, blend: "linear", scale: 4, min: -9999, max: 9999 }));
  const welcome = { ...JSON.parse(arrivals[0][2]).welcome, entity: place, input: place };
  const feed = new Feed(0, welcome, new View());
  const [, , text] = arrivals.find(([call]) => call === "datagram");
  feed.receive(0, { ...feed.parse(fromBase64(text)), seq: 1, tick: 1, avatar: 1, count: 0 }, new Clock());
  Object.assign(feed.buffer.newest, { find: () => 0, rows: Int32Array.of(1, 400, 200) });
  assert.equal(feed.pointer(), 0);
  feed.inputs.row(5).set([0, 0, 400, 200]);
  assert.equal(feed.pointer(), 1);
});

test("a message over the limit ends the client", () => {
  const { client, host } = seated();
  host.message(event("Line", "é".repeat(128 << 10)));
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
