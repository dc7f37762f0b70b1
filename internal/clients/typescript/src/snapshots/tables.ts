// A snapshot holds a value as tables of rows. Generated code describes the tables with the
// types in this file. "Snapshots" in gamewire's docs/wire-formats.md has the rules.

import type { Reader } from "../codecs/reader.ts";

export const FIXED_COLUMN = 0;
export const VARINT_COLUMN = 1;

/** One integer of every row. */
export interface WordColumn {
  /** How it is sent when it is not predicted: as its bits, as a varint, or as a zigzag varint. */
  readonly kind: 0 | 1 | 2;
  readonly path: string;
  /** Its place among the row's words. */
  readonly at: number;
  /** Its width. The higher bits are 0, even in a negative number. */
  readonly bits: number;
  readonly signed: boolean;
}

/** One value of every row that is sent as bytes. */
export interface BlobColumn<T = unknown> {
  /** A text is the bytes of a string or a Uint8Array, and a content is any value's ordinary encoding. */
  readonly kind: 3 | 4;
  readonly path: string;
  /** Its place among the row's blobs. */
  readonly at: number;
  /** The most bytes that it may have. */
  readonly limit: number;
  readonly read: (r: Reader) => T;
}

/** A part of a table that is sent together: the fixed fields, or all that one extension adds. */
export interface ColumnGroup {
  readonly columns: readonly (WordColumn | BlobColumn)[];
  readonly tables: readonly Table[];
  /** By ascending ID. */
  readonly extensions: readonly ExtensionGroup[];
}

/** What one extension adds to a group. */
export interface ExtensionGroup extends ColumnGroup {
  readonly id: number;
  readonly required: boolean;
  readonly path: string;
}

/** The message's own row, or the elements of one collection for all the rows of its parent. */
export interface Table<Row = unknown, Key = unknown> extends ColumnGroup {
  /** Its place in a state. Parents come first, and the root is 0. */
  readonly index: number;
  /** The parent's index, or -1. */
  readonly parent: number;
  /** The indexes of the tables whose parent it is, in any group. */
  readonly children: readonly number[];
  readonly path: string;
  /** The words that start a row: the parent's key, and then its own. */
  readonly keys: readonly WordColumn[];
  readonly words: number;
  readonly blobs: number;
  /** The words at which a time starts. */
  readonly times: readonly number[];
  /** The most rows for one row of the parent. An array has exactly that many, or none. */
  readonly limit: number;
  readonly isArray: boolean;
  /** What one row adds to a state's size, apart from its blobs' bytes. It is the same in every version of the type. */
  readonly rowSize: number;
  /** Returns the row's own key, given where its words start. */
  readonly key: (words: Int32Array, at: number) => Key;
  /** Returns the row's value. Those of the child tables are already made. */
  readonly unpack: (words: Int32Array, at: number, state: SnapshotState, row: number) => Row;
}

/** A blob that is not empty. States share it for as long as it does not change. */
export interface SnapshotBlob {
  readonly size: number;
  /** What a patch builds on, and from which the value can be read again after it has been let go. */
  readonly bytes: Uint8Array;
  value: unknown;
  /** The stamp of the last state that was found to hold it. */
  seen: number;
}

/** The rows of one table in one state, in ascending order of their keys. */
export interface TableRows {
  count: number;
  /**
   * Each row's words, and then the stamp of the state that last changed it. Two rows
   * with the same key and stamp are equal, and so can share one value.
   */
  words: Int32Array;
  blobs: (SnapshotBlob | undefined)[];
  /** For each row of the parent, the first of these that belongs to it; and then count. */
  starts: Int32Array;
  /** Each row's value. Only the newest state keeps them. */
  values: readonly unknown[];
}

/** One state that a replica holds. */
export interface SnapshotState {
  sequence: number;
  /** Counts the replica's inputs. Unlike a sequence number, a sender cannot make it repeat. */
  stamp: number;
  /** What it counts towards the limits of a snapshot and of the history. */
  size: number;
  readonly tables: readonly TableRows[];
}

/** The most that one snapshot's size may be. */
export const MAX_SNAPSHOT_SIZE = 16 << 20;

/** How many states a replica keeps. */
export const HISTORY_LENGTH = 64;

export const NO_WORDS: Int32Array = /* @__PURE__ */ new Int32Array(0);
export const NO_VALUES: readonly unknown[] = [];

/** Returns a table with no rows. */
export function newTableRows(): TableRows {
  return { count: 0, words: NO_WORDS, blobs: [], starts: NO_WORDS, values: NO_VALUES };
}

const NO_ROWS = /* @__PURE__ */ newTableRows();

/** Returns a table of a state. A state that is not there has empty ones. */
export function tableRows(state: SnapshotState | undefined, index: number): TableRows {
  return state?.tables[index] ?? NO_ROWS;
}

/** Returns how far apart the rows of a table lie in its words, which is one more for the stamp. */
export function rowStride(table: Table): number {
  return table.words + 1;
}

/**
 * Returns an array with room for count words, of any value. It reuses words unless they are
 * too few, or so many that each state of a history could hold on to its largest table.
 */
export function roomForWords(words: Int32Array, count: number): Int32Array {
  return words.length >= count && words.length <= 2 * count + 256 ? words : new Int32Array(count + (count >> 2) + 16);
}

/** Compares the keys that start at a[atA] and at b[atB]. */
export function compareKeys(keys: readonly WordColumn[], a: Int32Array, atA: number, b: Int32Array, atB: number): number {
  for (let i = 0; i < keys.length; i++) {
    const x = a[atA + i] ?? 0;
    const y = b[atB + i] ?? 0;
    if (x === y) continue;
    // Flipping the sign bit makes a signed word sort as an unsigned one.
    const key = keys[i];
    const flip = key?.signed ? 1 << (key.bits - 1) : 0;
    return (x ^ flip) >>> 0 < (y ^ flip) >>> 0 ? -1 : 1;
  }
  return 0;
}

/**
 * Looks among rows for the key at words[at], from the word at from on. Returns where that
 * row starts. If there is none, it returns the complement (~) of where the next row does.
 */
export function seekKey(table: Table, rows: TableRows, from: number, words: Int32Array, at: number): number {
  const stride = rowStride(table);
  for (const end = rows.count * stride; from < end; from += stride) {
    const order = compareKeys(table.keys, rows.words, from, words, at);
    if (order === 0) return from;
    if (order > 0) break;
  }
  return ~from;
}
