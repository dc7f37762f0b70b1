// Turns a state's rows into a value. Most of a world does not change in one tick, so a
// row that is as it was in the previous state keeps the object that it had there.

import { startReading } from "../codecs/reader.ts";
import {
  type BlobColumn,
  NO_VALUES,
  type SnapshotState,
  type Table,
  type TableRows,
  rowStride,
  seekKey,
  tableRows,
} from "./tables.ts";

/** A state whose value is being made, and the one of the same source that was applied before it. */
export interface Unpacking {
  readonly tables: readonly Table[];
  readonly state: SnapshotState;
  readonly previous: SnapshotState | undefined;
  /** Whether the state's baseline is another than the previous one. */
  readonly lagging: boolean;
}

/** Makes the value of each row, children first. */
export function unpackState(u: Unpacking): void {
  for (let i = u.tables.length - 1; i >= 0; i--) {
    const table = u.tables[i];
    if (table !== undefined) unpackRows(u, table);
  }
}

/** Lets go of an old state's values. They can take far more memory than their bytes, which are all that the history counts. */
export function releaseValues(previous: SnapshotState, newest: SnapshotState): void {
  for (const rows of previous.tables) {
    rows.values = NO_VALUES;
    for (const blob of rows.blobs) if (blob !== undefined && blob.seen !== newest.stamp) blob.value = undefined;
  }
}

function unpackRows(u: Unpacking, table: Table): void {
  const { state, lagging } = u;
  const rows = tableRows(state, table.index);
  const old = tableRows(u.previous, table.index);
  const { words, count } = rows;
  const { words: oldWords, values: oldValues, count: oldCount } = old;
  const { unpack, words: stampAt } = table;
  const stride = rowStride(table);
  const oneKey = table.keys.length === 1;
  const isLeaf = table.children.length === 0;
  // oxlint-disable-next-line no-new-array -- every element is set below, and growing the array would be slower
  const values = new Array<unknown>(count);
  for (let row = 0, at = 0, oldRow = 0; row < count; row++, oldRow++, at += stride) {
    // Most often no row has come or gone since the last one, and no search is needed.
    let oldAt = oldRow * stride;
    if (!oneKey || oldRow >= oldCount || oldWords[oldAt] !== words[at]) {
      oldAt = seekKey(table, old, oldAt, words, at);
      oldRow = oldAt < 0 ? ~oldAt / stride - 1 : oldAt / stride;
    }
    let same = oldAt >= 0 && oldWords[oldAt + stampAt] === words[at + stampAt];
    // Against an older baseline, a row can be sent as changed and still be as it was in the previous
    // state. It then takes that state's stamp, so that those built on it need not be compared again.
    if (!same && lagging && oldAt >= 0 && sameWords(words, at, oldWords, oldAt, stampAt) && sameBlobs(table, rows, row, old, oldRow)) {
      words[at + stampAt] = oldWords[oldAt + stampAt] ?? 0;
      same = true;
    }
    values[row] = same && (isLeaf || sameChildren(u, table, row, oldRow)) ? oldValues[oldRow] : unpack(words, at, state, row);
  }
  rows.values = values;
}

function sameWords(a: Int32Array, atA: number, b: Int32Array, atB: number, count: number): boolean {
  for (let i = 0; i < count; i++) if (a[atA + i] !== b[atB + i]) return false;
  return true;
}

function sameBlobs({ blobs }: Table, a: TableRows, rowA: number, b: TableRows, rowB: number): boolean {
  for (let i = 0; i < blobs; i++) if (a.blobs[rowA * blobs + i] !== b.blobs[rowB * blobs + i]) return false;
  return true;
}

/** Reports whether all the rows within one row are as they were within oldRow of the previous state. */
function sameChildren(u: Unpacking, parent: Table, row: number, oldRow: number): boolean {
  for (const index of parent.children) {
    const table = u.tables[index] ?? parent;
    const rows = tableRows(u.state, index);
    const old = tableRows(u.previous, index);
    const stride = rowStride(table);
    let i = rows.starts[row] ?? 0;
    let j = old.starts[oldRow] ?? 0;
    const end = rows.starts[row + 1] ?? 0;
    if (end - i !== (old.starts[oldRow + 1] ?? 0) - j) return false;
    for (; i < end; i++, j++) {
      if (rows.words[i * stride + table.words] !== old.words[j * stride + table.words]) return false;
      if (!sameWords(rows.words, i * stride, old.words, j * stride, table.keys.length)) return false;
      if (table.children.length > 0 && !sameChildren(u, table, i, j)) return false;
    }
  }
  return true;
}

/** Returns the values of all of a table's rows. */
export function rowValues<Row>(state: SnapshotState, table: Table<Row>): readonly Row[] {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- this table's unpack made them
  return tableRows(state, table.index).values as readonly Row[];
}

/** Returns the keyed list that belongs to one row of the table's parent. */
export function unpackList<Row>(state: SnapshotState, table: Table<Row>, parentRow: number): Row[] {
  const { starts } = tableRows(state, table.index);
  return rowValues(state, table).slice(starts[parentRow], starts[parentRow + 1]);
}

/** Is unpackList for a long array. It returns undefined for one that has no rows, which is all zeros. */
export function unpackArray<Row>(state: SnapshotState, table: Table<Row>, parentRow: number): Row[] | undefined {
  const array = unpackList(state, table, parentRow);
  return array.length > 0 ? array : undefined;
}

/** Is unpackList for a map. */
export function unpackMap<Row, Key>(state: SnapshotState, table: Table<Row, Key>, parentRow: number): Map<Key, Row> {
  const { starts, words } = tableRows(state, table.index);
  const map = new Map<Key, Row>();
  let row = starts[parentRow] ?? 0;
  for (const value of unpackList(state, table, parentRow)) {
    map.set(table.key(words, row * rowStride(table)), value);
    row++;
  }
  return map;
}

/** Returns the value of one row's blob, or undefined if that is empty. */
export function unpackBlob<T>(state: SnapshotState, table: Table, row: number, column: BlobColumn<T>): T | undefined {
  const blob = tableRows(state, table.index).blobs[row * table.blobs + column.at];
  // A snapshot can go back to a blob that only its baseline still held.
  if (blob !== undefined && blob.value === undefined) blob.value = column.read(startReading(blob.bytes));
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- this column's read made it
  return blob?.value as T | undefined;
}
