import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_SETTINGS } from "../web/net/client/settings.js";
import { impair } from "../web/net/link/impair.js";
import { Path } from "../web/net/link/path.js";
import { webSocket } from "../web/net/link/socket.js";
import { upgrade } from "../web/net/link/upgrade.js";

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

test("a channel is used only while each end hears the other", () => {
  const [client, host] = [new Path(), new Path()];
  host.received(0, client.heartbeat(0));
  assert.ok(!host.works(0));
  client.received(50, host.heartbeat(50));
  host.received(200, client.heartbeat(200));
  assert.ok(client.works(200) && host.works(200));

  // From here on, only the host's packets pass.
  client.received(1100, host.heartbeat(1100));
  assert.ok(client.works(1100));
  client.received(1300, host.heartbeat(1300));
  assert.ok(!client.works(1300) && !host.works(1300));
});

test("where a peer cannot be made, the WebSocket goes on", () => {
  const [sent, heard] = [[], []];
  let host;
  const socket = (receiver) => {
    host = receiver;
    return { sendDatagram: (bytes) => sent.push(bytes[0]), close() {} };
  };
  const link = upgrade(socket, new URL("ws://host.test/ws"))({ message: (text) => heard.push(text) });
  const welcome = JSON.stringify({ welcome: { features: link.features } });
  host.message(welcome); // Node has no RTCPeerConnection
  host.message('{"webrtc":{"id":1,"answer":"junk"}}');
  host.message('{"webrtc":');
  link.sendDatagram(Uint8Array.of(7, 7));
  const transport = link.transport();
  link.close();
  assert.deepEqual({ transport, sent, heard }, { transport: "websocket", sent: [7], heard: [welcome] });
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
