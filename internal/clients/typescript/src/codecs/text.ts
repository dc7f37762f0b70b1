import { ASCII_CHUNK, decodeASCII } from "./ascii.ts";
import { WireError } from "./errors.ts";
import { COUNT, type CountForm, MAX_COUNT } from "./forms.ts";
import { utf8Decoder, utf8Encoder } from "./host.ts";
import { type Reader, readCount, take, truncated } from "./reader.ts";
import { SHORT_NON_ASCII_TEXT, SHORT_TEXT, decodeShortUTF8, encodeShortUTF8 } from "./utf8.ts";
import { type Writer, beginCounted, checkLimit, endCounted, refusal, reserve, writeByte, wrongType } from "./writer.ts";

/** Returns the text in size bytes from start on. */
function decodeText(r: Reader, start: number, size: number): string {
  if (size === 0) return "";
  // Each of the quick decoders returns "" for text that it does not take.
  const ascii = size <= ASCII_CHUNK ? decodeASCII(r.view, start, size) : "";
  return ascii || decodeOtherText(r, start, size);
}

/** Decodes text that is not ASCII, or is too long for decodeASCII. */
function decodeOtherText(r: Reader, start: number, size: number): string {
  const shortLimit = r.view.getUint8(start) < 0x80 ? SHORT_TEXT : SHORT_NON_ASCII_TEXT;
  const short = size <= shortLimit ? decodeShortUTF8(r.view, start, size) : "";
  return short || utf8Decoder().decode(r.bytes.subarray(start, start + size));
}

/** Reads a string that has a count. */
export function readString(r: Reader, form: CountForm = COUNT, limit = MAX_COUNT): string {
  const size = readCount(r, form, limit, 1);
  const start = take(r, size);
  return decodeText(r, start, size);
}

/** Reads all of the input as a string. */
export function readWholeString(r: Reader): string {
  return decodeText(r, 0, r.end);
}

/** Returns how many of the size bytes from start on come before the first zero. */
export function sizeBeforeZero(view: DataView, start: number, size: number): number {
  let i = 0;
  while (i < size && view.getUint8(start + i) !== 0) i++;
  return i;
}

/** Reads C's char[size]. */
export function readFixedString(r: Reader, size: number): string {
  const at = take(r, size);
  return decodeText(r, at, sizeBeforeZero(r.view, at, size));
}

/** Reads a string that a zero byte ends. */
export function readCString(r: Reader, limit: number): string {
  const at = r.at;
  const left = r.end - at;
  const size = sizeBeforeZero(r.view, at, Math.min(left, limit + 1));
  if (size > limit) throw new WireError("too large", at, `no zero ends the string within its limit of ${limit} bytes`);
  if (size === left) throw truncated(r, at, left + 1);
  r.at = at + size + 1;
  return decodeText(r, at, size);
}

/** Writes text as UTF-8 of at most limit bytes. Its value, with any count, begins at offset. */
function encodeText(w: Writer, text: string, limit: number, offset: number): void {
  if (typeof text !== "string") throw wrongType(w, offset, text, "a string");
  const length = text.length;
  checkLimit(w, offset, length, limit);
  const start = reserve(w, 3 * length);
  const short = length <= SHORT_TEXT || (length <= SHORT_NON_ASCII_TEXT && text.charCodeAt(0) >= 0x80);
  const end = short ? encodeShortUTF8(w.bytes, start, text) : -1;
  const size = end >= 0 ? end - start : utf8Encoder().encodeInto(text, w.bytes.subarray(start, w.at)).written;
  w.at = start + size;
  if (size > limit) shortenReplacements(w, start);
  checkLimit(w, offset, w.at - start, limit);
  // TextEncoder silently turns half of a surrogate pair into U+FFFD, which would change the text.
  if (end < 0 && size > length && /\p{Surrogate}/u.test(text)) {
    throw refusal(w, offset, "malformed", "the string has half of a surrogate pair, which UTF-8 cannot hold");
  }
}

/**
 * One byte that is not UTF-8 reads as U+FFFD, which takes three. A string that had been read could
 * then be too long to write again. So in text that is over its limit, this turns each U+FFFD from
 * start on into the one byte 0xff, which reads the same.
 */
function shortenReplacements(w: Writer, start: number): void {
  const { bytes, at: end } = w;
  w.at = start;
  for (let from = start; from < end; w.at++) {
    const isReplacement = bytes[from] === 0xef && bytes[from + 1] === 0xbf && bytes[from + 2] === 0xbd;
    bytes[w.at] = isReplacement ? 0xff : (bytes[from] ?? 0);
    from += isReplacement ? 3 : 1;
  }
}

/** Writes a string that has a count. */
export function writeString(w: Writer, text: string, form: CountForm = COUNT, limit = MAX_COUNT): void {
  const at = w.at;
  // The usual case: text so short that its count takes one byte.
  if (form === COUNT && typeof text === "string" && text.length <= SHORT_TEXT) {
    reserve(w, 1 + 3 * SHORT_TEXT);
    const size = encodeShortUTF8(w.bytes, at + 1, text) - (at + 1);
    if (size >= 0 && size <= limit) {
      w.bytes[at] = size;
      w.at = at + 1 + size;
      return;
    }
    w.at = at;
  }
  const start = beginCounted(w, form);
  encodeText(w, text, limit, at);
  endCounted(w, start, form);
}

function encodeTextWithoutZero(w: Writer, text: string, limit: number): void {
  const at = w.at;
  encodeText(w, text, limit, at);
  if (text.includes("\0")) throw refusal(w, at, "malformed", "the string has a zero byte, which would end it early");
}

/** Writes C's char[size]. */
export function writeFixedString(w: Writer, text: string, size: number): void {
  const end = w.at + size;
  encodeTextWithoutZero(w, text, size);
  const padding = reserve(w, end - w.at);
  w.bytes.fill(0, padding, end);
}

/** Writes a string and the zero byte that ends it. */
export function writeCString(w: Writer, text: string, limit: number): void {
  encodeTextWithoutZero(w, text, limit);
  writeByte(w, 0);
}
