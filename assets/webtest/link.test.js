import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_SETTINGS } from "../web/net/client/settings.js";
import { impair } from "../web/net/link/impair.js";
import { webSocket } from "../web/net/link/socket.js";

test("simulated loss holds datagrams up on a WebSocket, and drops them on a data channel", async () => {
  for (const [transport, expected] of Object.entries({ websocket: [0, 1, 2], webrtc: [1, 2] })) {
    const arrived = [];
    const rolls = [0]; // the first packet is lost, and no other
    const carrier = () => ({ transport: () => transport, sendDatagram: (bytes) => arrived.push(bytes[0]) });
    const link = impair(carrier, () => rolls.pop() ?? 0.9)({}, () => ({ ...DEFAULT_SETTINGS.link, loss: 0.5 }));
    for (const n of [0, 1, 2]) link.sendDatagram(Uint8Array.of(n));
    while (!arrived.includes(2)) await sleep(5);
    assert.deepEqual(arrived, expected);
  }
});

test("after a socket has failed, no other is made until the host answers a plain request", async (t) => {
  const sockets = [];
  let [status, closes] = [502, 0];
  t.mock.method(performance, "now", () => 0);
  t.mock.method(globalThis, "fetch", async () => ({ status }));
  globalThis.WebSocket = class {
    constructor() {
      sockets.push(this);
    }
  };
  const dialer = webSocket("ws://host.test/ws");
  const dial = async () => {
    dialer({ closed: () => closes++ });
    await sleep(0);
    return [sockets.length, closes];
  };
  assert.deepEqual(await dial(), [1, 0]);
  sockets[0].onclose();
  assert.deepEqual(await dial(), [1, 2]);
  status = 426;
  assert.deepEqual(await dial(), [2, 2]);
});
