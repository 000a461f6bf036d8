/** @import {Stats} from "./monitor.js" */

/** Counts since the client was made. They mean what those of netcode.Totals do. */
export class Counts {
  frames = 0;
  starvedFrames = 0;
  clockJumps = 0;
  reconnects = 0;

  // Snapshots of which any part arrived, and snapshots by their fate.
  snapshots = 0;
  late = 0;
  reordered = 0;
  withheld = 0;

  // Datagrams. dropped falls again when a packet turns out to have been overtaken.
  packets = 0;
  dropped = 0;
  duplicates = 0;

  // The payload of datagrams and messages.
  bytesIn = 0;
  bytesOut = 0;

  // Inputs whose predicted result the host has since reported, and those among them that it changed.
  predictions = 0;
  corrections = 0;

  // Bad frames by cause. A starved frame is counted once its cause is known.
  lossFrames = 0;
  jitterFrames = 0;
  stallFrames = 0;
  hitchFrames = 0;
  sparseFrames = 0;
  narrowFrames = 0;
}

/** @typedef {ReturnType<typeof report>} Totals */

/**
 * Returns the counts under their JSON names, with the state of the link.
 * @param {Stats & {path: string}} stats
 */
export function report({ totals, transport, path, rate, delay, roundTrip, jitter, verdict }) {
  return {
    frames: totals.frames,
    starved_frames: totals.starvedFrames,
    clock_jumps: totals.clockJumps,
    reconnects: totals.reconnects,
    snapshots: totals.snapshots,
    late: totals.late,
    reordered: totals.reordered,
    withheld: totals.withheld,
    packets: totals.packets,
    dropped: totals.dropped,
    duplicates: totals.duplicates,
    bytes_in: totals.bytesIn,
    bytes_out: totals.bytesOut,
    predictions: totals.predictions,
    corrections: totals.corrections,
    loss_frames: totals.lossFrames,
    jitter_frames: totals.jitterFrames,
    stall_frames: totals.stallFrames,
    hitch_frames: totals.hitchFrames,
    sparse_frames: totals.sparseFrames,
    narrow_frames: totals.narrowFrames,
    transport,
    path,
    starved_share: totals.starvedFrames / Math.max(totals.frames, 1),
    rate,
    delay_ms: delay,
    round_trip_ms: roundTrip,
    jitter_ms: jitter,
    verdict,
  };
}
