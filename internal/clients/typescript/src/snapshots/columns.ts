// Reads the values of a table's changed and added rows, column by column.

import {
  type BitReader,
  beginPart,
  partError,
  readBitVarint,
  readBits,
  readFlag,
  readNumber,
  readNumbers,
  readPositions,
  skipMark,
  unzigzag,
} from "./bits.ts";
import { checkedBlob, readPatchedBlob, readWholeBlob } from "./blobs.ts";
import type { SnapshotDecoder, TableDraft } from "./draft.ts";
import {
  type BlobColumn,
  type ColumnGroup,
  FIXED_COLUMN,
  VARINT_COLUMN,
  type WordColumn,
  rowStride,
} from "./tables.ts";

// How a column's numbers are written.
const DENSE_FORM = 0;
const SPARSE_FORM = 1;
const RAW_FORM = 2;
type ColumnForm = typeof DENSE_FORM | typeof SPARSE_FORM | typeof RAW_FORM;

const RAW_LENGTH_ORDER = 3;

/** These bits start a column of patches. */
const PATCH_MARK = 0b0_000000_100000;
const PATCH_MARK_BITS = 13;

/** Reads a group's columns for the changed rows, and then for the added ones. */
export function readColumns(d: SnapshotDecoder, p: TableDraft, group: ColumnGroup): void {
  beginPart(d.r, p.table.path);
  const raw = readFlag(d.r);
  if (p.changedCount > 0) readPass(d, p, group, false, raw);
  if (p.addedCount > 0) readPass(d, p, group, true, raw);
}

function readPass(d: SnapshotDecoder, p: TableDraft, { columns }: ColumnGroup, added: boolean, raw: boolean): void {
  const r = d.r;
  const rows = added ? p.added : p.changed;
  const count = added ? p.addedCount : p.changedCount;
  for (let i = 0; i < columns.length; i++) {
    if (!raw) {
      beginPart(r, p.table.path);
      const skipped = readNumber(r, 0);
      if (skipped > columns.length - i) throw partError(r, "malformed", `${skipped} columns are skipped where ${columns.length - i} are left`);
      i += skipped;
    }
    const column = columns[i];
    if (column === undefined) return;
    beginPart(r, column.path);
    if ("read" in column) {
      readBlobs(d, p, column, added, raw);
      continue;
    }
    const form = raw ? RAW_FORM : readColumnForm(r);
    if (added || form === RAW_FORM) {
      readWords(r, p, column, form, count);
      for (let j = 0; j < count; j++) p.now.words[(rows[j] ?? 0) + column.at] = p.values[j] ?? 0;
    } else {
      const onLine = readFlag(r);
      readList(r, p, form, count);
      addResiduals(p, column, onLine ? d.slope : 0);
    }
  }
}

/** Reads the form of a column whose group is not raw. */
export function readColumnForm(r: BitReader): ColumnForm {
  const isDense = !readFlag(r);
  if (isDense) return DENSE_FORM;
  const isRaw = readFlag(r);
  return isRaw ? RAW_FORM : SPARSE_FORM;
}

/** Reads the order and the numbers of a dense or a sparse list into p.values. */
function readList(r: BitReader, { values, indexes, nonzero }: TableDraft, form: ColumnForm, count: number): void {
  const order = readNumber(r, 0);
  if (order > 31) throw partError(r, "malformed", `the order ${order} is over 31`);
  if (form === DENSE_FORM) {
    readNumbers(r, values, count, order);
    return;
  }
  const listed = readPositions(r, indexes, count);
  readNumbers(r, nonzero, listed, order);
  for (let i = 0; i < count; i++) values[i] = 0;
  for (let i = 0; i < listed; i++) values[indexes[i] ?? 0] = (nonzero[i] ?? 0) + 1;
}

/** Returns the bits that a column's words have. */
function wordMask(column: WordColumn): number {
  return (-1 >>> (32 - column.bits)) | 0;
}

/** Reads words that do not depend on a baseline into p.values: those of added rows, or any in the raw form. */
export function readWords(r: BitReader, p: TableDraft, column: WordColumn, form: ColumnForm, count: number): void {
  const values = p.values;
  const mask = wordMask(column);
  if (form === RAW_FORM) {
    for (let i = 0; i < count; i++) {
      if (column.kind === FIXED_COLUMN) values[i] = readBits(r, column.bits);
      else values[i] = (column.kind === VARINT_COLUMN ? readBitVarint(r) : unzigzag(readBitVarint(r))) & mask;
    }
    return;
  }
  const fromPrevious = readFlag(r);
  readList(r, p, form, count);
  // Keys tend to count up, and other words to repeat.
  const step = column.at === p.table.keys.length - 1 ? 1 : 0;
  for (let i = 0, word = 0; i < count; i++) {
    word = ((fromPrevious ? word + step : 0) + unzigzag(values[i] ?? 0)) & mask;
    values[i] = word;
  }
}

/** Moves the changed rows' words, which are the baseline's so far, along slope and by the residuals in p.values. */
function addResiduals(p: TableDraft, column: WordColumn, slope: number): void {
  const { changed, changedInOlder, changedCount, values } = p;
  const words = p.now.words;
  const older = p.older.words;
  const offset = column.at;
  const unused = 32 - column.bits;
  const mask = wordMask(column);
  for (let i = 0; i < changedCount; i++) {
    const at = ((changed[i] ?? 0) + offset) | 0;
    const olderAt = changedInOlder[i] ?? 0;
    let word = words[at] ?? 0;
    if (slope !== 0 && olderAt >= 0) {
      const change = ((word - (older[(olderAt + offset) | 0] ?? 0)) << unused) >> unused;
      // change * slope can pass 32 bits. A slope is under 2^18, so its product with the low 12 bits cannot.
      word = (word + Math.imul(change >> 12, slope) + ((Math.imul(change & 4095, slope) + 2048) >> 12)) | 0;
    }
    words[at] = (word + unzigzag(values[i] ?? 0)) & mask;
  }
}

function readBlobs(d: SnapshotDecoder, p: TableDraft, column: BlobColumn, added: boolean, raw: boolean): void {
  const rows = added ? p.added : p.changed;
  const count = added ? p.addedCount : p.changedCount;
  const patched = !added && !raw && skipMark(d.r, PATCH_MARK, PATCH_MARK_BITS);
  const form = raw ? RAW_FORM : readColumnForm(d.r);
  if (form === RAW_FORM) readNumbers(d.r, p.values, count, RAW_LENGTH_ORDER);
  else readList(d.r, p, form, count);
  for (let i = 0; i < count; i++) {
    // A number is sent as one more than it is, and 0 leaves the blob as it was.
    const number = ((p.values[i] ?? 0) >>> 0) - 1;
    if (number < 0) continue;
    const at = ((rows[i] ?? 0) / rowStride(p.table)) * p.table.blobs + column.at;
    const bytes = patched ? readPatchedBlob(d, p.now.blobs[at], unzigzag(number)) : readWholeBlob(d.r, number);
    p.now.blobs[at] = checkedBlob(d, column, bytes);
  }
}
