// The extension area that ends a content.
//
// A nested struct's extension travels there as a list of its values, one for each
// instance of the struct. A reader finds the lists first, so that it can take each value
// as it reads the struct. A writer gathers each list in a buffer of its own.

import { WireError, within } from "./errors.ts";
import { COUNT, MAX_COUNT } from "./forms.ts";
import { type ListReader, type Reader, readCount, readUvarint, take } from "./reader.ts";
import { type Layout, skip } from "./skip.ts";
import { type Writer, beginCounted, endCounted, releaseWriter, takeWriter, writeByte, writeRaw, writeUvarint } from "./writer.ts";

const STRING_KIND = 12;
const LIST_KIND = 14;

/** The size of a value of each kind up to 11, which are bool and the numbers. */
const KIND_SIZES: readonly number[] = [0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8];

/** An extension field that a reader knows. */
export interface Extension {
  readonly id: number;
  readonly kind: number;
  /** Leads from the content to the field, as in ".Entities[].Shield". */
  readonly path: string;
  readonly required?: boolean;
  /** The size of a byte array. */
  readonly size?: number;
  /** The limit of a string or bytes. */
  readonly max?: number;
  /** The area that ends a list, if its values have extensions too. */
  readonly area?: Area;
}

/** What a reader knows of one extension area. */
export interface Area {
  /** By ascending ID. */
  readonly extensions: readonly Extension[];
  /** If any is a list, the layout of what comes before the area: a struct, or each of a list's values. */
  readonly before?: Layout;
}

const EMPTY_AREA: Area = { extensions: [] };

/** Returns the place in area of the extension whose field starts at r.at, or -1. */
function indexOfNext(r: Reader, area: Area): number {
  const id = r.view.getUint8(r.at);
  return area.extensions.findIndex((x) => x.id === id);
}

/**
 * Checks the field at r.at as any reader must, and passes over it. Returns where its
 * value starts. seen has a bit for each ID that has come before.
 */
function takeField(r: Reader, seen: number[]): number {
  const at = r.at;
  const id = r.view.getUint8(at);
  try {
    const kind = r.view.getUint8(take(r, 2) + 1);
    const size = readUvarint(r);
    const wanted = KIND_SIZES[kind] ?? 0;
    if (wanted !== 0 && size !== wanted) throw new WireError("malformed", at, `kind ${kind} needs a length of ${wanted}, not ${size}`);
    r.at = at + 2;
    const start = take(r, readCount(r, COUNT, MAX_COUNT, 1));
    const bits = seen[id >> 5] ?? 0;
    if ((bits & (1 << id)) !== 0) throw new WireError("malformed", at, "the ID comes twice");
    seen[id >> 5] = bits | (1 << id);
    return start;
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    throw new WireError(error.cause, at, `${r.end - at} bytes are left over, and are no valid extension ${id}: ${error.reason}`);
  }
}

/**
 * Sets r.lists for a content that starts at r.at, or for a list of that many values.
 * It reports no fault: reading the content comes to the same fault, or to an earlier one.
 */
export function findLists(r: Reader, area: Area, times = 1): void {
  const lists: (ListReader | undefined)[] = [];
  for (const x of area.extensions) {
    if (x.kind === LIST_KIND) lists[x.id] = { bytes: r.bytes, view: r.view, at: 0, end: 0, lists, count: -1, instances: 0 };
  }
  r.lists = lists;
  const start = r.at;
  try {
    skip(r, area.before ?? 0, times);
    for (const seen = [0, 0, 0, 0, 0, 0, 0, 0]; r.at < r.end; ) {
      const at = r.at;
      const x = area.extensions[indexOfNext(r, area)];
      const valueStart = takeField(r, seen);
      const list = x && lists[x.id];
      if (x && list && r.view.getUint8(at + 1) === LIST_KIND) openList(list, x, valueStart, r.at);
    }
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
  }
  r.at = start;
}

function openList(list: ListReader, x: Extension, start: number, end: number): void {
  list.at = start;
  list.end = end;
  try {
    list.count = readCount(list, COUNT, MAX_COUNT, 0);
  } catch {
    return; // readArea reports a list that has no count.
  }
  if (x.area) findLists(list, x.area, list.count);
}

