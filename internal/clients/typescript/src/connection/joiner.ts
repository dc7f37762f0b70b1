const MAX_PIECES = 4;
const MORE_PIECES = 0x80;
/** The size of each piece but the last. */
const PIECE_SIZE = 1185;

/** Puts the pieces of a server's messages together, in whatever order they come. It keeps one unfinished set, which a newer set replaces. */
export class Joiner {
  private joined = new Uint8Array(0);
  /** The number of the datagram that has the first piece. */
  private first = 0;
  /** A bit for each index that may still come. */
  private missing = 0;

  /** Takes a piece, and returns the messages if that completes them. */
  add(number: number, head: number, piece: Uint8Array): Uint8Array | undefined {
    if (head === 0) return piece;
    const index = head & ~MORE_PIECES;
    const isLast = index === head;
    if (index >= MAX_PIECES || (!isLast && piece.length !== PIECE_SIZE)) return undefined;
    const first = number - index;
    if (first > this.first) {
      this.joined = new Uint8Array(MAX_PIECES * PIECE_SIZE);
      this.first = first;
      this.missing = ~0;
    }
    const bit = 1 << index;
    if (first < this.first || !(this.missing & bit)) return undefined;
    this.joined.set(piece, index * PIECE_SIZE);
    this.missing &= isLast ? bit - 1 : ~bit;
    if (isLast) this.joined = this.joined.subarray(0, index * PIECE_SIZE + piece.length);
    return this.missing === 0 ? this.joined : undefined;
  }
}
