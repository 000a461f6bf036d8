import assert from "node:assert/strict";
import { test } from "node:test";
import { pool } from "../web/net/link/pool.js";

/** A pool whose hub is played by the test. */
function rig() {
  /** @type {{wish: Record<string, string>, hello: {token?: string}, say: (host: string, message: object) => void}[]} */
  const calls = [];
  /** @type {unknown[]} */
  const heard = [];
  const dial = pool((receiver, wish, placed) => {
    /** @type {(host: string, message: object) => void} */
    const say = (host, message) => {
      placed(host);
      receiver.message(JSON.stringify(message));
    };
    return {
      sendMessage: (text) => calls.push({ wish, hello: JSON.parse(text).hello, say }),
      sendDatagram() {},
      close() {},
    };
  }, 1000);
  /** @param {object} hello */
  const connect = (hello) =>
    dial(
      { datagram() {}, message: (text) => heard.push(JSON.parse(text)), closed: () => heard.push("closed") },
      () => ({
        lag: 0,
        jitter: 0,
        loss: 0,
      }),
    ).sendMessage(JSON.stringify({ hello }));
  return { calls, heard, connect };
}

test("a token leads back to its host, also after a reload", () => {
  const first = rig();
  first.connect({});
  first.calls[0]?.say("A", { welcome: { token: "t" } });
  assert.deepEqual(first.heard, [{ welcome: { token: "A/t" } }]);
  const reloaded = rig();
  reloaded.connect({ token: "A/t" });
  assert.deepEqual([reloaded.calls[0]?.wish.host, reloaded.calls[0]?.hello.token], ["A", "t"]);
});

test("a full host is passed over in silence, but not for ever", () => {
  const { calls, heard, connect } = rig();
  connect({});
  for (let i = 0; i < 5; i++) {
    assert.deepEqual(heard, []);
    calls[i]?.say(`H${i}`, { bye: { code: "full" } });
  }
  assert.deepEqual([calls.length, heard], [5, [{ bye: { code: "full" } }]]);
});

test("a host that shuts down takes its numbered room with it", () => {
  const { calls, heard, connect } = rig();
  const room = "1@7K3M-9XPD";
  connect({ room });
  calls[0]?.say("A", { welcome: { token: "t" } });
  calls[0]?.say("A", { bye: { code: "shutdown" } });
  assert.equal(heard.at(-1), "closed");
  connect({ room, token: "A/t" });
  assert.deepEqual(calls[1]?.wish, { host: "", room: "", spectate: "" });
});

test("a private room is nowhere else", () => {
  const { calls, heard, connect } = rig();
  connect({ room: "BCDFGHJK" });
  calls[0]?.say("A", { bye: { code: "shutdown" } });
  assert.deepEqual([calls.length, heard], [1, [{ bye: { code: "shutdown" } }]]);
});
