package snapshot

import (
	"encoding/binary"
	"math"
	"slices"
)

// bitWriter appends bits to a buffer, the highest bit of each byte first.
type bitWriter struct {
	buf []byte // longer than what is written, since every write stores 8 bytes
	bitPosition
}

// bitPosition is the end of what is written. Restoring an earlier one undoes the writes since.
type bitPosition struct {
	whole   int    // bytes that are complete
	pending uint64 // ends with the bits after those
	count   uint   // of the pending bits, under 8
}

func (p bitPosition) length() int { return 8*p.whole + int(p.count) }

// reserve makes room for n more bytes.
func (w *bitWriter) reserve(n int) {
	if w.whole+n+8 > len(w.buf) {
		w.buf = slices.Grow(w.buf, n+8)
		w.buf = w.buf[:cap(w.buf)]
	}
}

// after returns the position after storing value in n bits of buf, which has room. n is at most 56.
func (p bitPosition) after(buf []byte, value uint64, n uint) bitPosition {
	pending, count := p.pending<<(n&63)|value, p.count+n
	binary.BigEndian.PutUint64(buf[p.whole:], pending<<(-count&63))
	return bitPosition{p.whole + int(count>>3), pending, count & 7}
}

// bits writes a value in n bits, where n is at most 56.
func (w *bitWriter) bits(value uint64, n uint) {
	w.reserve(8)
	w.bitPosition = w.after(w.buf, value, n)
}

func (w *bitWriter) flag(set bool) {
	if set {
		w.bits(1, 1)
	} else {
		w.bits(0, 1)
	}
}

// numberCode returns the code of u in an order, and its length. It is an Exp-Golomb code
// whose length depends only on how many bits u has: a zero for each one past the
// order, and then u itself. If it has none past the order, a 1 stands before it.
func numberCode(u uint32, order uint) (code uint64, n uint) {
	marker := uint64(1) << (order & 63)
	fits := uint64(int64(uint64(u)-marker) >> 63) // all ones or none, since a branch would be mispredicted
	code = uint64(u) | marker&fits
	return code, 2*bitLength64(code) - order + uint(fits)
}

// bitLength64 is bits.Len64 for a number under 2^52. It reads a float's exponent, because
// on amd64 the compiler uses BSR for bits.Len, which is several times slower on AMD processors.
func bitLength64(u uint64) uint { return uint(math.Float64bits(float64(int64(2*u+1)))>>52) - 1023 }

func bitLength(u uint32) uint { return bitLength64(uint64(u)) }

func (w *bitWriter) number(u uint32, order uint) {
	code, n := numberCode(u, order)
	if n > 56 {
		w.bits(0, n-32)
		n = 32
	}
	w.bits(code, n)
}

// numbers writes each of values in one order. Most of a snapshot is written here, so
// the position is kept in registers.
func (w *bitWriter) numbers(values []uint32, order uint) {
	w.reserve(8*len(values) + 8)
	at, buf := w.bitPosition, w.buf
	for _, u := range values {
		code, n := numberCode(u, order)
		if n > 56 {
			at, n = at.after(buf, 0, n-32), 32
		}
		at = at.after(buf, code, n)
	}
	w.bitPosition = at
}

// positions writes ascending indexes, as their count and the gaps between them. It
// overwrites them.
func (w *bitWriter) positions(indexes []uint32) {
	next := uint32(0)
	for i, index := range indexes {
		indexes[i], next = index-next, index+1
	}
	w.number(uint32(len(indexes)), 0)
	w.numbers(indexes, 0)
}

func (w *bitWriter) varint(u uint32) {
	for ; u >= 0x80; u >>= 7 {
		w.bits(uint64(u&0x7f|0x80), 8)
	}
	w.bits(uint64(u), 8)
}

// bytes writes b, which need not start on a byte's boundary.
func (w *bitWriter) bytes(b []byte) {
	for ; len(b) >= 8; b = b[7:] {
		w.bits(binary.BigEndian.Uint64(b)>>8, 56)
	}
	for _, one := range b {
		w.bits(uint64(one), 8)
	}
}

// include writes all that other holds.
func (w *bitWriter) include(other *bitWriter) {
	w.bytes(other.buf[:other.whole])
	w.bits(other.pending&(1<<other.count-1), other.count)
}

// align writes zeros up to the end of a byte.
func (w *bitWriter) align() { w.bits(0, -w.count&7) }
