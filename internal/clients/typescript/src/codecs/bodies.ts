// A body is a nested struct that is sent as a variant is, but with no number. A type can
// contain itself only through one of the two, so counting them bounds the stack.

import { WireError } from "./errors.ts";
import { skipArea } from "./extensions.ts";
import { COUNT, MAX_COUNT } from "./forms.ts";
import { type Reader, readCount } from "./reader.ts";
import { type Writer, beginCounted, endVariant } from "./writer.ts";

const MAX_DEPTH = 100;

/** Counts the variant or the body at an offset, and throws if it lies too deep. The caller undoes it. */
export function descend(cursor: Reader | Writer, offset: number): void {
  cursor.depth++;
  if (cursor.depth > MAX_DEPTH) {
    throw new WireError("too large", offset, `values nest over ${MAX_DEPTH} deep, as one that contains itself would`);
  }
}

/** Reads a body's length and moves r.end to the body's end. Returns the end for endReadingBody to restore. */
export function beginReadingBody(r: Reader): number {
  const { at, end } = r;
  const size = readCount(r, COUNT, MAX_COUNT, 1);
  descend(r, at);
  r.end = r.at + size;
  return end;
}

/** Checks what is left of a body, and returns to the content around it. */
export function endReadingBody(r: Reader, outerEnd: number): void {
  skipArea(r);
  r.end = outerEnd;
  r.depth--;
}

/** Leaves room for a body's length. Returns the origin for endWritingBody to restore. */
export function beginWritingBody(w: Writer): number {
  const outerOrigin = w.origin;
  descend(w, w.at - outerOrigin);
  w.origin = beginCounted(w, COUNT);
  return outerOrigin;
}

/** Fills in a body's length. */
export function endWritingBody(w: Writer, outerOrigin: number): void {
  endVariant(w, outerOrigin);
  w.depth--;
}
