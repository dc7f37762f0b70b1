package message

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/gamewire/gamewire/internal/cursor"
)

// WriteCount writes a list's length as a uvarint32. A negative n is
// [ErrMalformed], and one of 2^31 or more is [ErrTooLarge].
func (w *Writer) WriteCount(n int) {
	w.checkCount(n, cursor.MaxCount)
	w.buf = cursor.AppendCount(w.buf, cursor.Uvarint, n)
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
	w.checkCount(n, cursor.MaxCount)
	w.WriteUint32(uint32(n))
}

// WriteCount16BE is [Writer.WriteCount] for a big-endian uint16 count.
func (w *Writer) WriteCount16BE(n int) {
	w.checkCount(n, math.MaxUint16)
	w.WriteUint16BE(uint16(n))
}

// WriteCount32BE is [Writer.WriteCount] for a big-endian int32 count.
func (w *Writer) WriteCount32BE(n int) {
	w.checkCount(n, cursor.MaxCount)
	w.WriteUint32BE(uint32(n))
}

// checkCount reports whether n lies between 0 and limit, and fails w if not.
func (w *Writer) checkCount(n, limit int) bool {
	if uint(n) > uint(limit) {
		w.fail(cursor.LengthFault(n, limit))
		return false
	}
	return true
}

// WriteString writes a uvarint32 count of bytes and then the bytes, as .NET's
// Write(string) does. The text is not validated or converted.
func (w *Writer) WriteString(s string) { w.buf = cursor.AppendString(w.buf, s) }

// WriteString8 is [Writer.WriteString] for a uint8 count. More than 255 bytes
// are [ErrTooLarge].
func (w *Writer) WriteString8(s string) {
	if len(s) > math.MaxUint8 {
		w.fail(cursor.LengthFault(len(s), math.MaxUint8))
	}
	b := w.extend(1 + len(s))
	b[0] = uint8(len(s))
	copy(b[1:], s)
}

// WriteString16 is [Writer.WriteString] for a uint16 count. More than 65,535
// bytes are [ErrTooLarge].
func (w *Writer) WriteString16(s string) {
	if len(s) > math.MaxUint16 {
		w.fail(cursor.LengthFault(len(s), math.MaxUint16))
	}
	b := w.extend(2 + len(s))
	binary.LittleEndian.PutUint16(b, uint16(len(s)))
	copy(b[2:], s)
}

// WriteString32 is [Writer.WriteString] for an int32 count.
func (w *Writer) WriteString32(s string) {
	w.WriteCount32(len(s))
	copy(w.extend(len(s)), s)
}

// extend adds n bytes, and returns them for the caller to fill.
func (w *Writer) extend(n int) []byte {
	at := len(w.buf)
	if n > cap(w.buf)-at {
		w.buf = append(w.buf, make([]byte, n)...)
	}
	w.buf = w.buf[:at+n]
	return w.buf[at:]
}

// WriteFixedString writes s as C's char[n], padded with zeros. More than n bytes
// are [ErrTooLarge], and a zero byte, which would cut s short, is [ErrMalformed].
func (w *Writer) WriteFixedString(s string, n int) {
	if len(s) <= n && n <= cursor.MaxCount && strings.IndexByte(s, 0) < 0 {
		w.buf = cursor.AppendFixed(w.buf, s, n)
	} else if w.checkCount(n, cursor.MaxCount) {
		w.fail(cursor.CheckZeroEnded(s, n))
	}
}

// WriteCString writes s and then a zero byte. A zero byte in s, which would cut it
// short, is [ErrMalformed].
func (w *Writer) WriteCString(s string) {
	if f := cursor.CheckZeroEnded(s, cursor.MaxCount); f != nil {
		w.fail(f)
	}
	w.buf = append(append(w.buf, s...), 0)
}
