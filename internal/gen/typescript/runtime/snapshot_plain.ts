// Turns a plain snapshot, which is the ordinary message, into a state's rows.
//
// A struct's extension values lie at the end of the message, in one list for all its
// instances. So the reader notes the instances as it meets them, and comes back to them in
// the extension area. A content has lists of its own, so its share of each list is copied to it.

import { beginPart, needBits, partError, readBitVarint, readBits } from "./snapshot_bits.ts";
import { checkBlob, readBlob } from "./snapshot_columns.ts";
import { type SnapshotDecoder, allowRows } from "./snapshot_patch.ts";
import {
  PLAIN_BOOL,
  PLAIN_CONTENT,
  PLAIN_FIELD_COUNT,
  PLAIN_NOT_NIL,
  PLAIN_NUMBER,
  PLAIN_OPTIONAL,
  PLAIN_POINTER_EXTENSION,
  PLAIN_PRESENT,
  PLAIN_REQUIRED_EXTENSION,
  PLAIN_ROWS,
  PLAIN_TEXT,
  PLAIN_TIME,
  type PlainPlan,
  type PlainStep,
  readPlainCount,
  readPlainWords,
  skipPlain,
} from "./snapshot_plain_values.ts";
import {
  type BlobColumn,
  type ColumnGroup,
  PAST_EVERY_ID,
  type Table,
  compareKeys,
  roomForWords,
  rowSize,
  rowStride,
  tableRows,
} from "./snapshot_tables.ts";

const PLAIN_LIST_KIND = 14;

/** A content whose value has been found, but whose extension lists are still being gathered. */
interface PartialContent {
  readonly table: Table;
  readonly row: number;
  readonly column: BlobColumn;
  /** The bounds of its value in the input, in bytes. */
  readonly start: number;
  end: number;
  readonly area: number[];
}

/** A struct whose value for one extension is still to come: one in a row, or all those in a content. */
interface StructInstance {
  readonly step: PlainStep;
  readonly table: Table;
  readonly row: number;
  readonly content: PartialContent | undefined;
  count: number;
}

interface PlainReader {
  readonly d: SnapshotDecoder;
  readonly plan: PlainPlan;
  readonly root: Table;
  readonly tables: readonly Table[];
  readonly contents: PartialContent[];
  /** The instances for the extension area that comes next. */
  instances: StructInstance[];
  /** The size of the rows so far. */
  size: number;
  /** The end of the extension field that is being read, in bits. */
  fieldEnd: number;
}

/** Reads the rest of the input as the ordinary message, into d.now. */
export function readPlainSnapshot(d: SnapshotDecoder, root: Table, tables: readonly Table[], plan: PlainPlan): void {
  const { r } = d;
  const p: PlainReader = { d, plan, root, tables, contents: [], instances: [], size: 0, fieldEnd: 0 };
  for (const rows of d.now.tables) rows.count = rows.blobs.length = 0;
  beginPart(r, root.path);
  readPlainRow(p, plan.length - 1, root, appendZeroRow(d, root));
  readPlainArea(p, r.end);
  for (const { table, row, column, start, end, area } of p.contents) {
    const bytes = new Uint8Array(end - start + area.length);
    bytes.set(r.bytes.subarray(start, end));
    bytes.set(area, end - start);
    r.path = column.path;
    r.offset = start;
    // A source keeps an empty blob for the zero value, and sizes should agree.
    if (bytes.some(Boolean)) tableRows(d.now, table.index).blobs[row * table.blobs + column.at] = checkBlob(d, column, bytes);
  }
  for (const table of tables) if (table !== root) inheritKeys(d, table, tables[table.parent] ?? root);
}

/** Adds a row of zeros and empty blobs, and returns its index. */
function appendZeroRow({ now }: SnapshotDecoder, table: Table): number {
  const rows = tableRows(now, table.index);
  const at = rows.count * rowStride(table);
  if (rows.words.length < at + rowStride(table)) resizeWords(rows, 2 * at + rowStride(table));
  rows.words.fill(0, at, at + table.words);
  rows.words[at + table.words] = now.stamp;
  for (let i = 0; i < table.blobs; i++) rows.blobs.push(undefined);
  return rows.count++;
}

