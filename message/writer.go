package message

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/gamewire/gamewire/internal/inline"
	"github.com/gamewire/gamewire/internal/short"
)

// Writer builds a message's content, as .NET's BinaryWriter does: numbers are
// little-endian. The zero value is ready to use.
//
// The first failure sticks, so write every field and then check the error of
// [Writer.Bytes] once.
type Writer struct {
	buf   []byte
	start int  // the length of the slice that NewWriter was given
	given bool // the caller gave buf, and may go on appending to it
	err   error
}

// NewWriter returns a Writer that appends to dst.
func NewWriter(dst []byte) *Writer { return &Writer{buf: dst, start: len(dst), given: true} }

// Bytes returns what was written, after any dst that NewWriter was given. If a
// write failed, it returns only that dst, and the first failure. The result is the
// caller's to keep unless [Writer.Reset] is called.
func (w *Writer) Bytes() ([]byte, error) {
	// Checking the total here spares every string a check of its own.
	if w.err != nil || len(w.buf)-w.start >= math.MaxInt32 {
		return w.failure()
	}
	if w.given {
		return w.buf, nil
	}
	return w.buf[:len(w.buf):len(w.buf)], nil
}

func (w *Writer) failure() ([]byte, error) {
	w.fail(ErrTooLarge, "no message can hold 2 GiB of content")
	return w.buf[:w.start], w.err
}

// Reset drops what was written and any failure. Later writes reuse the memory,
// and so overwrite what [Writer.Bytes] returned.
func (w *Writer) Reset() { w.buf, w.err = w.buf[:w.start], nil }

func (w *Writer) fail(cause error, reason string) {
	if w.err == nil {
		w.err = valueError(len(w.buf)-w.start, cause, reason)
	}
}

// WriteBool writes 1 or 0.
func (w *Writer) WriteBool(v bool) {
	var b uint8
	if v {
		b = 1
	}
	w.WriteUint8(b)
}

// WriteUint8 writes one byte.
func (w *Writer) WriteUint8(v uint8) { w.buf = append(w.buf, v) }

// WriteUint16 writes two bytes.
func (w *Writer) WriteUint16(v uint16) { w.buf = append(w.buf, byte(v), byte(v>>8)) }

// WriteUint32 writes four bytes.
func (w *Writer) WriteUint32(v uint32) {
	// Appending to w.buf in place stores only its length; going through
	// binary.LittleEndian.AppendUint32 would store all three words.
	w.buf = append(w.buf, byte(v), byte(v>>8), byte(v>>16), byte(v>>24))
}

// WriteUint64 writes eight bytes.
func (w *Writer) WriteUint64(v uint64) {
	w.buf = append(w.buf, byte(v), byte(v>>8), byte(v>>16), byte(v>>24), byte(v>>32), byte(v>>40), byte(v>>48), byte(v>>56))
}

// WriteInt8 writes a signed byte.
func (w *Writer) WriteInt8(v int8) { w.WriteUint8(uint8(v)) }

// WriteInt16 writes two bytes of two's complement.
func (w *Writer) WriteInt16(v int16) { w.WriteUint16(uint16(v)) }

// WriteInt32 writes four bytes of two's complement.
func (w *Writer) WriteInt32(v int32) { w.WriteUint32(uint32(v)) }

// WriteInt64 writes eight bytes of two's complement.
func (w *Writer) WriteInt64(v int64) { w.WriteUint64(uint64(v)) }

// WriteInt writes a C# int. A value beyond 32 bits is [ErrTooLarge].
func (w *Writer) WriteInt(v int) {
	if v != int(int32(v)) {
		w.fail(ErrTooLarge, "int does not fit in 32 bits")
	}
	w.WriteUint32(uint32(v))
}

// WriteFloat32 writes an IEEE 754 single. Every bit pattern survives.
func (w *Writer) WriteFloat32(v float32) { w.WriteUint32(math.Float32bits(v)) }

