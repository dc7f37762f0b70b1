// The ways in which a number or a length can lie on the wire. Generated code passes
// these to the functions that read and write.

export const LITTLE_ENDIAN = 0;
export const BIG_ENDIAN = 1;
export const VARINT = 2;
export const ZIGZAG = 3;

/** How an integer is written. */
export type Encoding = typeof LITTLE_ENDIAN | typeof BIG_ENDIAN | typeof VARINT | typeof ZIGZAG;

// These start at 6 because they also serve as kinds of Step, for skip.
export const COUNT = 6;
export const COUNT8 = 7;
export const COUNT16 = 8;
export const COUNT16_BE = 9;
export const COUNT32 = 10;
export const COUNT32_BE = 11;

/** How the length of a string, bytes, a list or a map is written. COUNT is a uvarint. */
export type CountForm =
  | typeof COUNT
  | typeof COUNT8
  | typeof COUNT16
  | typeof COUNT16_BE
  | typeof COUNT32
  | typeof COUNT32_BE;

/** The largest count, and so the limit of a field that has no other. */
export const MAX_COUNT = 0x7fffffff;

/** Returns the bytes that a count of any form but COUNT takes. */
export function countWidth(form: CountForm): number {
  return form === COUNT8 ? 1 : form < COUNT32 ? 2 : 4;
}
