import assert from "node:assert/strict";
import { test } from "node:test";
import { Replay } from "../web/page/stage/replay.js";
import { Contact } from "../web/scene/contact.js";
import { move } from "../web/scene/move.js";
import { step } from "../web/scene/step.js";
import { assertNear, read } from "./vectors.js";

test("move gives Go's bits", () => {
  let manifest, avatar;
  for (const [i, row] of read("move").entries()) {
    if (!Array.isArray(row)) {
      [manifest, avatar] = [row, { X: 60, Y: 45, VX: 0, VY: 0, Dash: 0, Size: 14 }];
      continue;
    }
    const [SteerX, SteerY, Dash, Pointing, PointX, PointY] = row[0].map(Number);
    move(avatar, { SteerX, SteerY, Dash, Pointing, PointX, PointY }, manifest);
    assert.equal(`${Object.values(avatar)}`, `${row[1]}`, `move.jsonl:${i + 1}`);
  }
});

test("step gives Go's bits", () => {
  const [setup, shapes, ...ticks] = read("advance");
  for (const [id, shape] of shapes.entries()) shape.id = id;
  for (const [i, [inputs, want, wantEffects]] of ticks.entries()) {
    const given = new Map();
    for (const [n, [SteerX, SteerY, Dash, flags]] of inputs.entries()) {
      shapes[2 * n].Stance = (shapes[2 * n].Stance & ~7) | flags;
      given.set(2 * n, { SteerX, SteerY, Dash: Number(Dash) });
    }
    const effects = [];
    const emit = (about, _type, effect) => effects.push(about, effect);
    step({ setup, all: () => shapes, input: (id) => given.get(id), late: () => false, emit });
    const got = shapes.flatMap((s) => [s.X, s.Y, s.SpeedX, s.SpeedY, s.Stance, s.Owner]);
    assert.equal(`${got}`, `${want}`, `advance.jsonl:${i + 3}`);
    const filled = (wantEffects ?? []).map((e) => (e.kind ? { player: 0, ...e } : e));
    assert.deepEqual(effects, filled, `advance.jsonl:${i + 3}`);
  }
});

test("contact draws discs where Go does", () => {
  const [setup, shapes, ...frames] = read("contact");
  const contact = new Contact();
  for (const [i, [time, predicted, X, Y, want]] of frames.entries()) {
    const entities = shapes.map((shape, n) => ({ ...shape, id: n + 1 }));
    Object.assign(entities[0], { X, Y });
    contact.apply({ time, setup, entities, own: 1, predicted });
    const drawn = entities.slice(1).flatMap((e) => [e.X, e.Y]);
    assertNear(drawn, want, `contact.jsonl:${i + 3}`);
  }
});

test("no manifest makes move divide by zero", () => {
  const movements = [undefined, {}, { speed: 64, grip: 0, dash_speed: 200 }, { speed: 0, grip: 256, dash_speed: 1 }];
  for (const movement of movements) {
    for (const [SteerX, SteerY] of [
      [0, 0],
      [8, 8],
      [-1, 0],
    ]) {
      const avatar = { X: 60, Y: 45, VX: 0, VY: 0, Dash: 0, Size: 14 };
      move(avatar, { SteerX, SteerY, Dash: 1 }, { control: "steer", width: 0, height: 0, movement });
      assert.ok(Object.values(avatar).every(Number.isFinite), JSON.stringify({ movement, avatar }));
    }
  }
});

test("a goal is shown again at half speed until it is skipped", () => {
  const replay = new Replay();
  const board = { phase: "replay", ends: 17000, goal: { time: 10000 } };
  const at = (time, button) =>
    replay.watch({ time, entities: [{ id: 1, X: time / 10, Y: 0 }], effects: [] }, time < 12000 ? {} : board, button);
  for (let time = 0; time < 12000; time += 20) assert.equal(at(time, true), undefined);
  assertNear([at(13020).still.entities[0].X], [(7900 + 510) / 10], "the ball");
  at(14000, true);
  assert.equal(at(15000, false), undefined);
});
