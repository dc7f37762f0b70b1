// Writes the extensions that extensions.ts describes. Each list is gathered in a buffer of its
// own while the structs are written, and is then copied to the end of the content.

import { LIST_KIND } from "./extensions.ts";
import { COUNT } from "./forms.ts";
import { type Writer, beginCounted, endCounted, releaseWriter, takeWriter, writeByte, writeFrom, writeUvarint } from "./writer.ts";

/**
 * Writes the ID and kind of an extension field, and its length unless the value has a count.
 * Go reports an error in the value at the offset of the whole field, so w.origin is moved to
 * leave these bytes out of any offset. Returns the origin to restore after the value.
 */
export function beginExtension(w: Writer, id: number, kind: number, size?: number): number {
  const { at, origin } = w;
  writeByte(w, id);
  writeByte(w, kind);
  if (size !== undefined) writeUvarint(w, size);
  w.origin += w.at - at;
  return origin;
}

/** Returns the Writer to which the next instance of a struct writes that extension. */
export function addListed(w: Writer, id: number): Writer {
  w.lists ??= [];
  const list = w.lists[id] ?? takeWriter();
  w.lists[id] = list;
  list.count++;
  list.depth = w.depth;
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
    writeFrom(w, list);
    endCounted(w, start, COUNT);
  }
  releaseWriter(list);
}
