import assert from "node:assert/strict";
import { test } from "node:test";
import { Contact, move } from "../web/scene.js";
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
