// The checks that need a whole state. They come before its value is made.

import { WireError } from "../codecs/errors.ts";
import { LAST_TIME, TIME_RANGE } from "../codecs/times.ts";
import {
  MAX_SNAPSHOT_SIZE,
  type SnapshotState,
  type Table,
  type TableRows,
  compareKeys,
  roomForWords,
  rowStride,
  tableRows,
} from "./tables.ts";
import { joinMilliseconds } from "./words.ts";

/** Checks a state, and sets its size and each table's starts. Errors have the offset end. */
export function checkState(root: Table, tables: readonly Table[], state: SnapshotState, end: number): void {
  let size = 0;
  for (const table of tables) {
    const rows = tableRows(state, table.index);
    if (table !== root) linkRows(table, rows, tables[table.parent] ?? root, tableRows(state, table.parent), end);
    if (table.times.length > 0) checkTimes(table, rows, end);
    size += rows.count * table.rowSize;
    for (const blob of rows.blobs) {
      if (blob === undefined) continue;
      size += blob.size;
      blob.seen = state.stamp;
    }
  }
  if (size > MAX_SNAPSHOT_SIZE) {
    throw new WireError("too large", end, `the rows take ${size} bytes, past the limit of ${MAX_SNAPSHOT_SIZE}`, root.path);
  }
  state.size = size;
}

/** Finds the rows that belong to each row of the parent. */
function linkRows(table: Table, rows: TableRows, parent: Table, parentRows: TableRows, end: number): void {
  const { words, count } = rows;
  const stride = rowStride(table);
  const starts = roomForWords(rows.starts, parentRows.count + 1);
  rows.starts = starts;
  starts[0] = 0;
  let row = 0;
  for (let i = 0; i < parentRows.count; i++) {
    const first = row;
    if (parent.index === 0) row = count;
    while (row < count && compareKeys(parent.keys, words, row * stride, parentRows.words, i * rowStride(parent)) === 0) row++;
    const length = row - first;
    if (length > table.limit) throw new WireError("too large", end, `a count of ${length} is over the limit of ${table.limit}`, table.path);
    if (table.isArray && length > 0 && (length < table.limit || words[(row - 1) * stride + parent.keys.length] !== length - 1)) {
      throw new WireError("malformed", end, `the rows are not the ${table.limit} elements of the array`, table.path);
    }
    starts[i + 1] = row;
  }
  if (row < count) throw new WireError("malformed", end, `a row belongs to no row of ${parent.path}`, table.path);
}

function checkTimes(table: Table, { words, count }: TableRows, end: number): void {
  const stride = rowStride(table);
  for (const column of table.times) {
    for (let at = column; at < count * stride; at += stride) {
      if (joinMilliseconds(words[at] ?? 0, words[at + 1] ?? 0) > LAST_TIME) throw new WireError("too large", end, TIME_RANGE, table.path);
    }
  }
}
