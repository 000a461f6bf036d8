// A Colyseus server for one workload: node server.js PORT WORLD PATCHES_A_SECOND float32|uint16 INPUT
// If INPUT is "true", each client's inputs steer its avatar.
// It prints a line once it listens, and answers each line of its input with the number of ticks so far.
import { createInterface } from "node:readline";
import { Room, Server } from "@colyseus/core";
import { Encoder, StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { steer, worlds } from "./worlds.js";

/** @typedef {import("./worlds.js").Body} Body */

const [port, worldName, rate, variant, input] = process.argv.slice(2);
const coordinate = variant === "uint16" ? t.uint16 : t.float32;
/** @type {(px: number) => number} */
const toWire = variant === "uint16" ? (px) => Math.round(px * 16) : (px) => px;

Encoder.BUFFER_SIZE = 1024 * 1024; // room for the whole state, and for all views of one patch
const Circle = schema({ x: coordinate(), y: coordinate(), radius: t.uint8() }, "Circle");
const OpenState = schema({ circles: t.map(Circle) }, "OpenState");
const FilteredState = schema({ circles: t.map(Circle).view() }, "FilteredState");
const Steering = schema({ x: t.int8(), y: t.int8() }, "Steering");

let ticks = 0;

class BenchRoom extends Room {
  world = worlds[worldName]();
  state = this.world.sight ? new FilteredState() : new OpenState();
  steering = input === "true" ? this.defineInput(Steering) : null;
  /** By session. @type {Map<string, Body>} */
  avatars = new Map();
  /** By the index of their bodies. @type {InstanceType<typeof Circle>[]} */
  circles = [];
  /** @type {{avatar: Body, view: StateView, sees: boolean[]}[]} */
  viewers = [];

  onCreate() {
    for (const body of this.world.bodies) this.show(body);
    this.patchRate = 1000 / Number(rate);
    this.setTimestep((ms) => this.tick(ms / 1000), 1000 / 60);
  }

  /** @param {import("@colyseus/core").Client} client */
  onJoin(client) {
    const avatar = this.world.addAvatar();
    this.avatars.set(client.sessionId, avatar);
    this.show(avatar);
    if (this.world.sight) {
      client.view = new StateView();
      this.viewers.push({ avatar, view: client.view, sees: [] });
    }
  }

  /** @param {Body} body */
  show(body) {
    const circle = new Circle().assign({ x: toWire(body.x), y: toWire(body.y), radius: body.radius });
    this.state.circles.set(String(this.circles.length), circle);
    this.circles.push(circle);
  }

  /** @param {number} seconds */
  tick(seconds) {
    ticks++;
    if (this.steering) {
      for (const [session, avatar] of this.avatars) {
        for (const { x, y } of this.steering.get(session)) steer(avatar, x, y);
      }
    }
    this.world.step(seconds);
    this.world.bodies.forEach((body, i) => {
      this.circles[i].x = toWire(body.x);
      this.circles[i].y = toWire(body.y);
    });
  }

  onBeforePatch() {
    const reach = (this.world.sight ?? 0) ** 2;
    for (const { avatar, view, sees } of this.viewers) {
      this.world.bodies.forEach((body, i) => {
        const near = (body.x - avatar.x) ** 2 + (body.y - avatar.y) ** 2 <= reach;
        if (near && !sees[i]) view.add(this.circles[i]);
        if (!near && sees[i]) view.remove(this.circles[i]);
        sees[i] = near;
      });
    }
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false, gracefullyShutdown: false });
server.define("bench", BenchRoom);
await server.listen(Number(port), "127.0.0.1");
console.log("ready");
for await (const _ of createInterface(process.stdin)) console.log(ticks);
process.exit();
