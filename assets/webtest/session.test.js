// The session against a host that the test plays: requests, tokens and refusals.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Machine } from "../web/net/client/machine.js";

function dialled(options = {}) {
  const rig = { now: 0, hellos: [], sent: [] };
  const sendMessage = (text) => {
    const { hello, command } = JSON.parse(text);
    if (hello) rig.hellos.push(hello);
    if (command) rig.sent.push(command);
  };
  const dial = (receiver) => {
    rig.host = receiver;
    return { sendDatagram() {}, sendMessage, close() {} };
  };
  rig.welcome = (members) => {
    const events = [{ name: "Receipt", members: [{ name: "Gold" }] }];
    rig.host.message(JSON.stringify({ welcome: { rate: 20, events, commands: ["Buy"], token: "SEAT", ...members } }));
  };
  rig.redial = () => {
    rig.host.closed();
    rig.now += 500;
    rig.client.step();
  };
  rig.client = new Machine({ dial, now: () => rig.now, ...options });
  rig.client.step();
  return rig;
}

test("a request gives its answer, or says why it has none", async () => {
  const { client, host, welcome } = dialled();
  const early = client.request("Dance", {});
  welcome();
  const [bought, empty, dear, open] = [1, 2, 3, 4].map((item) => client.request("Buy", { item }));
  host.message('+\nc5\nu0,1\nr0,4 "you lack\\nthe gold"\na0,3\na1,2 [90]\na1,2 [0]');
  assert.deepEqual([await bought, await empty], [{ Gold: 90 }, null]);
  await assert.rejects(dear, { name: "RequestError", code: "refused", message: "you lack the gold" });
  await assert.rejects(early, { code: "unsupported", mayHaveRun: false });
  await assert.rejects(client.request("Dance", {}), { code: "unsupported" });
  assert.throws(() => client.send("Dance", {}), /Dance: the host's version/);
  client.close();
  await assert.rejects(open, { code: "unanswered", mayHaveRun: true });
  await assert.rejects(client.request("Buy", {}), { code: "not-run" });
});

test("a request that is given up before it has left never runs", async () => {
  const { client, welcome, sent } = dialled();
  const abort = new AbortController();
  const request = client.request("Buy", {}, { signal: abort.signal });
  abort.abort();
  await assert.rejects(request, { code: "not-run", mayHaveRun: false });
  await assert.rejects(client.request("Buy", {}, { signal: abort.signal }), { code: "not-run" });
  welcome();
  assert.deepEqual(sent, [{ epoch: 0 }]);
});

test("a client that finds its seat gone says so, and repeats nothing that may have run", async () => {
  const { client, welcome, redial, sent } = dialled();
  welcome();
  const request = client.request("Buy", {});
  redial();
  welcome({ token: "NEW" });
  await assert.rejects(request, { code: "unanswered" });
  assert.deepEqual([client.seat.lost, client.token, sent.length], [1, "NEW.0.0", 1]);
});

test("a token carries the commands that the host has not confirmed, and a damaged one is refused", () => {
  const first = dialled();
  first.welcome({ position: 4 });
  for (const item of ["sword", "é🂡?>"]) first.client.send("Buy", { item });
  const { token } = first.client;
  const { hellos, welcome, sent } = dialled({ token });
  welcome({ resumed: true, position: 4, taken: 1 });
  assert.deepEqual([hellos[0].token, hellos[0].received, sent], ["SEAT", 4, first.sent.slice(1)]);
  for (const bad of [token.slice(0, -9), "SEAT.1", ".1.2", "SEAT.-1.2", "x".repeat(300)]) {
    assert.throws(() => dialled({ token: bad }), RangeError, bad);
  }
});

test("a spectator returns to the room that it watched", () => {
  const { client, welcome, redial, hellos } = dialled({ spectate: true });
  welcome({ room: "3", spectator: true });
  redial();
  welcome({ room: "3", spectator: true, token: "NEW" });
  assert.deepEqual([hellos[1].room, client.seat.lost], ["3", 0]);
});

test('"busy" is retried only with a token', () => {
  for (const token of ["", "SEAT"]) {
    const { client, host } = dialled({ token });
    host.message('{"bye":{"code":"busy"}}');
    assert.equal(client.error?.code, token ? undefined : "busy");
  }
});
