// Extensions are the fields that a struct gained after a release. They travel in an area at
// the end of a content, which is a message or a union's variant, so older readers can skip them.
//
// The extension of a nested struct travels there as a list, with one value for each instance
// of that struct. A reader finds the lists first, so that it can take each value as it reads
// the struct.

import { type Cause, WireError, within } from "./errors.ts";
import { COUNT, MAX_COUNT } from "./forms.ts";
import { type Reader, badCount, readCount, readUvarint, readerOf, take } from "./reader.ts";
import { type Layout, skip } from "./skip.ts";

const STRING_KIND = 12;
export const LIST_KIND = 14;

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

/** Returns the index in area.extensions of the extension with that ID, or -1. */
function indexOfExtension({ extensions }: Area, id: number): number {
  let index = extensions.length - 1;
  while (index >= 0 && extensions[index]?.id !== id) index--;
  return index;
}

/**
 * Passes over the extension field at r.at, and returns where its value starts. It makes the
 * checks that need no knowledge of the field.
 */
function takeField(r: Reader): number {
  const at = r.at;
  try {
    take(r, 2);
    const kind = r.view.getUint8(at + 1);
    const size = readUvarint(r);
    const wanted = KIND_SIZES[kind] ?? 0;
    if (wanted !== 0 && size !== wanted) throw new WireError("malformed", at, `kind ${kind} needs a length of ${wanted}, not ${size}`);
    if (size > r.end - r.at) throw badCount(r, at + 2, size, MAX_COUNT, 1);
    return take(r, size);
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    throw badField(r, at, error.cause, error.reason);
  }
}

/** Returns the error for a field at an offset. Its bytes may not be meant as an extension at all. */
function badField(r: Reader, at: number, cause: Cause, reason: string): WireError {
  return new WireError(cause, at, `${r.end - at} bytes are left over, and are no valid extension ${r.view.getUint8(at)}: ${reason}`);
}

/**
 * Looks ahead to the area of the content that starts at r.at, and sets r.lists to a Reader for
 * each list there. If r is itself a list, times is the number of values before the area.
 * Bad input is not reported here, since only the code that reads the values knows their paths.
 */
export function findLists(r: Reader, area: Area, times = 1): void {
  const { extensions } = area;
  const lists = new Array<Reader | undefined>((extensions[extensions.length - 1]?.id ?? 0) + 1);
  for (const x of extensions) {
    if (x.kind === LIST_KIND) lists[x.id] = readerOf(r.bytes, r.view, lists);
  }
  r.lists = lists;
  const start = r.at;
  try {
    skip(r, area.before ?? 0, times);
    while (r.at < r.end) {
      const at = r.at;
      const id = r.view.getUint8(at);
      const valueStart = takeField(r);
      const list = lists[id];
      const isNewList = list !== undefined && list.count < 0 && r.view.getUint8(at + 1) === LIST_KIND;
      if (isNewList) openList(list, extensions[indexOfExtension(area, id)]?.area, valueStart, r.at);
    }
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
  }
  r.at = start;
}

function openList(list: Reader, innerArea: Area | undefined, start: number, end: number): void {
  list.at = start;
  list.end = end;
  list.count = readCount(list, COUNT, MAX_COUNT, 0);
  if (innerArea) findLists(list, innerArea, list.count);
}

/** Returns the Reader from which the next instance of a struct takes that extension, or undefined if there is no value for it. */
export function nextListed(r: Reader, id: number): Reader | undefined {
  const list = r.lists[id];
  if (list === undefined) return undefined;
  list.instances++;
  list.depth = r.depth;
  return list.instances <= list.count ? list : undefined;
}

/**
 * Checks the area from r.at to the end of the content. Returns the offset of the value of
 * each of area.extensions, or undefined for one that is absent.
 */
export function readArea(r: Reader, area: Area): readonly (number | undefined)[] {
  const places = new Array<number | undefined>(area.extensions.length);
  const seen = [0, 0, 0, 0, 0, 0, 0, 0]; // a bit for each ID
  while (r.at < r.end) {
    const at = r.at;
    const id = r.view.getUint8(at);
    const index = indexOfExtension(area, id);
    const x = index < 0 ? undefined : area.extensions[index];
    try {
      const start = takeField(r);
      const bits = seen[id >> 5] ?? 0;
      if ((bits & (1 << id)) !== 0) throw badField(r, at, "malformed", "the ID comes twice");
      seen[id >> 5] = bits | (1 << id);
      if (x === undefined) continue;
      checkKnownField(r, x, at, r.at - start);
      // The field's length is also the count of a string or bytes.
      places[index] = x.kind >= STRING_KIND && x.size === undefined ? at + 2 : start;
    } catch (error) {
      throw within(error, x?.path ?? "");
    }
  }
  let index = 0;
  for (const x of area.extensions) {
    if (x.required === true && places[index] === undefined) checkAbsentField(r, x);
    index++;
  }
  return places;
}

/** A required extension may be absent only if it is a nested struct's, and that has no instances. */
function checkAbsentField(r: Reader, x: Extension): void {
  if (x.kind === LIST_KIND && r.lists[x.id]?.instances === 0) return;
  throw new WireError("missing", r.end, `required extension ${x.id} is missing`, x.path);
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