/** Returns the Reader of an extension's value for one more instance, unless its list has none. */
export function nextListed(r: Reader, id: number): Reader | undefined {
  const list = r.lists[id];
  return list !== undefined && list.instances++ < list.count ? list : undefined;
}

/**
 * Checks the area from r.at to the end of the content. Returns, for each of
 * area.extensions that is there, the place at which its value can be read like any other.
 */
export function readArea(r: Reader, area: Area): readonly (number | undefined)[] {
  const places = area.extensions.map((): number | undefined => undefined);
  for (const seen = [0, 0, 0, 0, 0, 0, 0, 0]; r.at < r.end; ) {
    const at = r.at;
    const index = indexOfNext(r, area);
    const x = index < 0 ? undefined : area.extensions[index];
    try {
      const start = takeField(r, seen);
      if (x === undefined) continue;
      checkKnownField(r, x, at, r.at - start);
      // The field's length is also the count of a string or bytes.
      places[index] = x.kind >= STRING_KIND && x.size === undefined ? at + 2 : start;
    } catch (error) {
      throw within(error, x?.path ?? "");
    }
  }
  area.extensions.forEach((x, index) => {
    if (x.required === true && places[index] === undefined && (x.kind !== LIST_KIND || r.lists[x.id]?.instances !== 0)) {
      throw new WireError("missing", r.end, `required extension ${x.id} is missing`, x.path);
    }
  });
  return places;
}

function checkKnownField(r: Reader, x: Extension, at: number, size: number): void {
  const kind = r.view.getUint8(at + 1);
  if (kind !== x.kind) throw new WireError("malformed", at, `extension ${x.id} has kind ${kind}, not ${x.kind}`);
  if (x.size !== undefined && size !== x.size) throw new WireError("malformed", at, `extension ${x.id} holds ${size} bytes, not ${x.size}`);
  if (x.max !== undefined && size > x.max) throw new WireError("too large", at, `a length of ${size} is over the limit of ${x.max}`);
  const list = kind === LIST_KIND ? r.lists[x.id] : undefined;
  if (list === undefined) return;
  if (list.count !== list.instances) {
    throw new WireError("malformed", at, `extension ${x.id} needs a list of ${list.instances} values`);
  }
  if (x.area) readArea(list, x.area);
  else skipArea(list);
}

/** Checks what is left of a content as an area in which no extension is known. */
export function skipArea(r: Reader): void {
  if (r.at < r.end) readArea(r, EMPTY_AREA);
}

/** Moves r to a place that readArea gave, and reports whether there is one. */
export function seek(r: Reader, place: number | undefined): boolean {
  if (place !== undefined) r.at = place;
  return place !== undefined;
}

/**
 * Writes the ID and kind of an extension field, and its length unless the value has a
 * count. An error in the value must give the field's offset, so w.origin moves on by as
 * much as w.at does. Returns the origin to restore after the value.
 */
export function beginExtension(w: Writer, id: number, kind: number, size?: number): number {
  const { at, origin } = w;
  writeByte(w, id);
  writeByte(w, kind);
  if (size !== undefined) writeUvarint(w, size);
  w.origin += w.at - at;
  return origin;
}

/** Returns the Writer for an extension's value in one more instance. */
export function addListed(w: Writer, id: number): Writer {
  const list = ((w.lists ??= [])[id] ??= takeWriter());
  list.count++;
  list.origin = list.at;
  return list;
}

/** Writes the list that addListed has gathered, unless it is empty or has only nulls. */
export function writeList(w: Writer, id: number): void {
  const list = w.lists?.[id];
  if (list === undefined) return;
  if (list.nulls < list.count) {
    list.lists?.forEach((_, innerID) => writeList(list, innerID));
    writeByte(w, id);
    writeByte(w, LIST_KIND);
    const start = beginCounted(w, COUNT);
    writeUvarint(w, list.count);
    writeRaw(w, list.bytes.subarray(0, list.at));
    endCounted(w, start, COUNT);
  }
  releaseWriter(list);
}
