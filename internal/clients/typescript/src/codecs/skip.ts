// Passes over values without making them, in order to find the extension area behind them.

import { COUNT, type CountForm, MAX_COUNT } from "./forms.ts";
import { type Reader, readByte, readCount, readUvarint, take } from "./reader.ts";
import { sizeBeforeZero } from "./text.ts";

// The kinds of step. Those from 6 on are the forms of a count, followed by that many elements.
const SKIP_VARINT = 1;
const SKIP_CSTRING = 2;
const SKIP_UNION = 3;
const SKIP_ARRAY = 4;
const SKIP_OPTIONAL = 5;

/** How to pass over one value: the size that it always has, or the steps that find its end. */
export type Layout = number | readonly Step[];

/** Passes over a value that has no parts, or over elements that come some number of times. */
export type Step =
  | readonly [op: typeof SKIP_VARINT | typeof SKIP_CSTRING | typeof SKIP_UNION]
  | readonly [op: typeof SKIP_ARRAY, element: Layout, times: number]
  | readonly [op: typeof SKIP_OPTIONAL | CountForm, element: Layout];

/** Passes over that many values without making them. It throws if it cannot find their end. */
export function skip(r: Reader, layout: Layout, times: number): void {
  if (typeof layout === "number") {
    take(r, layout * times);
    return;
  }
  for (let i = 0; i < times; i++) {
    for (const step of layout) {
      switch (step[0]) {
        case SKIP_VARINT:
          skipVarint(r);
          break;
        case SKIP_CSTRING:
          take(r, sizeBeforeZero(r.view, r.at, r.end - r.at) + 1);
          break;
        case SKIP_UNION:
          skipUnion(r);
          break;
        case SKIP_ARRAY:
          skip(r, step[1], step[2]);
          break;
        case SKIP_OPTIONAL:
          skip(r, step[1], readByte(r) === 0 ? 0 : 1);
          break;
        default:
          skip(r, step[1], readCount(r, step[0], MAX_COUNT, 0));
      }
    }
  }
}

function skipVarint(r: Reader): void {
  let byte = 0x80;
  while (byte >= 0x80) byte = readByte(r);
}

function skipUnion(r: Reader): void {
  const variant = readUvarint(r);
  if (variant === 0) return;
  const size = readCount(r, COUNT, MAX_COUNT, 1);
  take(r, size);
}
