// Builds a state from a snapshot and its baselines, table by table and group by group.

import { beginPart, needBits, partError, readBits, readFlag, readNumber } from "./bits.ts";
import { readColumnForm, readColumns, readWords } from "./columns.ts";
import { plainSnapshot } from "./header.ts";
import {
  type SnapshotDecoder,
  type TableDraft,
  addRow,
  allowAdditions,
  copyRows,
  listChanges,
  mergeRows,
  newTableDraft,
  readRowSet,
  reserveDraft,
  resetRows,
} from "./draft.ts";
import {
  type ColumnGroup,
  type Table,
  type TableRows,
  roomForWords,
  tableRows,
} from "./tables.ts";

const EXTENSION_LENGTH_ORDER = 5;

/** Stands for the end of a series of extensions, whose IDs take one byte. */
const PAST_EVERY_ID = 256;

/** Reads all that follows the header into d.now. */
export function readSnapshotBody(d: SnapshotDecoder, root: Table): void {
  const r = d.r;
  readTable(d, root);
  beginPart(r, root.path);
  while (r.at < r.end) {
    const padding = readBits(r, Math.min(32, r.end - r.at));
    if (padding !== 0) {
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
  const isSent = readFlag(r);
  if (!isSent) {
    if (isFullRoot) throw plainSnapshot(r);
    keepRows(d, table);
    keepGroup(d, table);
    return;
  }
  const last = tableRows(d.last, table.index);
  const p = d.drafts[table.index] ?? newTableDraft(table);
  d.drafts[table.index] = p;
  p.now = tableRows(d.now, table.index);
  p.older = tableRows(d.older, table.index);
  p.changedCount = 0;
  p.addedCount = 0;
  reserveDraft(p, last.count + 1);
  if (isFullRoot) {
    resetRows(table, p.now, 1);
    addRow(p, d.now.stamp);
  } else if (table.index === 0) {
    keepRows(d, table);
    p.indexes[0] = 0;
    p.indexes[1] = 1;
    const rootChanged = readFlag(r);
    if (rootChanged) listChanges(p, 2, d.now.stamp);
  } else {
    readRows(d, p, last);
  }
  readGroup(d, p, table);
}

/** Reads which rows are removed, added and changed, and lays out the new table. */
function readRows(d: SnapshotDecoder, p: TableDraft, last: TableRows): void {
  const { r } = d;
  const { table } = p;
  p.removed = roomForWords(p.removed, last.count + 1);
  const removedBounds = readRowSet(r, p.removed, last.count);
  let kept = last.count;
  for (let i = 0; i < removedBounds; i += 2) kept -= (p.removed[i + 1] ?? 0) - (p.removed[i] ?? 0);

  const added = readNumber(r, 0);
  allowAdditions(d, added, (kept + added) * table.rowSize);
  reserveDraft(p, kept + added);
  if (added > 0) readAddedKeys(d, p, added);
  resetRows(table, p.now, kept + added);
  mergeRows(d, p, last, removedBounds, added);
  const changedBounds = readRowSet(r, p.indexes, kept);
  listChanges(p, changedBounds, d.now.stamp);
}

/** Reads the keys of the added rows into p.keys, one after another. */
function readAddedKeys({ r }: SnapshotDecoder, p: TableDraft, added: number): void {
  const columns = p.table.keys;
  p.keys = roomForWords(p.keys, added * columns.length);
  for (const column of columns) {
    const form = readColumnForm(r);
    readWords(r, p, column, form, added);
    for (let row = 0; row < added; row++) p.keys[row * columns.length + column.at] = p.values[row] ?? 0;
  }
}

function readGroup(d: SnapshotDecoder, p: TableDraft, group: ColumnGroup): void {
  if (group.columns.length > 0 && p.changedCount + p.addedCount > 0) readColumns(d, p, group);
  for (const table of group.tables) readTable(d, table);
  readExtensionGroups(d, p, group);
}

/** Reads the extensions that end a group, and skips those that are not known. */
function readExtensionGroups(d: SnapshotDecoder, p: TableDraft, { extensions }: ColumnGroup): void {
  const r = d.r;
  let previous = -1;
  let next = 0; // the index of the first known extension that has not been passed
  for (;;) {
    beginPart(r, p.table.path);
    const hasMore = readFlag(r);
    const id = hasMore ? readBits(r, 8) : PAST_EVERY_ID;
    const length = hasMore ? readNumber(r, EXTENSION_LENGTH_ORDER) : 0;
    if (id <= previous) throw partError(r, "malformed", `extension ${id} comes after extension ${previous}`);
    needBits(r, length);

    let known = extensions[next];
    while (known !== undefined && known.id < id) {
      if (known.required && p.addedCount > 0) {
        r.path = known.path;
        throw partError(r, "missing", `required extension ${known.id} is missing`);
      }
      keepGroup(d, known);
      next++;
      known = extensions[next];
    }
    if (!hasMore) return;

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
