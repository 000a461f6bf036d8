// Fills a server's rooms over loopback: node clients.js PORT ROOMS CLIENTS_A_ROOM INPUT
// If INPUT is "true", each sends an input 60 times a second.
// It prints a line once all see the world move, and answers each line of its input with the bytes received so far.
import { createInterface } from "node:readline";
import { Client } from "@colyseus/sdk";

const [port, rooms, clients] = process.argv.slice(2).map(Number);
const sdk = new Client(`ws://127.0.0.1:${port}`);
let bytes = 0;

/**
 * Sends an input in each tick, and takes a new direction about twice a second.
 * @param {import("@colyseus/sdk").Room} room
 */
function steer(room) {
  /** @type {import("@colyseus/sdk").InputHandle<{x: number, y: number}>} */
  const input = room.input();
  const tilt = () => Math.floor(Math.random() * 17) - 8;
  setInterval(() => {
    if (Math.random() < 1 / 30) Object.assign(input.data, { x: tilt(), y: tilt() });
    input.send();
  }, 1000 / 60);
}

/**
 * Decodes until a circle has moved. From then on it only counts bytes, which leaves the cores to the server.
 * @param {import("@colyseus/sdk").Room} room
 */
async function watch(room) {
  /** @type {number | undefined} */
  let firstX;
  await new Promise((moved) => {
    room.onStateChange(() => {
      const x = room.state.circles?.values().next().value?.x;
      firstX ??= x;
      if (x !== firstX) moved(undefined);
    });
  });
  room.connection.events.onmessage = (/** @type {MessageEvent} */ message) => {
    bytes += message.data.byteLength;
  };
  room.connection.events.onclose = () => {
    throw new Error("a client was disconnected");
  };
  if (process.argv[5] === "true") steer(room);
}

for (let r = 0; r < rooms; r++) {
  const first = await sdk.create("bench");
  await watch(first);
  for (let c = 1; c < clients; c++) await watch(await sdk.joinById(first.roomId));
}
console.log("ready");
for await (const _ of createInterface(process.stdin)) console.log(bytes);
process.exit();
