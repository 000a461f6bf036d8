// The types of ../web/net and ../web/scene.js. They are here so that no player downloads them.
// Callers of Client see times in ms. In the types below "Inside", they are whole ns.

/** One connection. Its methods never call the receiver. */
interface Link {
  sendDatagram(bytes: Uint8Array): void;
  sendMessage(text: string): void;
  close(): void;
}

interface Receiver {
  datagram(bytes: Uint8Array): void;
  message(text: string): void;
  closed(): void;
}

/** A simulated network, as netcode.Link. */
type Conditions = Record<"lag" | "jitter" | "loss" | "burst" | "duplicate" | "reorder", number>;
type Open = (receiver: Receiver, conditions: () => Conditions) => Link;
type Drawing = "interpolated" | "extrapolated" | "newest";
type Settings = { delay: number; autoDelay: boolean; predict: boolean; drawing: Drawing; link: Conditions };
type Tuning = Partial<Omit<Settings, "link">> & { link?: Partial<Conditions> };

/** Fields by name, in real units. Booleans are 0 or 1. */
type Values = Record<string, number>;
type Entity = Values & { id: number };
/** The host's JSON, unchecked. */
// biome-ignore lint/suspicious/noExplicitAny: its shape belongs to the game
type Told = any;
type Move = (avatar: Values, input: Values, setup: Told) => void;

interface ClientOptions {
  open: Open;
  /** A monotonic clock. */
  now: () => number;
  name?: string;
  room?: string;
  password?: string;
  token?: string;
  move?: Move;
  settings?: Tuning;
}

/** As netcode.Frame. It and all in it are reused by the next. */
interface Frame {
  state: "connecting" | "playing" | "reconnecting" | "ended";
  time: number;
  starved: boolean;
  setup: Told;
  entities: Entity[];
  events: { time: number; type: string; value: Told }[];
  player: number;
  own: number;
  predicted: boolean;
}

/** As much of netcode.Stats as the page shows, with fates and causes as words. */
type Stats = ReturnType<import("../web/net/monitor.js").Monitor["stats"]>;

// The messages of docs/protocol.md.

type Refusal = { code: string; text: string };
type Field = { name: string; blend: string; scale: number; min: number; max: number };
type Payload = { type: string; value: Told; epoch: number; tick: number };

interface Welcome {
  player: number;
  name: string;
  room: string;
  token: string;
  resumed: boolean;
  rate: number;
  seq: number;
  tick: number;
  entity: Field[];
  input: Field[];
}

/** A fault says how the host broke the protocol. */
type Message = { fault?: string; bye?: Refusal; welcome?: Welcome; scene?: Payload; event?: Payload };

// Inside.

type Part = NonNullable<ReturnType<typeof import("../web/net/wire.js").parsePart>>;
type InputReport = { ack: number; ackBits: number; held: number; first: number; inputs: ArrayLike<number>[] };
type Connection = { link?: Link; opened: number };
type Rows = import("../web/net/wire.js").Snapshot;
type Snapshots = import("../web/net/timeline.js").Buffer;
type RenderClock = import("../web/net/timeline.js").Clock;
type Totals = import("../web/net/monitor.js").Monitor["totals"];

/** What a frame is to show. elapsed is the real time since the last; jumped, that render moved by much more. */
type Moment = { render: number; now: number; elapsed: number; jumped: boolean };

interface Picture {
  moment: Moment;
  epoch: number;
  setup: Told;
  view: import("../web/net/timeline.js").View;
  own: number;
  predicted: boolean;
}

/** Of one part. For a new newest snapshot, needed is the delay that bridges the wait for it; else 0. */
type Arrival = { time: number; lateness: number; passed: boolean; stalled: boolean; needed: number };

/** What a Stream uses of its Client. */
interface Owner {
  controls: import("../web/net/stream.js").Controls;
  monitor: import("../web/net/monitor.js").Monitor;
  move: Move | undefined;
  settings(): Settings;
  send(bytes: Uint8Array): void;
}

/** What became of a snapshot. missing counts its parts that have not come. */
interface Fate {
  seq: number;
  time: number;
  fate: string;
  bytes: number;
  lateness: number;
  missing: number;
  stalled?: boolean;
}

/** One step of the graphs, in ms, with the totals at its end. */
type Step = Totals & Record<"step" | "margin" | "roundTrip" | "tickCost" | "correction", number>;
/** Bad frames with one cause, between two render times. */
type Run = { from: number; to: number; frames: number; cause: string; cure: number };
/** A run between two snapshots, whose cause stragglers may change until it is due. */
type Suspect = Run & { after: number; until: number; due: number };

interface Watch {
  id: number;
  epoch: number;
  /** One for each Drawing. */
  trails: { x: number; y: number; jump: boolean; life: number; at: number }[][];
}

/** How Contact draws a disc away from its true place: px, px/s, the normal, and seconds of pushing. */
type Shove = Record<"x" | "y" | "vx" | "vy" | "nx" | "ny" | "held", number>;
