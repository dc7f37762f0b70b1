package message

import (
	"bytes"
	"fmt"
	"math"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released/inline"
)

// One allocation serves every short string within textBlock bytes of input.
// That is also the most memory that one kept string can pin.
const (
	textBlock   = 512
	shortString = 127
)

// ReadCount reads a list's uvarint32 count and checks that the unread bytes can
// hold that many elements of at least minSize bytes each, so that the result is
// safe to allocate and to loop over. A minSize below 1 counts as 1.
func (r *Reader) ReadCount(minSize int) int {
	return inline.Call(func() int {
		// The usual case: a one-byte count of elements that are not huge.
		if at := r.off; uint(at) < uint(len(r.buf)) && 0 < minSize && minSize < 1<<20 {
			if n := int(r.buf[at]); n < 0x80 && n*minSize < len(r.buf)-at {
				r.off = at + 1
				return n
			}
		}
		return r.readLongCount(minSize)
	})
}

func (r *Reader) readLongCount(minSize int) int {
	at := r.off
	return r.checkCount(at, int64(r.ReadUvarint32()), minSize)
}

// ReadCount8 is [Reader.ReadCount] for a uint8 count.
func (r *Reader) ReadCount8(minSize int) int {
	at := r.off
	return r.checkCount(at, int64(r.ReadUint8()), minSize)
}

// ReadCount16 is [Reader.ReadCount] for a uint16 count.
func (r *Reader) ReadCount16(minSize int) int {
	at := r.off
	return r.checkCount(at, int64(r.ReadUint16()), minSize)
}

// ReadCount32 is [Reader.ReadCount] for an int32 count.
func (r *Reader) ReadCount32(minSize int) int {
	at := r.off
	return r.checkCount(at, int64(r.ReadInt32()), minSize)
}

func (r *Reader) checkCount(at int, count int64, minSize int) int {
	each := int64(min(max(minSize, 1), math.MaxInt32))
	switch {
	case count < 0 || count > math.MaxInt32:
		r.fail(valueError(at, ErrMalformed, fmt.Sprintf("count %d is outside 0 to %d", count, math.MaxInt32)))
	case count*each > int64(r.Len()):
		r.fail(valueError(at, ErrTruncated, fmt.Sprintf("count %d needs %d bytes but only %d are left", count, count*each, r.Len())))
	default:
		return int(count)
	}
	return 0
}

// ReadString reads a uvarint32 count of bytes and then the bytes, as .NET's
// ReadString does. The text is not validated or converted.
//
// Strings of up to 127 bytes share memory with their neighbours: keeping one
// keeps at most 512 bytes alive.
func (r *Reader) ReadString() string {
	// The usual case: a one-byte count, and all of the string in r.text.
	if at := r.off - r.textAt; uint(at) < uint(len(r.text)) && r.need == 0 {
		if n, rest := int(r.text[at]), r.text[at+1:]; n <= shortString && n <= len(rest) {
			r.off += 1 + n
			return rest[:n]
		}
	}
	return r.readText(r.ReadCount(1))
}

// ReadString8 is [Reader.ReadString] for a uint8 count.
func (r *Reader) ReadString8() string { return r.readText(r.ReadCount8(1)) }

// ReadString16 is [Reader.ReadString] for a uint16 count.
func (r *Reader) ReadString16() string { return r.readText(r.ReadCount16(1)) }

// ReadString32 is [Reader.ReadString] for an int32 count.
func (r *Reader) ReadString32() string { return r.readText(r.ReadCount32(1)) }

// ReadFixedString reads C's char[n] and returns it up to the first zero byte.
func (r *Reader) ReadFixedString(n int) string {
	at := r.off
	text, _, _ := bytes.Cut(r.View(n), []byte{0})
	return r.cutText(at, len(text))
}

// readText reads n bytes, which are known to be there.
func (r *Reader) readText(n int) string {
	r.off += n
	return r.cutText(r.off-n, n)
}

func (r *Reader) cutText(at, n int) string {
	switch {
	case n == 0:
		return ""
	case n > shortString:
		return string(r.buf[at : at+n])
	case at+n > r.textAt+len(r.text):
		r.text, r.textAt = string(r.buf[at:at+min(textBlock, len(r.buf)-at)]), at
	}
	return r.text[at-r.textAt:][:n]
}
