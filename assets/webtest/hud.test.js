import assert from "node:assert/strict";
import { test } from "node:test";
import { shortlist } from "../web/page/hud/standings.js";
import { Listing } from "../web/page/listing.js";
import { Outbox } from "../web/page/outbox.js";

/** Player 1, with a host that the test plays. */
function writer(kept = []) {
  const [sent, news] = [[], { log: [], recaps: 0 }];
  const outbox = new Outbox(kept, (say) => sent.push(say));
  let time = 0;
  const run = (ms, state = "playing") => {
    for (const end = time + ms; time < end; time += 50) outbox.update({ time: time + 50, state, player: 1 }, news);
  };
  const echo = (say) => {
    news.log.push({ player: 1, name: "Ann", time, ...say });
    run(100);
  };
  return { outbox, sent, news, run, echo };
}

test("lines wait out an outage and a reload, and keep their order", () => {
  const before = writer();
  before.outbox.add("one");
  before.outbox.add("two");
  before.run(2000);
  before.run(30_000, "reconnecting");

  const { outbox, sent, news, run, echo } = writer(JSON.parse(JSON.stringify(before.outbox.lines)));
  run(500);
  news.recaps++;
  run(500);
  echo(sent[0]);
  echo(sent[1]);
  assert.deepEqual(before.sent, [sent[0]]);
  assert.deepEqual(
    sent.map((say) => say.text),
    ["one", "two"],
  );
  assert.deepEqual(outbox.lines, []);
});

test("a line that does not come back is marked, until it does", () => {
  const { outbox, sent, run, echo } = writer();
  outbox.add("hello");
  run(6000);
  assert.deepEqual([sent.length, outbox.lines[0].state], [1, "failed"]);
  echo(sent[0]);
  assert.deepEqual(outbox.lines, []);
});

test("lines past the host's rate are refused", () => {
  const { outbox, sent, run, echo } = writer();
  for (let i = 0; i < 5; i++) {
    assert.equal(outbox.add("hi"), "");
    run(50);
    echo(sent[i]);
  }
  assert.match(outbox.add("hi"), /too fast/);
  run(1250);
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
