// TextDecoder and TextEncoder take long to call, and are quick only on ASCII. So short text,
// and lines of chat in other scripts, go through the loops here. Those take only well-formed
// characters of up to three bytes, and leave emoji and all bad text to the standard classes.

/** Up to this many bytes or characters, a loop is quicker for any text. */
export const SHORT_TEXT = 32;

/** Up to this many, a loop is quicker for text that starts with a character outside ASCII. */
export const SHORT_NON_ASCII_TEXT = 192;

const decodedCodes = /* @__PURE__ */ new Uint16Array(SHORT_NON_ASCII_TEXT);

/** An array of each length, made when first needed, to pass to String.fromCharCode. */
const argumentLists: number[][] = [];

/** Returns the text in size bytes, which are at most SHORT_NON_ASCII_TEXT, or "" if it must be left to TextDecoder. */
export function decodeShortUTF8(view: DataView, at: number, size: number): string {
  const end = at + size;
  let length = 0;
  while (at < end) {
    const bits = view.getInt32(at, true);
    let code: number;
    if ((bits & 0x80) === 0) {
      code = bits & 0x7f;
      at += 1;
    } else if ((bits & 0xc0e0) === 0x80c0) {
      code = ((bits & 0x1f) << 6) | ((bits >> 8) & 0x3f);
      if (code < 0x80) return "";
      at += 2;
    } else {
      code = ((bits & 0x0f) << 12) | ((bits >> 2) & 0xfc0) | ((bits >> 16) & 0x3f);
      if ((bits & 0xc0c0f0) !== 0x8080e0 || code < 0x800 || isSurrogate(code)) return "";
      at += 3;
    }
    decodedCodes[length++] = code;
  }
  if (at > end) return ""; // The last character is cut short.
  const codes = argumentLists[length] ?? Array.from({ length }, () => 0);
  argumentLists[length] = codes;
  for (let i = 0; i < length; i++) codes[i] = decodedCodes[i] ?? 0;
  return String.fromCharCode(...codes);
}

/** Puts text in bytes, and returns where it ends, or -1 if it must be left to TextEncoder. */
export function encodeShortUTF8(bytes: Uint8Array, at: number, text: string): number {
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code < 0x80) {
      bytes[at++] = code;
      continue;
    }
    if (code < 0x800) {
      bytes[at++] = 0xc0 | (code >> 6);
    } else if (isSurrogate(code)) {
      return -1;
    } else {
      bytes[at++] = 0xe0 | (code >> 12);
      bytes[at++] = 0x80 | ((code >> 6) & 0x3f);
    }
    bytes[at++] = 0x80 | (code & 0x3f);
  }
  return at;
}

function isSurrogate(code: number): boolean {
  return (code & 0xf800) === 0xd800;
}
