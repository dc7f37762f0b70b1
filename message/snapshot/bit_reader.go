package snapshot

import (
	"encoding/binary"
	"math/bits"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
)

// bitReader reads what a bitWriter wrote. Bits past the end read as zeros, so that the
// loops need no check of their own: whatever is found wrong once the reader has passed
// the end is reported as truncation. The first failure sticks.
type bitReader struct {
	buf     []byte // a copy of the input, and 8 zero bytes
	at, end int    // in bits

	// The part that is being read, for errors.
	path   string
	offset int
	err    error
}

func (r *bitReader) reset(input []byte) {
	buf := append(append(reuse(r.buf, len(input)), input...), 0, 0, 0, 0, 0, 0, 0, 0)
	*r = bitReader{buf: buf, end: 8 * len(input)}
}

// begin starts the part that the next errors are about.
func (r *bitReader) begin(path string) {
	if r.ok() {
		r.path = path
		r.offset = r.at / 8
	}
}

// ok reports whether all is well so far.
func (r *bitReader) ok() bool {
	if r.at > r.end {
		r.fail(nil)
	}
	return r.err == nil
}

func (r *bitReader) fail(f *cursor.Fault) {
	if r.err != nil {
		return
	}
	if r.at > r.end {
		f = cursor.Faultf(message.ErrTruncated, "the input ends after %d bytes", r.end/8)
	}
	r.err = newError(f, r.path, r.offset)
}

func (r *bitReader) malformed(format string, args ...any) {
	r.fail(cursor.Faultf(message.ErrMalformed, format, args...))
}

func newError(f *cursor.Fault, path string, offset int) error {
	return &message.Error{Subject: "snapshot: " + path, Field: path, Offset: int64(offset), Reason: f.Reason, Err: f.Cause}
}

// has reports whether n more bits are there, and fails r if not.
func (r *bitReader) has(n int64) bool {
	if n > int64(r.end-r.at) {
		r.at = r.end + 1
	}
	return r.ok()
}

// peek returns at least the 57 bits from at on, in the highest bits.
func peek(buf []byte, at int) uint64 {
	return binary.BigEndian.Uint64(buf[min(at>>3, len(buf)-8):]) << (at & 7)
}

// bits reads a value of n bits, where n is at most 32.
func (r *bitReader) bits(n uint) uint32 {
	value := peek(r.buf, r.at) >> 32 >> (32 - n)
	r.at += int(n)
	return uint32(value)
}

func (r *bitReader) flag() bool { return r.bits(1) != 0 }

func (r *bitReader) number(order uint) uint32 {
	zeros := uint(bits.LeadingZeros64(peek(r.buf, r.at)))
	switch {
	case zeros == 0:
		r.at++
		return r.bits(order)
	case zeros+order > 32:
		r.at += int(33 - order)
		r.malformed("a number is wider than 32 bits")
		return 0
	}
	r.at += int(zeros)
	return r.bits(zeros + order)
}

// numbers reads numbers of one order.
func (r *bitReader) numbers(values []uint32, order uint) {
	for len(values) > 0 && r.err == nil {
		values, r.at = shortNumbers(values, order, r.buf, r.at)
		if len(values) > 0 {
			values[0] = r.number(order)
			values = values[1:]
		}
	}
}

// codeLengths has the length of a number of order 0, by the first byte of its code. A first
// byte of 0 gets a length that is too long for shortNumbers. The table stands in for
// bits.LeadingZeros64, which compiles to an instruction that is slow on AMD processors.
var codeLengths = func() (lengths [256]uint8) {
	for first := range lengths {
		lengths[first] = uint8(max(2*bits.LeadingZeros8(uint8(first)), 1))
	}
	lengths[0] = 64
	return lengths
}()

// shortNumbers reads numbers up to the first whose code has over 32 bits or starts with 8
// zeros, and returns the values that are left and the new position. Most of a snapshot is
// read here, so it takes several numbers from each load of the input, and makes no call.
func shortNumbers(values []uint32, order uint, buf []byte, at int) ([]uint32, int) {
	for i := 0; i < len(values); {
		window := peek(buf, at)
		for last := at + 57 - 32; at <= last && i < len(values); i++ {
			n := uint(codeLengths[window>>56]) + order
			if n > 32 {
				return values[i:], at
			}
			// Only a code with no zeros starts with a 1, which is not part of the number.
			values[i] = uint32(window &^ (1 << 63) >> (-n & 63))
			window <<= n & 63
			at += int(n)
		}
	}
	return nil, at
}

// positions reads ascending indexes below n, and returns them in the memory of indexes.
func (r *bitReader) positions(indexes []uint32, n int) []uint32 {
	count := r.number(0)
	if count > uint32(n) {
		r.malformed("%d positions are listed among %d", count, n)
	}
	if !r.ok() {
		return indexes[:0]
	}
	indexes = resized(indexes, int(count))
	r.numbers(indexes, 0)
	next := uint32(0)
	for i, gap := range indexes {
		if gap >= uint32(n)-next {
			r.malformed("a position is past the last of %d", n)
			break
		}
		indexes[i] = next + gap
		next = next + gap + 1
	}
	if !r.ok() {
		return indexes[:0]
	}
	return indexes
}

func (r *bitReader) varint() (u uint32) {
	for shift := 0; ; shift += 7 {
		b := r.bits(8)
		if shift == 28 && b > 0x0f {
			r.malformed("a varint is wider than 32 bits")
			return 0
		}
		u |= b & 0x7f << shift
		if b < 0x80 {
			return u
		}
	}
}

// read fills b with the next bytes, which are there.
func (r *bitReader) read(b []byte) {
	for ; len(b) >= 8; b = b[7:] {
		binary.BigEndian.PutUint64(b, peek(r.buf, r.at))
		r.at += 56
	}
	for i := range b {
		b[i] = byte(r.bits(8))
	}
}

// resized returns s with n elements of any value.
func resized[E any](s []E, n int) []E {
	if n > cap(s) {
		return make([]E, n, n+n/4)
	}
	return s[:n]
}
