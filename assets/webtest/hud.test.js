import assert from "node:assert/strict";
import { test } from "node:test";
import { shortlist } from "../web/page/hud/standings.js";
import { Listing } from "../web/page/listing.js";
import { Outbox } from "../web/page/outbox.js";

/** Player 1, with a host that the test plays. */
function writer(kept = []) {
  const [sent, log] = [[], []];
  const outbox = new Outbox(kept, (say) => sent.push(say));
  let time = 0;
  const run = (ms, state = "playing") => {
    for (const end = time + ms; time < end; time += 50) outbox.update({ time: time + 50, state, player: 1 }, log);
  };
  const echo = (say) => {
    log.push({ player: 1, name: "Ann", time, ...say });
    run(100);
  };
  return { outbox, sent, run, echo };
}

test("a line waits out an outage and a reload, and is left to the client to deliver", () => {
  const before = writer();
  before.outbox.add("one");
  before.run(2000);
  before.run(30_000, "reconnecting");
  before.run(2000);

  const { outbox, sent, run, echo } = writer(JSON.parse(JSON.stringify(before.outbox.lines)));
  run(500);
  assert.equal(outbox.lines[0].failed, false);
  echo(before.sent[0]);
  assert.deepEqual([sent, outbox.lines], [[], []]);
});

test("a line that does not come back is marked, until it does", () => {
  const { outbox, sent, run, echo } = writer();
  outbox.add("hello");
  run(11_000);
  assert.deepEqual([sent.length, outbox.lines[0].failed], [1, true]);
  echo(sent[0]);
  assert.deepEqual(outbox.lines, []);
});

test("lines past the host's rate are refused, also when an outage has bunched them up", () => {
  const { outbox, sent, run, echo } = writer();
  for (let i = 0; i < 5; i++) assert.equal(outbox.add("hi"), "");
  run(30_000, "reconnecting");
  assert.match(outbox.add("hi"), /too fast/);
  sent.forEach(echo);
  assert.match(outbox.add("hi"), /too fast/);
  run(1000);
  assert.equal(outbox.add("hi"), "");
});

test("a short list keeps the own player and people before bots, in the order of their points", () => {
  const all = [1, 2, 3, 4, 5, 6].map((player) => ({ player, bot: player <= 4 }));
  assert.deepEqual(
    shortlist(all, 4, 6).map(({ player }) => player),
    [1, 2, 5, 6],
  );
});

test("listed rooms keep their places, and one that has gone is marked before its place is taken", () => {
  const listing = new Listing((name) => name);
  const show = (...names) => listing.update(names).map(({ item, closed }) => (closed ? `(${item})` : item));
  assert.deepEqual(show("a", "b"), ["a", "b"]);
  assert.deepEqual(show("c", "b"), ["(a)", "b", "c"]);
  for (let i = 0; i < 3; i++) show("c", "b");
  assert.deepEqual(show("d", "c", "b"), ["d", "b", "c"]);
  assert.equal(show(...Array.from({ length: 999 }, (_, i) => `${i}`)).length, 50);
});
