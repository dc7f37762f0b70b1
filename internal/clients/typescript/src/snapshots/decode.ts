// Builds a state from a snapshot and its baselines: the header, the tables and their groups.

import type { WireError } from "../codecs/errors.ts";
import { type BitReader, beginPart, needBits, partError, readBits, readFlag, readNumber } from "./bits.ts";
import { readColumnForm, readColumns, readWords } from "./columns.ts";
import {
  type SnapshotDecoder,
  type TablePatch,
  addRow,
  copyRows,
  listChanges,
  mergeRows,
  newTablePatch,
  readRowSet,
  reservePatch,
  resetRows,
} from "./patch.ts";
import {
  type ColumnGroup,
  HISTORY_LENGTH,
  MAX_SNAPSHOT_SIZE,
  type SnapshotState,
  type Table,
  type TableRows,
  roomForWords,
  tableRows,
} from "./tables.ts";

const EXTENSION_LENGTH_ORDER = 5;

/** Stands for the end of a series of extensions, whose IDs take one byte. */
const PAST_EVERY_ID = 256;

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

/** Returns the error for a snapshot in the form that only the first release of the server sent. */
function plainSnapshot(r: BitReader): WireError {
  return partError(r, "malformed", "it is a plain snapshot, from an older gamewire; update the server, or convert the recording");
}

function findState(states: readonly SnapshotState[], sequence: number): SnapshotState | undefined {
  for (let i = states.length - 1; i >= 0; i--) if (states[i]?.sequence === sequence) return states[i];
  return undefined;
}

/** Reads all that follows the header into d.now. */
export function readSnapshotBody(d: SnapshotDecoder, root: Table): void {
  const r = d.r;
  readTable(d, root);
  beginPart(r, root.path);
  while (r.at < r.end) {
    if (readBits(r, Math.min(32, r.end - r.at)) !== 0) {
      throw partError(r, "malformed", "bits other than zeros are left over, as if the sender declared other fields");
    }
  }
}

/** Makes a table's rows the same as in the baseline. */
function keepRows(d: SnapshotDecoder, table: Table): void {
  const now = tableRows(d.now, table.index);
  const last = tableRows(d.last, table.index);
  resetRows(table, now, last.count);
  copyRows(table, now, last, 0, last.count);
}

/** Makes all the tables within a group the same as in the baseline. */
function keepGroup(d: SnapshotDecoder, group: ColumnGroup): void {
  for (const table of group.tables) {
    keepRows(d, table);
    keepGroup(d, table);
  }
  for (const extension of group.extensions) keepGroup(d, extension);
}

function readTable(d: SnapshotDecoder, table: Table): void {
  const r = d.r;
  const isFullRoot = table.index === 0 && d.last === undefined;
  beginPart(r, table.path);
  if (!readFlag(r)) {
    if (isFullRoot) throw plainSnapshot(r);
    keepRows(d, table);
    keepGroup(d, table);
    return;
  }
  const last = tableRows(d.last, table.index);
  const p = (d.patches[table.index] ??= newTablePatch(table));
  p.now = tableRows(d.now, table.index);
  p.older = tableRows(d.older, table.index);
  p.changedCount = p.addedCount = 0;
  reservePatch(p, last.count + 1);
  if (isFullRoot) {
    resetRows(table, p.now, 1);
    addRow(p, d.now.stamp);
  } else if (table.index === 0) {
    keepRows(d, table);
    p.indexes[0] = 0;
    p.indexes[1] = 1;
    if (readFlag(r)) listChanges(p, 2, d.now.stamp);
  } else {
    readRows(d, p, last);
  }
  readGroup(d, p, table);
}

/** Reads which rows are removed, added and changed, and lays out the new table. */
function readRows(d: SnapshotDecoder, p: TablePatch, last: TableRows): void {
  const { r } = d;
  const { table } = p;
  p.removed = roomForWords(p.removed, last.count + 1);
  const removedBounds = readRowSet(r, p.removed, last.count);
  let kept = last.count;
  for (let i = 0; i < removedBounds; i += 2) kept -= (p.removed[i + 1] ?? 0) - (p.removed[i] ?? 0);

  const added = readNumber(r, 0);
  // These limits come before any memory is taken for the rows.
  if (added > d.rowsLeft) throw partError(r, "too large", `${added} new rows are more than one for each bit of the input`);
  d.rowsLeft -= added;
  const size = (kept + added) * table.rowSize;
  if (size > MAX_SNAPSHOT_SIZE) throw partError(r, "too large", `the rows take ${size} bytes, past the limit of ${MAX_SNAPSHOT_SIZE}`);
  reservePatch(p, kept + added);
  if (added > 0) readAddedKeys(d, p, added);
  resetRows(table, p.now, kept + added);
  mergeRows(d, p, last, removedBounds, added);
  listChanges(p, readRowSet(r, p.indexes, kept), d.now.stamp);
}

/** Reads the keys of the added rows into p.keys, one after another. */
function readAddedKeys({ r }: SnapshotDecoder, p: TablePatch, added: number): void {
  const columns = p.table.keys;
  p.keys = roomForWords(p.keys, added * columns.length);
  for (const column of columns) {
    readWords(r, p, column, readColumnForm(r), added);
    for (let row = 0; row < added; row++) p.keys[row * columns.length + column.at] = p.values[row] ?? 0;
  }
}

function readGroup(d: SnapshotDecoder, p: TablePatch, group: ColumnGroup): void {
  if (group.columns.length > 0 && p.changedCount + p.addedCount > 0) readColumns(d, p, group);
  for (const table of group.tables) readTable(d, table);
  readExtensionGroups(d, p, group);
}

/** Reads the extensions that end a group, and skips those that are not known. */
function readExtensionGroups(d: SnapshotDecoder, p: TablePatch, { extensions }: ColumnGroup): void {
  const r = d.r;
  for (let previous = -1, next = 0; ; ) {
    beginPart(r, p.table.path);
    const id = readFlag(r) ? readBits(r, 8) : PAST_EVERY_ID;
    const length = id === PAST_EVERY_ID ? 0 : readNumber(r, EXTENSION_LENGTH_ORDER);
    if (id <= previous) throw partError(r, "malformed", `extension ${id} comes after extension ${previous}`);
    needBits(r, length);

    let known = extensions[next];
    for (; known !== undefined && known.id < id; known = extensions[++next]) {
      if (known.required && p.addedCount > 0) {
        r.path = known.path;
        throw partError(r, "missing", `required extension ${known.id} is missing`);
      }
      keepGroup(d, known);
    }
    if (id === PAST_EVERY_ID) return;

    const end = r.at + length;
    if (known?.id === id) {
      readGroup(d, p, known);
      beginPart(r, known.path);
      if (r.at !== end) throw partError(r, "malformed", `extension ${id} does not have the length that it gives`);
      next++;
    }
    r.at = end;
    previous = id;
  }
}