/** Gives rows room for count words, and keeps those of them that it has. */
function resizeWords(rows: { words: Int32Array }, count: number): void {
  const words = roomForWords(rows.words, count);
  if (words !== rows.words) words.set(rows.words.subarray(0, count));
  rows.words = words;
}

/** Reads the values that a sequence of steps puts in one row. */
function readPlainRow(p: PlainReader, body: number, table: Table, row: number): void {
  const { r } = p.d;
  const { words } = tableRows(p.d.now, table.index);
  const start = row * rowStride(table);
  for (const step of p.plan[body] ?? []) {
    const op = step[0];
    if (op === PLAIN_NUMBER || op === PLAIN_TIME) {
      readPlainWords(r, step, words, start);
    } else if (op === PLAIN_BOOL) {
      words[start + step[3]] = Math.min(readBits(r, 8), 1);
    } else if (op === PLAIN_TEXT || op === PLAIN_CONTENT) {
      readPlainBlob(p, step, table, row);
    } else if (op === PLAIN_OPTIONAL || op === PLAIN_PRESENT) {
      if (op === PLAIN_OPTIONAL && readBits(r, 8) === 0) continue;
      words[start + step[3]] = 1;
      readPlainRow(p, step[4], table, row);
    } else if (op === PLAIN_NOT_NIL) {
      if (readBits(r, 8) === 0) throw partError(r, "malformed", "a keyed list holds null");
    } else if (op === PLAIN_ROWS) {
      readPlainRows(p, step, row);
      beginPart(r, table.path);
    } else {
      p.instances.push({ step, table, row, content: undefined, count: 1 });
    }
  }
}

function findBlobColumn(group: ColumnGroup, at: number): BlobColumn | undefined {
  for (const column of group.columns) if ("read" in column && column.at === at) return column;
  return group.extensions.reduce<BlobColumn | undefined>((found, extension) => found ?? findBlobColumn(extension, at), undefined);
}

function readPlainBlob(p: PlainReader, step: PlainStep, table: Table, row: number): void {
  const { r } = p.d;
  const column = findBlobColumn(table, step[3]);
  if (column === undefined) throw new RangeError(`${table.path} has no blob ${step[3]}`);
  beginPart(r, column.path);
  if (step[0] === PLAIN_CONTENT) {
    const content: PartialContent = { table, row, column, start: r.at >> 3, end: 0, area: [] };
    skipContent(p, step[4], 1, content);
    content.end = r.at >> 3;
    p.contents.push(content);
  } else {
    const size = step[1] === PLAIN_FIELD_COUNT ? (p.fieldEnd - r.at) >> 3 : readPlainCount(r, step);
    if (size > 0) tableRows(p.d.now, table.index).blobs[row * table.blobs + column.at] = readBlob(p.d, column, size);
  }
  beginPart(r, table.path);
}

/** Passes over count values of a content, and notes the instances within them. */
function skipContent({ d, plan, instances }: PlainReader, body: number, count: number, content: PartialContent): void {
  const first = instances.length;
  skipPlain(d.r, plan, body, count, (step) => {
    let i = first;
    while (i < instances.length && instances[i]?.step[3] !== step[3]) i++;
    (instances[i] ??= { step, table: content.table, row: content.row, content, count: 0 }).count++;
  });
}

/** Reads the rows of a table that belong to one row of its parent. */
function readPlainRows(p: PlainReader, step: PlainStep, parentRow: number): void {
  const { d } = p;
  const table = p.tables[step[3]] ?? p.root;
  beginPart(d.r, table.path);
  const count = readPlainCount(d.r, step);
  allowRows(d, count, (p.size += count * rowSize(table)));
  for (let i = 0; i < count; i++) {
    const row = appendZeroRow(d, table);
    const { words } = tableRows(d.now, table.index);
    // The parent's key may come later in the message, so its index stands in for now.
    words[row * rowStride(table)] = parentRow;
    if (table.isArray) words[row * rowStride(table) + table.keys.length - 1] = i;
    beginPart(d.r, table.path);
    readPlainRow(p, step[4], table, row);
  }
}

