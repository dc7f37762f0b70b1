// Lays out a table's rows from the baseline's, before its columns are read.

import { type BitReader, partError, readPositions } from "./bits.ts";
import {
  MAX_SNAPSHOT_SIZE,
  NO_WORDS,
  type SnapshotState,
  type Table,
  type TableRows,
  compareKeys,
  newTableRows,
  roomForWords,
  rowStride,
  seekKey,
} from "./tables.ts";

/** The work of reading one snapshot. A replica reuses it, for the sake of its arrays. */
export interface SnapshotDecoder {
  r: BitReader;
  /** The state that is being built, its baseline, and the second baseline. */
  now: SnapshotState;
  last: SnapshotState | undefined;
  older: SnapshotState | undefined;
  /** Turns the change between the two baselines into the change that is expected since, in 4096ths. */
  slope: number;
  /** The rows that the input may still add, or the bytes by patches. */
  additionsLeft: number;
  /** The size of the blobs that patches have made. */
  patchedSize: number;
  readonly drafts: TableDraft[];
}

/** A table that is being built from the baseline's. */
export interface TableDraft {
  readonly table: Table;
  now: TableRows;
  older: TableRows;
  /** Where the words of each changed row start, here and in the second baseline. There, it is negative if the row is missing. */
  changed: Int32Array;
  changedInOlder: Int32Array;
  changedCount: number;
  /** Where the words of each added row start. */
  added: Int32Array;
  addedCount: number;
  /** The bounds of the runs of rows that are removed, and the keys of those that are added. */
  removed: Int32Array;
  keys: Int32Array;
  /** Room for one column's numbers, and for a sparse list's positions and values. */
  values: Int32Array;
  indexes: Int32Array;
  nonzero: Int32Array;
}

/**
 * Counts new rows, or the bytes that a patch adds, against the input's limits, before any memory
 * is taken for them. size is the least that the state's will be.
 */
export function allowAdditions(d: SnapshotDecoder, added: number, size: number): void {
  if (added > d.additionsLeft) throw partError(d.r, "too large", `${added} new rows or bytes are more than one for each bit of the input`);
  if (size > MAX_SNAPSHOT_SIZE) throw partError(d.r, "too large", `the rows take ${size} bytes, past the limit of ${MAX_SNAPSHOT_SIZE}`);
  d.additionsLeft -= added;
}

/** Returns a draft that has no memory yet. */
export function newTableDraft(table: Table): TableDraft {
  const [none, rows] = [NO_WORDS, newTableRows()];
  return {
    table, now: rows, older: rows, changed: none, changedInOlder: none, changedCount: 0, added: none, addedCount: 0,
    removed: none, keys: none, values: none, indexes: none, nonzero: none,
  };
}

/** Gives the draft's lists room for a table of that many rows. */
export function reserveDraft(p: TableDraft, rows: number): void {
  // A set that runs to the last row has one more bound than it has positions.
  if (p.values.length > rows) return;
  const grown = (): Int32Array => roomForWords(NO_WORDS, rows + 1);
  p.changed = grown();
  p.changedInOlder = grown();
  p.added = grown();
  p.values = grown();
  p.indexes = grown();
  p.nonzero = grown();
}

/** Empties rows, and gives it room for count new ones. */
export function resetRows(table: Table, rows: TableRows, count: number): void {
  rows.count = 0;
  rows.words = roomForWords(rows.words, count * rowStride(table));
  if (rows.blobs.length !== count * table.blobs) rows.blobs.length = count * table.blobs;
}

/** Appends the baseline's rows from first up to end. */
export function copyRows(table: Table, now: TableRows, last: TableRows, first: number, end: number): void {
  const stride = rowStride(table);
  const { words, blobs } = now;
  words.set(last.words.subarray(first * stride, end * stride), now.count * stride);
  for (let i = first * table.blobs, j = now.count * table.blobs; i < end * table.blobs; i++, j++) blobs[j] = last.blobs[i];
  now.count += end - first;
}

