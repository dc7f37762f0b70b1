package wire

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/gamewire/gamewire/internal/cursor"
)

// Form says how a count is written.
type Form = cursor.Form

// The forms of a count.
const (
	Uvarint = cursor.Uvarint
	Len8    = cursor.Len8
	Len16   = cursor.Len16
	Len16BE = cursor.Len16BE
	Len32   = cursor.Len32
	Len32BE = cursor.Len32BE
)

// NoLimit is the limit of a count that has none of its own.
const NoLimit = cursor.MaxCount

// UvarintSize returns the size of n as a varint.
func UvarintSize(n uint64) int64 { return int64(cursor.UvarintSize(n)) }

// CountSize returns the size of a uvarint count.
func CountSize(n int) int64 {
	if n < 0x80 {
		return 1
	}
	return UvarintSize(uint64(n))
}

// Counted returns the size of n bytes with a uvarint count before them.
func Counted(n int) int64 { return CountSize(n) + int64(n) }

// Framed is [Counted] for a variant's content, whose size has not been checked yet.
func Framed(size int64) int64 { return UvarintSize(uint64(size)) + size }

// Zigzag returns the varint that stands for n.
func Zigzag(n int64) uint64 { return cursor.Zigzag(n) }

// Steps returns the multiple of step that is nearest to x.
func Steps(x, step float64) float64 { return cursor.Steps(x, step) }

// CheckSteps checks a result of [Steps].
func CheckSteps(steps float64) Fault {
	if cursor.StepsFit(steps) {
		return nil
	}
	return cursor.StepsFault(steps)
}

// CheckTime checks that t can be sent.
func CheckTime(t time.Time) Fault {
	if cursor.TimeFits(t) {
		return nil
	}
	return cursor.TimeFault()
}

// CheckZeroEnded checks a fixed string or a C string.
func CheckZeroEnded(s string, limit int) Fault { return cursor.CheckZeroEnded(s, limit) }

// TooLong is the fault of a length that is over its field's limit.
func TooLong(n, limit int) Fault { return cursor.LengthFault(n, limit) }

// TooWide is the fault of an int or a uint that does not fit 32 bits.
func TooWide() Fault { return cursor.IntFault() }

// NoVariant is the fault of a union that holds v, whose type its directive does not list.
func NoVariant(v any) Fault {
	return cursor.Faultf(cursor.ErrMalformed, "%T is not a variant in the union's //wire:union directive", v)
}

// NilVariant is the fault of a union that holds v, a nil pointer.
func NilVariant(v any) Fault {
	return cursor.Faultf(cursor.ErrMalformed, "the union holds a nil %T; to send no variant, leave the union itself nil", v)
}

// Fits reports whether a message can hold a content of that size, and dst's length would
// not overflow. It also covers every count that has no limit of its own, since a count
// is smaller than the content that it is in.
func Fits(dst []byte, size int64) bool {
	return size <= int64(min(math.MaxInt32-1, math.MaxInt-len(dst)))
}

// NoRoom is the fault of a content that [Fits] refuses.
func NoRoom(size int64) Fault {
	return cursor.Faultf(cursor.ErrTooLarge, "no message can hold %d bytes of content", size)
}

// Inline returns encode(). The AppendBinary method of a small message of fixed size passes
// its whole body, which lets the compiler inline it. A call would take a fifth of its time.
func Inline(encode func() ([]byte, error)) ([]byte, error) { return encode() }

// HasRoom reports whether a content of that size [Fits], within dst's capacity.
func HasRoom(dst []byte, size int64) bool {
	return size <= int64(cap(dst)-len(dst)) && size < math.MaxInt32
}

// MakeRoom grows dst for the content of the named message, or refuses a size that does not fit.
func MakeRoom(dst []byte, size int64, name string) ([]byte, error) {
	if !Fits(dst, size) {
		return dst, At(NoRoom(size), 0, name)
	}
	return Grow(dst, size), nil
}

// Grow returns dst with the capacity for size more bytes.
func Grow(dst []byte, size int64) []byte { return slices.Grow(dst, int(size)) }

// Spare returns the n bytes of capacity that follow dst's length.
func Spare(dst []byte, n int) []byte { return dst[len(dst) : len(dst)+n : len(dst)+n] }

// AppendUvarint appends n as a varint.
func AppendUvarint(dst []byte, n uint64) []byte { return cursor.AppendUvarint(dst, n) }

// AppendCount appends n, which fits the form.
func AppendCount(dst []byte, form Form, n int) []byte { return cursor.AppendCount(dst, form, n) }

// AppendString appends s with a uvarint count before it.
func AppendString(dst []byte, s string) []byte { return cursor.AppendString(dst, s) }

// AppendFixed appends s, padded with zeros to n bytes.
func AppendFixed(dst []byte, s string, n int) []byte { return cursor.AppendFixed(dst, s, n) }

// BeginVariant appends a variant's number, and one byte for its length.
func BeginVariant(dst []byte, number uint64) []byte {
	return append(binary.AppendUvarint(dst, number), 0)
}

// EndVariant fills in the length of the variant at dst[start:]. [BeginVariant] left one
// byte for it, so a variant of 128 bytes or more is moved to make room. That is cheaper
// than measuring every variant a second time.
func EndVariant(dst []byte, start int) []byte {
	if size := len(dst) - start; size < 0x80 {
		dst[start-1] = byte(size)
		return dst
	}
	return endLongVariant(dst, start)
}

func endLongVariant(dst []byte, start int) []byte {
	var room [binary.MaxVarintLen32]byte
	return slices.Replace(dst, start-1, start, binary.AppendUvarint(room[:0], uint64(len(dst)-start))...)
}