/** Gives each row of a table its parent's key, and checks the order of the rows. */
function inheritKeys({ r, now }: SnapshotDecoder, table: Table, parent: Table): void {
  const rows = tableRows(now, table.index);
  const stride = rowStride(table);
  resizeWords(rows, rows.count * stride); // which lets go of what an earlier, larger state left
  const { words } = rows;
  const parentWords = tableRows(now, parent.index).words;
  beginPart(r, table.path);
  for (let at = 0; at < rows.count * stride; at += stride) {
    const from = (words[at] ?? 0) * rowStride(parent);
    for (let i = 0; i < parent.keys.length; i++) words[at + i] = parentWords[from + i] ?? 0;
    if (at > 0 && compareKeys(table.keys, words, at - stride, words, at) >= 0) {
      throw partError(r, "malformed", "a new row's key is out of order, or is already there");
    }
  }
}

/** Reads extension fields up to the bit at end, for p.instances. */
function readPlainArea(p: PlainReader, end: number): void {
  const { r } = p.d;
  const all = p.instances;
  for (let previous = -1; ; ) {
    beginPart(r, p.root.path);
    const [id, kind, length] = r.at < end ? [readBits(r, 8), readBits(r, 8), readBitVarint(r) >>> 0] : [PAST_EVERY_ID, 0, 0];
    needBits(r, 8 * length);
    if (id <= previous) throw partError(r, "malformed", `extension ${id} comes after extension ${previous}`);
    for (const { step } of all) {
      if (step[0] === PLAIN_REQUIRED_EXTENSION && previous < step[3] && step[3] < id) {
        throw partError(r, "missing", `required extension ${step[3]} is missing`);
      }
    }
    if (id === PAST_EVERY_ID) return;

    const fieldEnd = r.at + 8 * length;
    const instances = all.filter((x) => x.step[3] === id);
    const count = instances.reduce((sum, x) => sum + x.count, 0);
    const wanted = instances[0]?.step[2];
    if (wanted === undefined) {
      r.at = fieldEnd;
    } else if (kind !== wanted || (kind === PLAIN_LIST_KIND && readBitVarint(r) >>> 0 !== count)) {
      throw partError(r, "malformed", `extension ${id} is not of kind ${wanted}, with ${count} values`);
    } else {
      readPlainField(p, instances, kind === PLAIN_LIST_KIND, fieldEnd);
    }
    beginPart(r, p.root.path);
    if (r.at !== fieldEnd) throw partError(r, "malformed", `extension ${id} does not have the length that it gives`);
    previous = id;
  }
}

/** Reads one extension's value for each instance, and then the area that ends its list. */
function readPlainField(p: PlainReader, instances: readonly StructInstance[], isList: boolean, end: number): void {
  const { r } = p.d;
  const lists: { area: number[]; start: number; id: number }[] = [];
  p.instances = [];
  p.fieldEnd = end;
  for (const { step, table, row, content, count } of instances) {
    beginPart(r, table.path);
    if (content === undefined) {
      readPlainRow(p, step[4], table, row);
      continue;
    }
    const start = r.at >> 3;
    skipContent(p, step[4], count, content);
    const values = r.bytes.subarray(start, r.at >> 3);
    if (step[0] === PLAIN_POINTER_EXTENSION && !values.some(Boolean)) continue; // a list of nulls is left out
    lists.push({ area: content.area, start: content.area.length, id: step[3] });
    content.area.push(...varintBytes(count));
    for (const byte of values) content.area.push(byte);
  }
  if (isList) readPlainArea(p, end);
  // Only now, with the lists within it, is each list's length known.
  for (const { area, start, id } of lists) area.splice(start, 0, id, PLAIN_LIST_KIND, ...varintBytes(area.length - start));
}

function varintBytes(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varintBytes(value >>> 7)];
}
