package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released/message"
)

// CountSize returns the size of n as a uvarint.
func CountSize(n int) int64 {
	size := int64(1)
	for ; n >= 0x80; n >>= 7 {
		size++
	}
	return size
}

// Counted returns the size of n bytes with a uvarint count before them.
func Counted(n int) int64 { return CountSize(n) + int64(n) }

// Room returns the size of the largest message that can follow dst. A count that
// has no limit of its own is below its message's size, and so needs no other check.
func Room(dst []byte) int64 { return int64(min(math.MaxInt32-1, math.MaxInt-len(dst))) }

// Grow returns dst with the capacity for size more bytes.
func Grow(dst []byte, size int64) []byte { return slices.Grow(dst, int(size)) }

// Next lengthens dst by n bytes, for which it has room, and returns them too.
func Next(dst []byte, n int) (longer, added []byte) {
	at := len(dst)
	return dst[:at+n], dst[at : at+n : at+n]
}

// AppendCount appends n, which fits, in that many bits, or as a uvarint if bits is 0.
func AppendCount(dst []byte, bits, n int) []byte {
	switch bits {
	case 0:
		return binary.AppendUvarint(dst, uint64(n))
	case 8:
		return append(dst, byte(n))
	case 16:
		return append(dst, byte(n), byte(n>>8))
	}
	return append(dst, byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
}

// AppendFixed appends s, padded with zeros to n bytes.
func AppendFixed[T ~string](dst []byte, s T, n int) []byte {
	dst, padding := Next(append(dst, s...), n-len(s))
	clear(padding)
	return dst
}

// CheckFixed checks that s, which goes at that offset, fits a char[n].
func CheckFixed[T ~string](offset int64, s T, n int, path string, indexes ...int) error {
	if len(s) > n {
		return TooLong(offset, len(s), n, path, indexes...)
	}
	if at := strings.IndexByte(string(s), 0); at >= 0 {
		return fault(offset, message.ErrMalformed, fmt.Sprintf("fixed string has a zero byte at index %d", at), path, indexes...)
	}
	return nil
}
