// Gives the client all that Go's client was given, at the same times, and expects the same of it.

import { test } from "node:test";
import { Machine } from "../web/net/client/machine.js";
import * as caves from "./caves.js";
import * as pucks from "./pucks.js";
import { assertNear, fromBase64, read, toBase64 } from "./vectors.js";

const STATES = ["connecting", "playing", "reconnecting", "ended"];
/** These are the client's own, and each words them for its users. */
const OWN_ERRORS = ["no-answer", "lost", "closed", "protocol"];

function move(chip, { Walk, Spin }, table) {
  chip.X += Walk * (table?.Speed ?? 0);
  if (Spin) chip.Turn += 0.5;
}

function digest(rows, columns) {
  const sums = [rows.length];
  for (const [i, row] of rows.entries()) {
    for (const [j, value] of columns(row).entries()) sums[1 + j] = (sums[1 + j] ?? 0) + (1 + (i % 7)) * value;
  }
  return sums;
}

function frameRows(client, f) {
  const entities = digest(f.entities, (e) => [e.id, e.X, e.Y, e.Turn, e.Tag]);
  const rows = [
    [
      ">frame",
      STATES.indexOf(f.state),
      f.time,
      +f.starved,
      f.setup?.Speed ?? 0,
      f.player,
      f.own,
      +f.predicted,
      f.loading,
      entities,
    ],
    ...f.events.map((event) => [">event", event.time, event.value]),
  ];
  if (f.eventsDropped) rows.push([">dropped", f.eventsDropped]);
  const { code, text } = client.error ?? {};
  if (client.error) rows.push(OWN_ERRORS.includes(code) ? [">error", code] : [">error", code, text]);
  return rows;
}

const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function figures({ watched, transport, path, totals, ...s }) {
  return {
    ...s,
    totals: {
      transport: totals.packets ? transport : "",
      path: totals.packets ? path : "",
      ...Object.fromEntries(Object.entries(totals).map(([name, count]) => [snakeCase(name), count])),
    },
    traffic: s.traffic.map((use) => [use.kind, use.name, use.bytes]),
    fates: s.timeline.map((mark) => mark.fate[0]).join(""),
    badFrames: s.badFrames.map((run) => [run.from, run.to, run.frames, run.cause, run.cure]),
    timeline: digest(s.timeline, (mark) => [mark.seq, mark.time / 1000, mark.bytes, mark.lateness]),
    history: digest(s.history, (h) => [h.margin, h.roundTrip, h.bytesIn, h.tickCost, h.correction, h.bandwidth]),
    watched: [
      watched.id,
      watched.trails.map((trail) => digest(trail, (at) => [at.x, at.y, +at.jump])),
      digest(watched.dots, (dot) => [dot.seq, dot.x, dot.y]),
    ],
  };
}

/** Returns a function that makes one call of a new client, and returns what came of it. */
function player(game) {
  let [now, out, receiver, frame] = [0, [], null, null];
  const dial = (to) => {
    receiver = to;
    out.push([">dial"]);
    return {
      sendDatagram: (bytes) => out.push([">datagram", toBase64(bytes)]),
      sendMessage: (text) => out.push([">message", text]),
      close: () => out.push([">close"]),
    };
  };
  const start = (token) => new Machine({ dial, now: () => now / 1e6, name: "Ann", ...game, token });
  let client = start();
  const answers = new Map();
  const calls = {
    reload: () => {
      out.push([">token", client.token]);
      client = start(client.token);
    },
    request: (value) => {
      const answer = client.request("bell", value).then(
        ({ N }) => [N, ""],
        (error) => [0, error.message],
      );
      answers.set(value.N, answer);
    },
    answer: async (n) => out.push([">answer", ...(await answers.get(n))]),
    datagram: (text) => receiver.datagram(fromBase64(text)),
    message: (text) => receiver.message(text),
    closed: () => receiver.closed(),
    input: (Walk, Spin) => client.setInput({ Walk, Spin }),
    send: (value) => client.send("bell", value),
    frame: () => {
      frame = client.frame();
      out.push(...frameRows(client, frame));
    },
    cards: () =>
      out.push(...frame.entities.map((e) => [">card", e.id, e.Label, e.Hand, e.Ammo, e[`Spare[${e.id * 7}]`]])),
    pucks: () => {
      const columns = ["Origin.By", "Origin.Serial", "V", "Charge", "Tilt.X", "Tilt.Y", "Tilt.Z", "Tilt.W"];
      out.push([">pucks", frame.ahead, digest(frame.entities, (e) => columns.map((name) => e[name]))]);
    },
    cave: () => {
      const [tiles, { rows, changed }] = [frame.setup?.Tiles, frame.table("bell")];
      let [sum, known] = [0, 0];
      for (let x = 0; x < tiles?.width; x++) {
        sum += (x + 1) * (tiles.at(x, 3) + tiles.at(x, 35));
        known += +tiles.has(x, 0, x + 40, 39);
      }
      out.push([">cave", sum, known, [...rows.keys()].sort().flatMap((key) => [key, rows.get(key).N]), changed]);
    },
    stats: () => out.push([">stats", figures(client.stats())]),
  };
  return async ([call, gap, ...args]) => {
    now += gap;
    out = [];
    if (call in calls) await calls[call](...args);
    else client[call](...args);
    return out;
  };
}

for (const file of [
  "messages",
  "run-clean",
  "run-rough",
  "run-crowd",
  "run-behind",
  "run-outage",
  "run-resumes",
  "run-far",
  "run-offer",
  "run-narrow",
  "run-state",
  "run-step",
  "run-world",
]) {
  const runs = [];
  for (const [i, row] of read(file).entries()) {
    if (row[0] === "run") runs.push({ name: row[1], calls: [] });
    else if (row[0].startsWith(">")) runs.at(-1).calls.at(-1).want.push(row);
    else runs.at(-1).calls.push({ row, line: i + 1, want: [] });
  }
  for (const { name, calls } of runs) {
    test(`${file}: ${name}`, async () => {
      const play = player({ "run-step": pucks, "run-world": caves }[file] ?? { move });
      for (const { row, line, want } of calls) assertNear(await play(row), want, `${file}.jsonl:${line}`);
    });
  }
}
