// Reads a snapshot's header, which numbers it and names its baselines.

import type { WireError } from "../codecs/errors.ts";
import { type BitReader, beginPart, partError, readBits, readNumber } from "./bits.ts";
import type { SnapshotDecoder } from "./draft.ts";
import { HISTORY_LENGTH, type SnapshotState, type Table } from "./tables.ts";

/** A snapshot's first two bytes are a zero bit, and this many of the low bits of its sequence number. */
const SEQUENCE_BITS = 15;

/**
 * Reads the sequence number, and finds the baselines among states, of which the newest is last.
 * Returns why the snapshot cannot be applied, or undefined if it can.
 */
export function readSnapshotHeader(
  d: SnapshotDecoder, root: Table, states: readonly SnapshotState[],
): "stale" | "no baseline" | undefined {
  const r = d.r;
  beginPart(r, root.path);
  let sequence = readBits(r, 1 + SEQUENCE_BITS);
  if (sequence >> SEQUENCE_BITS !== 0) throw plainSnapshot(r);
  const age = readNumber(r, 0);
  const second = readNumber(r, 0);
  const isFull = age === 0;
  if (isFull ? second >= 1 << (32 - SEQUENCE_BITS) : age + second >= HISTORY_LENGTH) {
    throw partError(r, "malformed", `the header's numbers ${age} and ${second} are out of range`);
  }
  if (isFull) sequence |= second << SEQUENCE_BITS;
  const newest = states[states.length - 1]?.sequence;
  if (newest !== undefined) {
    // It is the number with those low bits that is nearest to the newest.
    if (!isFull) sequence = (newest + (((sequence - newest) << (32 - SEQUENCE_BITS)) >> (32 - SEQUENCE_BITS))) | 0;
    if (((sequence - newest) | 0) <= 0) return "stale";
  }
  d.now.sequence = sequence;
  if (isFull) return undefined;

  const gap = second;
  d.slope = gap === 0 ? 0 : (((age << 12) + (gap >> 1)) / gap) | 0;
  d.last = findState(states, (sequence - age) | 0);
  d.older = gap === 0 ? undefined : findState(states, (sequence - age - gap) | 0);
  return d.last === undefined || (gap > 0 && d.older === undefined) ? "no baseline" : undefined;
}

/** Returns the error for a snapshot in the form that only servers of commit d6cb0cb sent. */
export function plainSnapshot(r: BitReader): WireError {
  return partError(r, "malformed", "it is a plain snapshot, from an older gamewire; update the server, or convert the recording");
}

function findState(states: readonly SnapshotState[], sequence: number): SnapshotState | undefined {
  for (let i = states.length - 1; i >= 0; i--) if (states[i]?.sequence === sequence) return states[i];
  return undefined;
}