// WriteFloat64 writes an IEEE 754 double. Every bit pattern survives.
func (w *Writer) WriteFloat64(v float64) { w.WriteUint64(math.Float64bits(v)) }

// WriteUvarint32 writes seven bits a byte, as .NET's Write7BitEncodedInt does.
func (w *Writer) WriteUvarint32(v uint32) { w.WriteUvarint64(uint64(v)) }

// WriteUvarint64 writes seven bits a byte, as .NET's Write7BitEncodedInt64 does.
func (w *Writer) WriteUvarint64(v uint64) { w.buf = binary.AppendUvarint(w.buf, v) }

// WriteBytes writes b as it is, with no count.
func (w *Writer) WriteBytes(b []byte) { w.buf = append(w.buf, b...) }

// WriteCount writes a list's length as a uvarint32. A negative n is
// [ErrMalformed], and one of 2^31 or more is [ErrTooLarge].
func (w *Writer) WriteCount(n int) {
	w.checkCount(n, math.MaxInt32)
	w.WriteUvarint32(uint32(n))
}

// WriteCount8 is [Writer.WriteCount] for a uint8 count.
func (w *Writer) WriteCount8(n int) {
	w.checkCount(n, math.MaxUint8)
	w.WriteUint8(uint8(n))
}

// WriteCount16 is [Writer.WriteCount] for a uint16 count.
func (w *Writer) WriteCount16(n int) {
	w.checkCount(n, math.MaxUint16)
	w.WriteUint16(uint16(n))
}

// WriteCount32 is [Writer.WriteCount] for an int32 count.
func (w *Writer) WriteCount32(n int) {
	w.checkCount(n, math.MaxInt32)
	w.WriteUint32(uint32(n))
}

// checkCount reports whether n lies between 0 and limit, and fails w if not.
func (w *Writer) checkCount(n, limit int) bool {
	return inline.Call(func() bool {
		if uint(n) > uint(limit) {
			w.failCount(n, limit)
			return false
		}
		return true
	})
}

func (w *Writer) failCount(n, limit int) {
	if n < 0 {
		w.fail(ErrMalformed, fmt.Sprintf("length %d is negative", n))
	} else {
		w.fail(ErrTooLarge, fmt.Sprintf("length %d is over the field's limit of %d", n, limit))
	}
}

// WriteString writes a uvarint32 count of bytes and then the bytes, as .NET's
// Write(string) does. The text is not validated or converted.
func (w *Writer) WriteString(s string) { w.buf = short.AppendString(w.buf, s) }

// WriteString8 is [Writer.WriteString] for a uint8 count. More than 255 bytes
// are [ErrTooLarge].
func (w *Writer) WriteString8(s string) {
	w.WriteCount8(len(s))
	w.buf = append(w.buf, s...)
}

// WriteString16 is [Writer.WriteString] for a uint16 count. More than 65,535
// bytes are [ErrTooLarge].
func (w *Writer) WriteString16(s string) {
	w.WriteCount16(len(s))
	w.buf = append(w.buf, s...)
}

// WriteString32 is [Writer.WriteString] for an int32 count.
func (w *Writer) WriteString32(s string) {
	w.WriteCount32(len(s))
	w.buf = append(w.buf, s...)
}

// WriteFixedString writes s as C's char[n], padded with zeros. More than n bytes
// are [ErrTooLarge], and a zero byte, which would cut s short, is [ErrMalformed].
func (w *Writer) WriteFixedString(s string, n int) {
	if !w.checkCount(n, math.MaxInt32) || !w.checkCount(len(s), n) {
		return
	}
	if at := strings.IndexByte(s, 0); at >= 0 {
		w.fail(ErrMalformed, fmt.Sprintf("fixed string has a zero byte at index %d", at))
	}
	w.buf = append(append(w.buf, s...), make([]byte, n-len(s))...)
}
