package snapshot

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// bitWriter appends bits to a buffer, the highest bit of each byte first.
type bitWriter struct {
	buf []byte // longer than what is written, since every write stores 8 bytes
	bitPosition
}

// bitPosition is the end of what is written. Restoring an earlier one undoes the writes since.
type bitPosition struct {
	length int    // in bits
	last   uint64 // the last bits that were written, which include those of any incomplete byte
}

// whole returns the number of complete bytes.
func (p bitPosition) whole() int { return p.length >> 3 }

// reserve makes room for n more bytes.
func (w *bitWriter) reserve(n int) {
	if w.whole()+n+8 > len(w.buf) {
		w.buf = slices.Grow(w.buf, n+8)
		w.buf = w.buf[:cap(w.buf)]
	}
}

// after returns the position after storing value in n bits of buf, which has room. n is at most 56.
func (p bitPosition) after(buf []byte, value uint64, n uint) bitPosition {
	last := p.last<<(n&63) | value
	at := p.whole()
	binary.BigEndian.PutUint64(buf[at:at+8:at+8], last<<(-(uint(p.length&7)+n)&63))
	return bitPosition{p.length + int(n), last}
}

// bits writes a value in n bits, where n is at most 56.
func (w *bitWriter) bits(value uint64, n uint) {
	w.reserve(8)
	w.bitPosition = w.after(w.buf, value, n)
}

func (w *bitWriter) flag(set bool) { w.bits(uint64(wire.Bit(set)), 1) }

// numberCode returns the code of u in an order, and its length. It is an Exp-Golomb code
// whose length depends only on how many bits u has: a zero for each one past the
// order, and then u itself. If it has none past the order, a 1 stands before it.
func numberCode(u uint32, order uint) (code uint64, n uint) {
	marker := uint64(1) << (order & 63)
	fits := uint64(int64(uint64(u)-marker) >> 63) // all ones or none, since a branch would be mispredicted
	code = uint64(u) | marker&fits
	return code, 2*uint(bits.Len64(code)) - order + uint(fits)
}

func bitLength(u uint32) uint { return uint(bits.Len32(u)) }

func (w *bitWriter) number(u uint32, order uint) {
	code, n := numberCode(u, order)
	if n > 56 {
		w.bits(0, n-32)
		n = 32
	}
	w.reserve(8)
	w.bitPosition = w.after(w.buf, code, n)
}

// numbers writes each of values in one order.
func (w *bitWriter) numbers(values []uint32, order uint) {
	for _, u := range values {
		w.number(u, order)
	}
}

// positions writes ascending indexes, as their count and the gaps between them. It
// overwrites them.
func (w *bitWriter) positions(indexes []uint32) {
	next := uint32(0)
	for i, index := range indexes {
		indexes[i] = index - next
		next = index + 1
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
	rest := uint(other.length & 7)
	w.bytes(other.buf[:other.whole()])
	w.bits(other.last&(1<<rest-1), rest)
}

// align writes zeros up to the end of a byte.
func (w *bitWriter) align() { w.bits(0, uint(-w.length&7)) }
