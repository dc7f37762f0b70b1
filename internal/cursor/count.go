package cursor

import (
	"encoding/binary"
	"math"
)

// Form says how a count is written.
type Form uint8

// The forms. A 32-bit count is signed, as in C#.
const (
	Uvarint Form = iota
	Len8
	Len16
	Len16BE
	Len32
	Len32BE
)

// MaxCount is the largest count of any form.
const MaxCount = math.MaxInt32

// MaxDepth is how deep variants and bodies may nest in a message.
const MaxDepth = 100

// DepthFault is the fault of a variant or a body that lies within MaxDepth others.
func DepthFault() *Fault {
	return Faultf(ErrTooLarge, "values nest over %d deep, as one that contains itself would", MaxDepth)
}

// Count reads a count of at most limit, and checks that the unread bytes can hold
// that many elements of at least minSize bytes each. The result is then safe to
// allocate and to loop over, unless minSize is 0.
func (c *Cursor) Count(form Form, limit, minSize int) int {
	// The usual case: a one-byte count of elements that are not huge.
	if at := c.Off; form <= Len8 && uint(at) < uint(len(c.Buf)) && minSize < 1<<20 {
		if n := int(c.Buf[at]); n < 0x80 && n <= limit && n*minSize < len(c.Buf)-at {
			c.Off = at + 1
			return n
		}
	}
	return c.longCount(form, limit, minSize)
}

func (c *Cursor) longCount(form Form, limit, minSize int) int {
	at := c.Off
	var count int64
	switch form {
	case Uvarint:
		count = int64(c.Uvarint(32))
	case Len8:
		count = int64(c.Byte())
	case Len16, Len16BE:
		count = int64(c.Uint(2, form == Len16BE))
	default:
		count = int64(int32(c.Uint(4, form == Len32BE)))
	}
	return c.checkCount(at, count, limit, minSize)
}

func (c *Cursor) checkCount(at int, count int64, limit, minSize int) int {
	switch size := count * int64(min(minSize, math.MaxInt32)); {
	case count < 0 || count > MaxCount:
		c.Fail(at, Faultf(ErrMalformed, "count %d is outside 0 to %d", count, MaxCount))
	case count > int64(limit):
		c.Fail(at, LengthFault(int(count), limit))
	case size > int64(c.Len()):
		c.Fail(at, Faultf(ErrTruncated, "count %d needs %d bytes but only %d are left", count, size, c.Len()))
	default:
		return int(count)
	}
	return 0
}

// LengthFault is the fault of a length that is negative or over its limit.
func LengthFault(n, limit int) *Fault {
	if n < 0 {
		return Faultf(ErrMalformed, "length %d is negative", n)
	}
	return Faultf(ErrTooLarge, "length %d is over the field's limit of %d", n, limit)
}

// AppendCount appends n, which fits the form.
func AppendCount(dst []byte, form Form, n int) []byte {
	switch form {
	case Uvarint:
		return binary.AppendUvarint(dst, uint64(uint32(n)))
	case Len8:
		return append(dst, byte(n))
	case Len16:
		return binary.LittleEndian.AppendUint16(dst, uint16(n))
	case Len16BE:
		return binary.BigEndian.AppendUint16(dst, uint16(n))
	case Len32:
		return binary.LittleEndian.AppendUint32(dst, uint32(n))
	}
	return binary.BigEndian.AppendUint32(dst, uint32(n))
}
