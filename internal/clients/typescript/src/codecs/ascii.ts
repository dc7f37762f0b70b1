// A call to TextDecoder takes as long as decoding several entities, and most strings in a
// game are short ASCII names. The quickest way to make one is a single call to
// String.fromCharCode with just the right arguments: no loop, array or concatenation.

/** The most bytes that decodeASCII takes. It always loads that many, so they must be in the buffer. */
export const ASCII_CHUNK = 16;

/**
 * Text is ASCII if no byte has its top bit set, but the bytes loaded after its end must not count.
 * This holds 16 bytes of 0x80 and then 16 zeros, so the 16 from offset 16 - size are the mask for that.
 */
const topBits = /* @__PURE__ */ makeTopBits();

function makeTopBits(): DataView {
  return new DataView(new Uint8Array(2 * ASCII_CHUNK).fill(0x80, 0, ASCII_CHUNK).buffer);
}

/** Returns the text in 1 to 16 bytes, or "" if they are not all ASCII. */
export function decodeASCII(view: DataView, at: number, size: number): string {
  const word0 = view.getInt32(at, true);
  const word1 = view.getInt32(at + 4, true);
  const word2 = view.getInt32(at + 8, true);
  const word3 = view.getInt32(at + 12, true);
  const mask = ASCII_CHUNK - size;
  const notASCII =
    (word0 & topBits.getInt32(mask, true)) |
    (word1 & topBits.getInt32(mask + 4, true)) |
    (word2 & topBits.getInt32(mask + 8, true)) |
    (word3 & topBits.getInt32(mask + 12, true));
  if (notASCII !== 0) return "";

  const a = word0 & 0xff, b = (word0 >> 8) & 0xff, c = (word0 >> 16) & 0xff, d = word0 >>> 24;
  const e = word1 & 0xff, f = (word1 >> 8) & 0xff, g = (word1 >> 16) & 0xff, h = word1 >>> 24;
  const i = word2 & 0xff, j = (word2 >> 8) & 0xff, k = (word2 >> 16) & 0xff, l = word2 >>> 24;
  const m = word3 & 0xff, n = (word3 >> 8) & 0xff, o = (word3 >> 16) & 0xff, p = word3 >>> 24;
  const text = String.fromCharCode;
  switch (size) {
    case 1: return text(a);
    case 2: return text(a, b);
    case 3: return text(a, b, c);
    case 4: return text(a, b, c, d);
    case 5: return text(a, b, c, d, e);
    case 6: return text(a, b, c, d, e, f);
    case 7: return text(a, b, c, d, e, f, g);
    case 8: return text(a, b, c, d, e, f, g, h);
    case 9: return text(a, b, c, d, e, f, g, h, i);
    case 10: return text(a, b, c, d, e, f, g, h, i, j);
    case 11: return text(a, b, c, d, e, f, g, h, i, j, k);
    case 12: return text(a, b, c, d, e, f, g, h, i, j, k, l);
    case 13: return text(a, b, c, d, e, f, g, h, i, j, k, l, m);
    case 14: return text(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
    case 15: return text(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);
    default: return text(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);
  }
}