/** Appends a row of zeros and empty blobs, with the next of the draft's keys. */
export function addRow(p: TableDraft, stamp: number): void {
  const { table, now } = p;
  const keyLength = table.keys.length;
  const at = now.count * rowStride(table);
  for (let i = 0; i < table.words; i++) now.words[at + i] = i < keyLength ? (p.keys[p.addedCount * keyLength + i] ?? 0) : 0;
  now.words[at + table.words] = stamp;
  for (let i = 0; i < table.blobs; i++) now.blobs[now.count * table.blobs + i] = undefined;
  p.added[p.addedCount] = at;
  p.addedCount++;
  now.count++;
}

/** Reads a set among count rows. It puts the start and the end of each run in bounds, and returns how many those are. */
export function readRowSet(r: BitReader, bounds: Int32Array, count: number): number {
  const flips = readPositions(r, bounds, count);
  bounds[flips] = count;
  return flips + (flips & 1);
}

/** Fills the table with the baseline's rows that are not removed, and with each added row in its place among them. */
export function mergeRows(d: SnapshotDecoder, p: TableDraft, last: TableRows, removedBounds: number, added: number): void {
  const { table, now } = p;
  const stride = rowStride(table);
  for (let bound = 0; bound <= removedBounds; bound += 2) {
    // The rows from first to end lie between two removed runs.
    let first = bound === 0 ? 0 : (p.removed[bound - 1] ?? 0);
    const end = bound < removedBounds ? (p.removed[bound] ?? 0) : last.count;
    for (let row = first; row < end && p.addedCount < added; ) {
      if (compareKeys(table.keys, last.words, row * stride, p.keys, p.addedCount * table.keys.length) < 0) {
        row++;
      } else {
        copyRows(table, now, last, first, row);
        addRow(p, d.now.stamp);
        first = row;
      }
    }
    copyRows(table, now, last, first, end);
  }
  while (p.addedCount < added) addRow(p, d.now.stamp);

  // The kept rows were in order, so only an added one can be out of it.
  for (let i = 0; i < added; i++) {
    const at = p.added[i] ?? 0;
    const followsPrevious = at === 0 || compareKeys(table.keys, now.words, at - stride, now.words, at) < 0;
    const precedesNext = at + stride === now.count * stride || compareKeys(table.keys, now.words, at, now.words, at + stride) < 0;
    if (!followsPrevious || !precedesNext) throw partError(d.r, "malformed", "a new row's key is out of order, or is already there");
  }
}

/** Stamps and lists the changed rows, given the bounds of their runs among the kept ones in p.indexes. */
export function listChanges(p: TableDraft, bounds: number, stamp: number): void {
  const { table, older, changed, changedInOlder, added, addedCount, indexes } = p;
  const words = p.now.words;
  const olderWords = older.words;
  const stride = rowStride(table);
  const olderEnd = older.count * stride;
  const oneKey = table.keys.length === 1;
  let count = 0;
  let passed = 0; // added rows, which the set does not count
  let olderAt = 0;
  let shift = 0; // from where a row is here to where it is in the second baseline
  for (let bound = 0; bound < bounds; bound += 2) {
    for (let row = indexes[bound] ?? 0, end = indexes[bound + 1] ?? 0; row < end; row++) {
      while (passed < addedCount && (added[passed] ?? 0) <= (row + passed) * stride) passed++;
      const at = (row + passed) * stride;
      words[at + stride - 1] = stamp;
      // Most often no row has come or gone since the last changed one, and no search is needed.
      let found = at + shift;
      if (!oneKey || found >= olderEnd || olderWords[found] !== words[at]) found = seekKey(table, older, olderAt, words, at);
      olderAt = found < 0 ? ~found : found;
      shift = olderAt - at;
      changed[count] = at;
      changedInOlder[count] = found;
      count++;
    }
  }
  p.changedCount = count;
}
