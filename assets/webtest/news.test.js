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
