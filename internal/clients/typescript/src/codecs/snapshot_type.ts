// What a program sees of a snapshot type. The snapshots part implements these types and the
// connection part uses them. They are declared here so that neither needs the other.

import type { Codec } from "./codec.ts";
import type { Bytes } from "./writer.ts";

/** A T that is readonly all the way down. */
export type Immutable<T> = T extends boolean | number | bigint | string | null | Date | Uint8Array
  ? T
  : T extends Map<infer Key, infer Value>
    ? ReadonlyMap<Key, Immutable<Value>>
    : { readonly [Field in keyof T]: Immutable<T[Field]> };

/**
 * Rebuilds the states of a T from the snapshots for one viewer. Lists has a property for each
 * keyed list and each map with integer keys, whose type is what names an entity there.
 */
export interface Replica<T, Lists> {
  /**
   * Applies a snapshot, and keeps nothing of bytes. It throws a WireError if they are bad.
   *
   * "stale" means that this snapshot or a newer one is already applied, and "no baseline" that
   * it builds on one that is not held. Both are normal on a lossy link: go on to the next.
   * Unless the result is "applied", nothing has changed.
   */
  apply(bytes: Uint8Array): "applied" | "stale" | "no baseline";
  /**
   * The newest state, or undefined before the first. Later snapshots never change it, so it
   * can be kept. They do share the parts that stay the same, so you must not change it either.
   */
  readonly value: Immutable<T> | undefined;
  /** The newest state's sequence number, which is what to acknowledge. */
  readonly sequence: number;
  /** The length of the snapshot that brought the newest state. */
  readonly byteLength: number;
  /**
   * Returns the keys that a list has in the newest state and did not have in the one before,
   * in order. For a list within another, each is an array of keys, the outermost first.
   *
   * After a move to another source, as to another room, every old entity went and every new one
   * came, even where their keys are equal. So handle went first.
   */
  came<List extends keyof Lists & string>(list: List): Lists[List][];
  /** Is like came, for the keys that a list has lost. */
  went<List extends keyof Lists & string>(list: List): Lists[List][];
}

/** A type with a snapshot directive. Its Class and Flag carry snapshots, never what encode returns. */
export interface SnapshotType<T, Lists> extends Codec<T> {
  readonly Class: number;
  readonly Flag: number;
  readonly encode: (value: T | Immutable<T>) => Bytes;
  /** Returns a replica that holds nothing yet. */
  readonly newReplica: () => Replica<T, Lists>;
}
