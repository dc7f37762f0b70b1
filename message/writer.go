package message

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/inline"
)

// Writer builds a message's content, as .NET's BinaryWriter does: numbers are
// little-endian. The zero value is ready to use.
//
// The first failure sticks, so write every field and then check the error of
// [Writer.Bytes] once. Content of 2 GiB or more is [ErrTooLarge].
type Writer struct {
	buf   []byte
	start int  // the length of the slice that NewWriter was given
	given bool // buf came from NewWriter, so Bytes leaves its spare capacity to the caller
	err   error
}

// NewWriter returns a Writer that appends to dst.
func NewWriter(dst []byte) *Writer { return &Writer{buf: dst, start: len(dst), given: true} }

// Bytes returns what was written, after any dst that NewWriter was given. If a
// write failed, it returns only that dst, and the first failure. The result is the
// caller's to keep unless [Writer.Reset] is called.
func (w *Writer) Bytes() ([]byte, error) {
	// A string too long for its count would make the total too large, so this one check
	// serves for them all.
	if w.err != nil || len(w.buf)-w.start >= math.MaxInt32 {
		return w.failure()
	}
	if w.given {
		return w.buf, nil
	}
	return w.buf[:len(w.buf):len(w.buf)], nil
}

func (w *Writer) failure() ([]byte, error) {
	w.fail(cursor.Faultf(ErrTooLarge, "no message can hold 2 GiB of content"))
	return w.buf[:w.start], w.err
}

// Reset drops what was written and any failure. Later writes reuse the memory,
// and so overwrite what [Writer.Bytes] returned.
func (w *Writer) Reset() { w.buf, w.err = w.buf[:w.start], nil }

// fail records f for the value that comes next, unless w has already failed.
func (w *Writer) fail(f *cursor.Fault) {
	if w.err == nil {
		f.Offset = len(w.buf) - w.start
		w.err = valueError(f)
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
	w.WriteUint32(inline.Call(func() uint32 {
		if v != int(int32(v)) {
			w.fail(cursor.IntFault())
		}
		return uint32(v)
	}))
}

// WriteFloat32 writes an IEEE 754 single. Every bit pattern survives.
func (w *Writer) WriteFloat32(v float32) { w.WriteUint32(math.Float32bits(v)) }

// WriteFloat64 writes an IEEE 754 double. Every bit pattern survives.
func (w *Writer) WriteFloat64(v float64) { w.WriteUint64(math.Float64bits(v)) }

// WriteUvarint32 writes seven bits a byte, as .NET's Write7BitEncodedInt does.
func (w *Writer) WriteUvarint32(v uint32) { w.WriteUvarint64(uint64(v)) }

// WriteUvarint64 writes seven bits a byte, as .NET's Write7BitEncodedInt64 does.
func (w *Writer) WriteUvarint64(v uint64) { w.buf = cursor.AppendUvarint(w.buf, v) }

// WriteBytes writes b as it is, with no count.
func (w *Writer) WriteBytes(b []byte) { w.buf = append(w.buf, b...) }

// WriteZigzag32 writes a varint in which small negative numbers are short too.
func (w *Writer) WriteZigzag32(v int32) { w.WriteZigzag64(int64(v)) }

// WriteZigzag64 is [Writer.WriteZigzag32] for 64 bits.
func (w *Writer) WriteZigzag64(v int64) { w.WriteUvarint64(cursor.Zigzag(v)) }

// WriteUint16BE writes two bytes, the most significant first.
func (w *Writer) WriteUint16BE(v uint16) { w.buf = binary.BigEndian.AppendUint16(w.buf, v) }

// WriteUint32BE writes four bytes, the most significant first. Convert an int32 for
// it, or pass a float through [math.Float32bits].
func (w *Writer) WriteUint32BE(v uint32) { w.buf = binary.BigEndian.AppendUint32(w.buf, v) }

// WriteUint64BE writes eight bytes, the most significant first.
func (w *Writer) WriteUint64BE(v uint64) { w.buf = binary.BigEndian.AppendUint64(w.buf, v) }

// WriteStep rounds x to a multiple of step, and writes that multiple as
// [Writer.WriteZigzag32] does. NaN is [ErrMalformed], and a multiple beyond 32 bits
// is [ErrTooLarge].
func (w *Writer) WriteStep(x, step float64) {
	if steps := cursor.Steps(x, step); cursor.StepsFit(steps) {
		w.WriteZigzag64(int64(steps))
	} else {
		w.fail(cursor.StepsFault(steps))
	}
}

// WriteTime writes an int64 of microseconds since 1970, rounded down. A time
// outside the years 1 to 9999 is [ErrTooLarge].
func (w *Writer) WriteTime(t time.Time) {
	if !cursor.TimeFits(t) {
		w.fail(cursor.TimeFault())
	}
	w.WriteInt64(t.UnixMicro())
}
