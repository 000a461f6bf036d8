import assert from "node:assert/strict";
import { test } from "node:test";
import { News } from "../web/page/news.js";

const ripple = (time) => ({ type: "Effect", time, value: { kind: "ripple" } });
const births = (news) => news.effects.map((effect) => effect.born);

test("effects that waited while no frames were drawn are not shown", () => {
  const news = new News();
  news.read({ time: 9000, events: [ripple(3000), ripple(8990)] });
  assert.deepEqual(births(news), [8990]);
});

test("effects do not outlive a restart of the host, whose time starts again", () => {
  const news = new News();
  news.read({ time: 9000, events: [ripple(8990)] });
  news.read({ time: 500, events: [ripple(490)] });
  assert.deepEqual(births(news), [490]);
});

test("a round does not outlive its scene, though the switch was missed in an outage", () => {
  const news = new News();
  const events = [{ type: "Board", time: 0, value: { phase: "play" } }];
  news.read({ time: 1000, setup: { name: "circle" }, events });
  news.read({ time: 2000, setup: { name: "circle" }, events: [] });
  assert.equal(news.board.phase, "play");
  news.read({ time: 9000, setup: { name: "bounce" }, events: [] });
  assert.deepEqual(news.board, {});
});
