package message

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released/owned"
)

// Reader reads values from a message's content, as .NET's BinaryReader does:
// numbers are little-endian.
//
// The first failure sticks and later reads give zero values, so read every
// field and then check [Reader.Finish] or [Reader.Err] once. All results but
// those of [Reader.View] are the caller's to keep.
type Reader struct {
	buf  []byte // emptied by a failure, so that every later read falls short
	off  int    // stays at the value that failed
	size int

	// The fixed-size reads must inline, so a shortfall is only noted here and
	// Err builds the error.
	need int
	err  error

	text   string // a copy of buf[textAt:], or of its start, that short strings are cut from
	textAt int
}

// NewReader returns a Reader of b, which must not change while it is read.
func NewReader(b []byte) *Reader { return &Reader{buf: b, size: len(b)} }

// Reset makes r read b from the start, and forgets any failure.
func (r *Reader) Reset(b []byte) { *r = Reader{buf: b, size: len(b)} }

// Len returns the number of unread bytes, or 0 after a failure.
func (r *Reader) Len() int { return max(len(r.buf)-r.off, 0) }

// Err returns the first failure, an [*Error], or nil.
func (r *Reader) Err() error {
	if r.need == 0 {
		return nil
	}
	return r.failure()
}

// Finish is like [Reader.Err], but also fails with [ErrMalformed] if any bytes
// are unread.
func (r *Reader) Finish() error {
	if left := r.Len(); left > 0 {
		return valueError(r.off, ErrMalformed, fmt.Sprintf("%d bytes are left unread", left))
	}
	return r.Err()
}

func (r *Reader) failure() error {
	switch {
	case r.err != nil:
	case r.need < 0:
		r.err = valueError(r.off, ErrMalformed, fmt.Sprintf("length %d is negative", r.need))
	default:
		r.err = valueError(r.off, ErrTruncated, fmt.Sprintf("needs %d bytes but only %d are left", r.need, r.size-r.off))
	}
	return r.err
}

// fallShort notes that n bytes were not there, unless r has already failed.
func (r *Reader) fallShort(n int) {
	if r.need == 0 {
		r.need, r.buf = n, r.buf[:0]
	}
}

// fail records err, unless r has already failed.
func (r *Reader) fail(err error) {
	if r.need == 0 {
		r.err = err
		r.fallShort(1)
	}
}

// View returns the next n bytes without copying them. The result is borrowed:
// it is valid for as long as the Reader's input is. It is nil on failure.
func (r *Reader) View(n int) []byte {
	off := r.off
	if n < 0 || n > len(r.buf)-off {
		r.fallShort(n)
		return nil
	}
	r.off = off + n
	return r.buf[off : off+n : off+n]
}

// ReadBytes returns a copy of the next n bytes.
func (r *Reader) ReadBytes(n int) []byte { return owned.Clone(r.View(n)) }

// ReadBool reads one byte. Any value but 0 is true.
func (r *Reader) ReadBool() bool { return r.ReadUint8() != 0 }

// ReadUint8 reads one byte.
func (r *Reader) ReadUint8() uint8 {
	if off := r.off; uint(off) < uint(len(r.buf)) {
		r.off++
		return r.buf[off]
	}
	r.fallShort(1)
	return 0
}

// ReadUint16 reads two bytes.
func (r *Reader) ReadUint16() uint16 {
	if off := r.off; off+2 <= len(r.buf) {
		r.off += 2
		return binary.LittleEndian.Uint16(r.buf[off : off+2 : off+2])
	}
	r.fallShort(2)
	return 0
}

// ReadUint32 reads four bytes.
func (r *Reader) ReadUint32() uint32 {
	if off := r.off; off+4 <= len(r.buf) {
		r.off += 4
		return binary.LittleEndian.Uint32(r.buf[off : off+4 : off+4])
	}
	r.fallShort(4)
	return 0
}

// ReadUint64 reads eight bytes.
func (r *Reader) ReadUint64() uint64 {
	if off := r.off; off+8 <= len(r.buf) {
		r.off += 8
		return binary.LittleEndian.Uint64(r.buf[off : off+8 : off+8])
	}
	r.fallShort(8)
	return 0
}

// ReadInt8 reads one byte as a signed number.
func (r *Reader) ReadInt8() int8 { return int8(r.ReadUint8()) }

// ReadInt16 reads two bytes as a signed number.
func (r *Reader) ReadInt16() int16 { return int16(r.ReadUint16()) }

// ReadInt32 reads four bytes as a signed number.
func (r *Reader) ReadInt32() int32 { return int32(r.ReadUint32()) }

// ReadInt64 reads eight bytes as a signed number.
func (r *Reader) ReadInt64() int64 { return int64(r.ReadUint64()) }

// ReadInt reads a C# int, which is 32 bits wide.
func (r *Reader) ReadInt() int { return int(int32(r.ReadUint32())) }

// ReadFloat32 reads an IEEE 754 single. Every bit pattern survives.
func (r *Reader) ReadFloat32() float32 { return math.Float32frombits(r.ReadUint32()) }

// ReadFloat64 reads an IEEE 754 double. Every bit pattern survives.
func (r *Reader) ReadFloat64() float64 { return math.Float64frombits(r.ReadUint64()) }

// ReadUvarint32 reads up to five bytes of seven bits each, as .NET's
// Read7BitEncodedInt does.
func (r *Reader) ReadUvarint32() uint32 { return uint32(r.readUvarint(32)) }

// ReadUvarint64 reads up to ten bytes of seven bits each, as .NET's
// Read7BitEncodedInt64 does.
func (r *Reader) ReadUvarint64() uint64 { return r.readUvarint(64) }

// readUvarint is not binary.Uvarint, which cannot tell a 32-bit value that is
// cut short from one that is already too wide.
func (r *Reader) readUvarint(width uint) uint64 {
	var value uint64
	for at, shift := r.off, uint(0); uint(at) < uint(len(r.buf)); at, shift = at+1, shift+7 {
		b := r.buf[at]
		if shift+7 > width && b>>(width-shift) != 0 {
			r.fail(valueError(r.off, ErrMalformed, fmt.Sprintf("varint is wider than %d bits", width)))
			return 0
		}
		value |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			r.off = at + 1
			return value
		}
	}
	r.fallShort(r.Len() + 1)
	return 0
}
