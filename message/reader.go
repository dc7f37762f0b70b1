package message

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/owned"
)

// Reader reads values from a message's content, as .NET's BinaryReader does:
// numbers are little-endian.
//
// The first failure sticks and later reads give zero values, so read every
// field and then check [Reader.Finish] or [Reader.Err] once. All results but
// those of [Reader.View] are the caller's to keep.
type Reader struct {
	c   cursor.Cursor
	err error // c's fault as an *Error, made by the first call of Err
}

// NewReader returns a Reader of b, which must not change while it is read.
func NewReader(b []byte) *Reader {
	return &Reader{c: cursor.Cursor{Buf: b[:len(b):len(b)], End: len(b)}}
}

// Reset makes r read b from the start, and forgets any failure.
func (r *Reader) Reset(b []byte) { *r = Reader{c: cursor.Cursor{Buf: b[:len(b):len(b)], End: len(b)}} }

// Len returns the number of unread bytes, or 0 after a failure.
func (r *Reader) Len() int { return r.c.Len() }

// Err returns the first failure, an [*Error], or nil.
func (r *Reader) Err() error {
	if !r.c.Failed() {
		return nil
	}
	return r.failure()
}

// Finish is like [Reader.Err], but also fails with [ErrMalformed] if any bytes
// are unread.
func (r *Reader) Finish() error {
	if left := r.Len(); left > 0 {
		unread := cursor.Faultf(ErrMalformed, "%d bytes are left unread", left)
		unread.Offset = r.c.Off
		return valueError(unread)
	}
	return r.Err()
}

func (r *Reader) failure() error {
	if r.err == nil {
		r.err = valueError(r.c.Fault())
	}
	return r.err
}

// View returns the next n bytes without copying them. The result is borrowed:
// it is valid for as long as the Reader's input is. It is nil on failure.
func (r *Reader) View(n int) []byte { return r.c.View(n) }

// ReadBytes returns a copy of the next n bytes.
func (r *Reader) ReadBytes(n int) []byte { return owned.Clone(r.View(n)) }

// ReadBool reads one byte. Any value but 0 is true.
func (r *Reader) ReadBool() bool { return r.c.Byte() != 0 }

// ReadUint8 reads one byte.
func (r *Reader) ReadUint8() uint8 { return r.c.Byte() }

// ReadUint16 reads two bytes.
func (r *Reader) ReadUint16() uint16 {
	if off := r.c.Off; off+2 <= len(r.c.Buf) {
		r.c.Off += 2
		return binary.LittleEndian.Uint16(r.c.Buf[off : off+2 : off+2])
	}
	r.c.FallShort(2)
	return 0
}

// ReadUint32 reads four bytes.
func (r *Reader) ReadUint32() uint32 {
	if off := r.c.Off; off+4 <= len(r.c.Buf) {
		r.c.Off += 4
		return binary.LittleEndian.Uint32(r.c.Buf[off : off+4 : off+4])
	}
	r.c.FallShort(4)
	return 0
}

// ReadUint64 reads eight bytes.
func (r *Reader) ReadUint64() uint64 {
	if off := r.c.Off; off+8 <= len(r.c.Buf) {
		r.c.Off += 8
		return binary.LittleEndian.Uint64(r.c.Buf[off : off+8 : off+8])
	}
	r.c.FallShort(8)
	return 0
}

// ReadInt8 reads one byte as a signed number.
func (r *Reader) ReadInt8() int8 { return int8(r.c.Byte()) }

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
func (r *Reader) ReadUvarint32() uint32 { return uint32(r.c.Uvarint(32)) }

// ReadUvarint64 reads up to ten bytes of seven bits each, as .NET's
// Read7BitEncodedInt64 does.
func (r *Reader) ReadUvarint64() uint64 { return r.c.Uvarint(64) }

// ReadZigzag32 reads a varint in which small negative numbers are short too.
func (r *Reader) ReadZigzag32() int32 { return int32(cursor.Unzigzag(r.c.Uvarint(32))) }

// ReadZigzag64 is [Reader.ReadZigzag32] for 64 bits.
func (r *Reader) ReadZigzag64() int64 { return cursor.Unzigzag(r.c.Uvarint(64)) }

// ReadUint16BE reads two bytes, the most significant first.
func (r *Reader) ReadUint16BE() uint16 { return uint16(r.c.Uint(2, true)) }

// ReadUint32BE reads four bytes, the most significant first. Convert the result
// for an int32, or pass it to [math.Float32frombits].
func (r *Reader) ReadUint32BE() uint32 { return uint32(r.c.Uint(4, true)) }

// ReadUint64BE reads eight bytes, the most significant first.
func (r *Reader) ReadUint64BE() uint64 { return r.c.Uint(8, true) }

// ReadStep reads what [Writer.WriteStep] wrote with the same step.
func (r *Reader) ReadStep(step float64) float64 { return r.c.Stepped(step) }

// ReadTime reads an int64 of microseconds since 1970, as a time in UTC. One
// outside the years 1 to 9999 is [ErrTooLarge].
func (r *Reader) ReadTime() time.Time {
	at := r.c.Off
	return r.c.Time(at, r.ReadInt64())
}
