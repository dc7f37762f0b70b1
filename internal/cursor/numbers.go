package cursor

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"github.com/gamewire/gamewire/internal/inline"
)

// Uint reads an unsigned integer of 2, 4 or 8 bytes.
func (c *Cursor) Uint(size int, bigEndian bool) uint64 {
	return inline.Call(func() (n uint64) {
		switch b := c.View(size); {
		case len(b) < size:
		case size == 2:
			n = uint64(binary.LittleEndian.Uint16(b))
		case size == 4:
			n = uint64(binary.LittleEndian.Uint32(b))
		default:
			n = binary.LittleEndian.Uint64(b)
		}
		if bigEndian {
			return bits.ReverseBytes64(n) >> (64 - 8*uint(size))
		}
		return n
	})
}

// TryUvarint reads a varint that has at most four bytes and fits that many bits, and otherwise reads
// nothing. A loop would mispredict the number of bytes, so they are read as one word.
func (c *Cursor) TryUvarint(fieldBits uint) (n uint32, ok bool) {
	return inline.Call2(func() (uint32, bool) {
		at := c.Off
		if at+4 > len(c.Buf) {
			return 0, false
		}
		word := binary.LittleEndian.Uint32(c.Buf[at : at+4 : at+4])
		lastBytes := ^word & 0x80808080
		word &= lastBytes ^ (lastBytes - 1) // drops what follows the first of them
		n := word&0x7f | word>>1&(0x7f<<7) | word>>2&(0x7f<<14) | word>>3&(0x7f<<21)
		if lastBytes == 0 || n>>fieldBits != 0 {
			return 0, false
		}
		c.Off = at + 1 + bits.TrailingZeros32(lastBytes)>>3
		return n, true
	})
}

// Uvarint reads a varint of 32 or 64 bits. It is not binary.Uvarint, which cannot
// tell a 32-bit value that is cut short from one that is already too wide.
func (c *Cursor) Uvarint(width uint) uint64 {
	short, ok := c.TryUvarint(32)
	if ok {
		return uint64(short)
	}
	var value uint64
	for at, shift := c.Off, uint(0); uint(at) < uint(len(c.Buf)); at, shift = at+1, shift+7 {
		b := c.Buf[at]
		if shift+7 > width && b>>(width-shift) != 0 {
			c.Fail(c.Off, Faultf(ErrMalformed, "varint is wider than %d bits", width))
			return 0
		}
		value |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			c.Off = at + 1
			return value
		}
	}
	c.FallShort(c.Len() + 1)
	return 0
}

// FailNarrow refuses the varint just read at that offset, for an integer field of up to 32
// bits. It is too large even if Uvarint found it malformed, since a wider version of the field
// may have sent it. One that was cut short stays truncated.
func (c *Cursor) FailNarrow(at int, fieldBits uint) {
	tooLarge := Faultf(ErrTooLarge, "varint does not fit the field's %d bits", fieldBits)
	c.Fail(at, tooLarge)
	if c.fault != nil && c.fault.Offset == at && c.fault.Cause == ErrMalformed {
		tooLarge.Offset = at
		c.fault = tooLarge
	}
}

// Small numbers often fall on both sides of 128, so a branch between one byte and two
// would be mispredicted. Varints are therefore written two bytes at a time.
const twoByteLimit = 1 << 14

// secondByte returns 1 if n, which is below twoByteLimit, needs two bytes, and 0 if not.
func secondByte(n uint64) int { return int((n + twoByteLimit - 0x80) / twoByteLimit) }

// UvarintSize returns the number of bytes that n takes as a varint.
func UvarintSize(n uint64) int { return int(9*uint(bits.Len64(n|1))+64) / 64 }

// AppendUvarint is a faster [binary.AppendUvarint].
func AppendUvarint(dst []byte, n uint64) []byte {
	return inline.Call(func() []byte {
		for ; n >= twoByteLimit; n >>= 14 {
			dst = append(dst, byte(n)|0x80, byte(n>>7)|0x80)
		}
		at, second := len(dst), secondByte(n)
		if cap(dst)-at < 2 {
			return binary.AppendUvarint(dst, n)
		}
		// If there is no second byte, the next line overwrites what this one stores.
		last := dst[at : at+2]
		last[second&1] = byte(n >> 7)
		last[0] = byte(n) | byte(second<<7)
		return dst[:at+1+second]
	})
}

// Zigzag maps 0, -1, 1, -2 and so on to 0, 1, 2, 3, whatever the integer's width.
func Zigzag(n int64) uint64 { return uint64(n<<1 ^ n>>63) }

// Unzigzag undoes [Zigzag].
func Unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// Steps returns x as a whole number of steps, rounded to the nearest. The conversion to
// float64 forbids a fused multiply-add, which would round differently on some processors.
func Steps(x, step float64) float64 { return math.Floor(float64(x/step) + 0.5) }

// StepsFit reports whether a result of [Steps] can be sent.
func StepsFit(steps float64) bool { return math.MinInt32 <= steps && steps <= math.MaxInt32 }

// StepsFault says why a result of [Steps] cannot be sent.
func StepsFault(steps float64) *Fault {
	if math.IsNaN(steps) {
		return Faultf(ErrMalformed, "NaN is no multiple of a step")
	}
	return Faultf(ErrTooLarge, "its number of steps does not fit in 32 bits")
}

// Stepped reads a float that was sent as a multiple of step.
func (c *Cursor) Stepped(step float64) float64 {
	return float64(float64(Unzigzag(c.Uvarint(32))) * step)
}

// IntFault is the fault of an int or a uint that does not fit 32 bits.
func IntFault() *Fault { return Faultf(ErrTooLarge, "int does not fit in 32 bits") }

// Times run from the start of the year 1, which is the zero time.Time, to the end
// of 9999. That is all that C#'s DateTime can hold.
const (
	firstSecond = -62_135_596_800
	endSecond   = 253_402_300_800
)

// TimeFits reports whether t can be sent.
func TimeFits(t time.Time) bool { return uint64(t.Unix()-firstSecond) < endSecond-firstSecond }

// TimeFault is the fault of a time that cannot be sent or read.
func TimeFault() *Fault { return Faultf(ErrTooLarge, "time is outside the years 1 to 9999") }

// Time returns the time of the microseconds that c has just read from that offset.
func (c *Cursor) Time(at int, micros int64) time.Time {
	if micros < firstSecond*1e6 || micros >= endSecond*1e6 {
		c.Fail(at, TimeFault())
	}
	if c.Failed() {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}
