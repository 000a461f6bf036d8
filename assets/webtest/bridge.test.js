// The choice of a transport, with a scripted WebSocket and RTCPeerConnection on a fake clock.

import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "../web/net/index.js";
import { bridge } from "../web/net/link/bridge.js";
import { invitation } from "../web/net/link/invitation.js";

const ROUND_TRIP = 100;

/** Installs a host, whose members a test changes and reads. */
function network(t, { udp = true, reply = { answer: { sdp: "", candidates: [] } } } = {}) {
  const net = { udp, now: 0, bySocket: [], byPeer: [], offers: 0, sockets: [], peers: [] };
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  t.mock.method(performance, "now", () => net.now);
  net.pass = async (ms) => {
    for (let passed = 0; passed < ms; passed += 10) {
      net.now += 10;
      t.mock.timers.tick(10);
      await new Promise(setImmediate);
    }
  };
  globalThis.WebSocket = class {
    static CONNECTING = 0;
    static OPEN = 1;
    readyState = 0;
    constructor(url) {
      if (url.hash || globalThis.location?.protocol === "https:") throw new Error("the browser refuses");
      net.sockets.push(this);
      setTimeout(() => {
        this.readyState ||= 1;
        this.onopen();
      }, 2 * ROUND_TRIP);
    }
    send(text) {
      if (!text.startsWith('{"offer":')) return net.bySocket.push(text);
      net.offers++;
      setTimeout(() => this.onmessage?.({ data: JSON.stringify(reply) }), ROUND_TRIP);
    }
    close() {
      this.readyState = 3;
    }
  };
  globalThis.RTCPeerConnection = class {
    channels = [];
    createDataChannel(_, { id }) {
      this.channels[id] = { send: (text) => net.byPeer.push(text) };
      return this.channels[id];
    }
    createOffer = async () => ({ sdp: "" });
    setLocalDescription = async () => this.onicecandidate({ candidate: { protocol: "udp" } });
    async setRemoteDescription() {
      this.checks = setInterval(() => {
        if (!net.udp) return;
        clearInterval(this.checks);
        this.iceConnectionState = "connected";
        setTimeout(() => this.open(), net.handshake ?? 4 * ROUND_TRIP);
      }, ROUND_TRIP);
    }
    open() {
      net.peers.push(this);
      this.channels[1].readyState = "open";
      this.channels[1].onopen?.();
    }
    close() {
      clearInterval(this.checks);
    }
  };
  t.after(() => delete globalThis.location);
  return net;
}

/** A client that says hello on each link, and dials again when one ends. */
function player(options) {
  const me = { encrypted: [], heard: [] };
  const chosen = (encrypted) => me.encrypted.push(encrypted);
  const dialer = bridge(new URL("ws://host.test/ws"), { webRTC: true, consent: true, chosen, ...options });
  const dial = () => {
    me.link?.close();
    me.link = dialer({ datagram() {}, message: (text) => me.heard.push(JSON.parse(text).bye.code), closed: dial });
    me.link.sendMessage("hello");
  };
  dial();
  return me;
}

const snapshot = (end) => end.onmessage({ data: new ArrayBuffer(8) });

test("the session runs on WebRTC, even if its handshake is slow, and the WebSocket carries only the offer", async (t) => {
  const net = network(t);
  net.handshake = 6000;
  const me = player();
  await net.pass(7000);
  assert.deepEqual([net.byPeer, net.bySocket, me.encrypted], [["hello"], [], [true]]);
  assert.ok(net.sockets.every((socket) => socket.readyState === 3));
});

test("without UDP the WebSocket takes over in time, and the session moves when UDP passes", async (t) => {
  const net = network(t, { udp: false });
  const me = player();
  await net.pass(3000 - 2 * ROUND_TRIP); // a welcome and a snapshot are still to come
  assert.deepEqual([net.bySocket, me.link.transport()], [["hello"], "websocket"]);
  snapshot(net.sockets[1]);
  await net.pass(60_000);
  assert.equal(net.offers, 3);
  net.udp = true;
  await net.pass(50_000);
  assert.deepEqual([net.byPeer, me.encrypted, net.sockets[1].readyState], [["hello"], [false, true], 3]);
});

test("a peer outlasts an outage, and is left within 2 s if only UDP dies", async (t) => {
  const net = network(t);
  const me = player();
  const play = async () => {
    for (let i = 0; i < 50; i++) await net.pass(20).then(() => snapshot(net.peers[0].channels[0]));
  };
  await net.pass(1000);
  await play();
  net.udp = false;
  await net.pass(600);
  await play();
  assert.deepEqual(me.encrypted, [true]);
  await net.pass(2000 - 2 * ROUND_TRIP);
  assert.deepEqual([net.bySocket, me.encrypted], [["hello"], [true, false]]);
});

test("a host without WebRTC is asked once, and one that is busy is believed", async (t) => {
  const reply = { bye: { code: "no-webrtc" } };
  const net = network(t, { reply });
  player();
  await net.pass(600);
  snapshot(net.sockets[1]);
  await net.pass(40_000);
  assert.deepEqual([net.bySocket, net.offers], [["hello"], 1]);
  reply.bye.code = "busy";
  const second = player();
  await net.pass(3000);
  assert.deepEqual([second.heard, net.bySocket.length], [["busy"], 1]);
});

test("a secret goes by a plain WebSocket only by consent", async (t) => {
  const net = network(t, { udp: false });
  let questions = 0;
  const after = (ms, agreed) => () => {
    questions++;
    return new Promise((resolve) => setTimeout(() => resolve(agreed), ms));
  };
  for (const [url, options, sent, encrypted] of [
    ["ws://host.test/ws", { password: "secret" }, false, true],
    ["ws://127.0.0.1/ws", { joinData: "secret", datagrams: false }, false, true],
    ["ws://host.test/ws", { password: "secret", allowUnencrypted: after(100, false) }, false, true],
    ["ws://host.test/ws", { password: "secret", allowUnencrypted: after(25_000, true) }, true, false],
    ["http://host.test/ws#fragment", { password: "secret", allowUnencrypted: true }, true, false],
    ["wss://host.test/ws", { password: "secret", allowUnencrypted: after(0, false) }, true, true],
  ]) {
    const client = connect(url, options);
    for (let i = 0; i < 300 && !client.error && !net.bySocket.length; i++) await net.pass(100);
    const got = [net.bySocket.join().includes("secret"), client.error?.code, client.encrypted];
    assert.deepEqual(got, [sent, sent ? undefined : "unencrypted", encrypted], url);
    client.close();
    await net.pass(1000);
    net.bySocket.length = 0;
  }
  assert.equal(questions, 2);
});

test("with nobody to ask, a client that has played waits for WebRTC to return", async (t) => {
  const net = network(t);
  const me = player({ consent: false });
  await net.pass(1000);
  snapshot(net.peers[0].channels[0]);
  net.udp = false;
  await net.pass(25_000);
  net.udp = true;
  await net.pass(2000);
  assert.deepEqual([net.byPeer, net.bySocket, me.heard], [["hello", "hello"], [], []]);
});

test("a page on https that is given an http host or hub gets an error, and no exception", async (t) => {
  const net = network(t);
  globalThis.location = new URL("https://site.test/");
  const clients = [connect("http://host.test/ws"), connect("http://hub.test/7K3M-9XPD-4RTW", { dialer: invitation })];
  await net.pass(200);
  for (const client of clients)
    assert.match(client.error.text, /https may not connect to (host|hub).test by plain http/);
});
