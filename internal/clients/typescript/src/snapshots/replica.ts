import type { Codec } from "../codecs/codec.ts";
import { WireError, isBytes, typeName } from "../codecs/errors.ts";
import type { Immutable, Replica, SnapshotType } from "../codecs/snapshot_type.ts";
import { startBits } from "./bits.ts";
import { checkState } from "./check.ts";
import { readSnapshotBody } from "./decode.ts";
import { readSnapshotHeader } from "./header.ts";
import type { SnapshotDecoder, TableDraft } from "./draft.ts";
import { HISTORY_LENGTH, type SnapshotState, type Table, newTableRows, rowStride, seekKey, tableRows } from "./tables.ts";
import { releaseValues, rowValues, unpackState } from "./values.ts";

/** More than any snapshot within the size limit can take on the wire. */
const MAX_SNAPSHOT_INPUT = 64 << 20;

/** The most that the sizes of a replica's states may be together. */
const MAX_HISTORY_SIZE = 64 << 20;

/** A server adds this to the sequence number when it moves a viewer to another source. */
const SOURCE_JUMP = 1 << 20;

class TableReplica<T, Lists> implements Replica<T, Lists> {
  value: Immutable<T> | undefined = undefined;
  sequence = 0;
  byteLength = 0;

  private readonly root: Table<Immutable<T>>;
  private readonly tables: readonly Table[];
  private readonly drafts: TableDraft[] = [];
  /** The oldest first. */
  private readonly states: SnapshotState[] = [];
  private historySize = 0;
  private stamp = 0;
  /** Whether the last two states are of different sources, so that equal keys mean nothing. */
  private moved = false;
  /** A state that is not in the history, whose memory the next one takes. */
  private spare: SnapshotState | undefined = undefined;

  constructor(tables: readonly [Table<Immutable<T>>, ...Table[]]) {
    this.root = tables[0];
    this.tables = tables;
  }

  apply(bytes: Uint8Array): "applied" | "stale" | "no baseline" {
    const { root, tables, states } = this;
    if (!isBytes(bytes)) throw new WireError("malformed", 0, `needs a Uint8Array, not ${typeName(bytes)}`, root.path);
    const length = bytes.length;
    if (length > MAX_SNAPSHOT_INPUT) throw new WireError("too large", 0, `${length} bytes are past the limit of ${MAX_SNAPSHOT_INPUT}`, root.path);

    const previous = this.stateAgo(0);
    this.spare ??= { sequence: 0, stamp: 0, size: 0, tables: tables.map(newTableRows) };
    this.stamp = (this.stamp + 1) | 0;
    const now = this.spare;
    now.stamp = this.stamp;
    const d: SnapshotDecoder = {
      r: startBits(bytes), now, last: undefined, older: undefined, slope: 0,
      additionsLeft: 8 * length, patchedSize: 0, drafts: this.drafts,
    };
    const whyNot = readSnapshotHeader(d, root, states);
    if (whyNot !== undefined) return whyNot;
    readSnapshotBody(d, root);
    checkState(root, tables, now, length);

    // Nothing can fail from here on.
    this.moved = previous !== undefined && (now.sequence - previous.sequence) >>> 0 >= SOURCE_JUMP;
    unpackState({ tables, state: now, previous: this.moved ? undefined : previous, lagging: d.last !== previous });
    if (previous !== undefined) releaseValues(previous, now);
    this.remember(now);
    this.value = rowValues(now, root)[0];
    this.sequence = now.sequence >>> 0;
    this.byteLength = length;
    return "applied";
  }

  /** Returns the state after which that many have been applied. */
  private stateAgo(count: number): SnapshotState | undefined {
    return count < this.states.length ? this.states[this.states.length - 1 - count] : undefined;
  }

  /** Adds a state to the history, and drops the oldest that are past its limits. */
  private remember(state: SnapshotState): void {
    this.spare = undefined;
    this.states.push(state);
    this.historySize += state.size;
    while (this.states.length > HISTORY_LENGTH || this.historySize > MAX_HISTORY_SIZE) {
      this.spare = this.states.shift();
      this.historySize -= this.spare?.size ?? 0;
    }
  }

  came<List extends keyof Lists & string>(list: List): Lists[List][] {
    return this.onlyIn(list, this.stateAgo(0), this.stateAgo(1));
  }

  went<List extends keyof Lists & string>(list: List): Lists[List][] {
    return this.onlyIn(list, this.stateAgo(1), this.stateAgo(0));
  }

  /** Returns the keys that a list has in one state and not in another. */
  private onlyIn<List extends keyof Lists & string>(list: List, one?: SnapshotState, other?: SnapshotState): Lists[List][] {
    const path = `${this.root.path}.${list}`;
    const table = this.tables.find((t) => t.path === path && !t.isArray);
    if (table === undefined) throw new RangeError(`${path} is neither a keyed list nor a map with integer keys`);
    const { words, count } = tableRows(one, table.index);
    const others = tableRows(this.moved ? undefined : other, table.index);
    const stride = rowStride(table);
    const keys: unknown[] = [];
    for (let at = 0, from = 0; at < count * stride; at += stride) {
      const found = seekKey(table, others, from, words, at);
      from = found < 0 ? ~found : found + stride;
      if (found < 0) keys.push(table.parent === 0 ? table.key(words, at) : this.keysOf(table, words, at));
    }
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- Lists is generated from the same tables
    return keys as Lists[List][];
  }

  /** Returns the keys of a row's parents, with which its words start, and then its own. */
  private keysOf(table: Table, words: Int32Array, at: number): unknown[] {
    return table === this.root ? [] : [...this.keysOf(this.tables[table.parent] ?? this.root, words, at), table.key(words, at)];
  }
}

/** Gives a codec its Class, its Flag and its tables, which come later in the generated file. */
export function snapshot<T, Lists>(
  Class: number, Flag: number, content: Codec<T>, tables: () => readonly [Table<Immutable<T>>, ...Table[]],
): SnapshotType<T, Lists> {
  return {
    ...content,
    Class,
    Flag,
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- encoding only reads the value
    encode: (value) => content.encode(value as T),
    newReplica: () => new TableReplica(tables()),
  };
}
