// Package cursor reads and writes the values of a message's content. Package
// message and the generated codecs are both built on it, so that each encoding,
// limit and error is written once.
package cursor

import (
	"errors"
	"fmt"
	"io"
)

// The causes of a [Fault]. Package message exports them.
var (
	ErrTruncated = fmt.Errorf("truncated: %w", io.ErrUnexpectedEOF)
	ErrMalformed = errors.New("malformed")
	ErrTooLarge  = errors.New("too large")
)

// Fault is what was wrong with a value. Callers turn it into a message.Error.
type Fault struct {
	Cause  error
	Reason string
	// Offset is where the value starts in the input. A writer knows its own.
	Offset int
	// InField says that the fault is in the header of the extension field with that ID.
	InField bool
	ID      uint8
}

// Faultf returns a fault with a formatted reason.
func Faultf(cause error, format string, args ...any) *Fault {
	return &Fault{Cause: cause, Reason: fmt.Sprintf(format, args...)}
}

// Cursor is a position in some input. The first failure sticks, and later reads
// give zero values.
type Cursor struct {
	// Buf is the input, and End its length. A failure empties Buf, so that every later
	// read fails its ordinary length check and needs no other.
	Buf []byte
	// Off is the next byte to read.
	Off int
	End int

	// Fixed-size reads must inline, and a call to build an error would put them over the
	// compiler's budget. So they only store in need how many bytes they wanted, and Fault
	// builds the error later. need is nonzero after any kind of failure.
	need  int
	fault *Fault

	// Short strings are substrings of text, which is a copy of part of the input. The byte
	// at Off is text[Off-textAt], if that is in range.
	text   string
	textAt int
}

// New returns a cursor at the start of b.
func New(b []byte) Cursor { return Cursor{Buf: b[:len(b):len(b)], End: len(b)} }

// SetEnd moves the end of the input, within what [New] was given.
func (c *Cursor) SetEnd(end int) {
	c.Buf = c.Buf[:end] // as a statement of its own, this stores only the length
	c.End = end
}

// Len returns the number of unread bytes, or 0 after a failure.
func (c *Cursor) Len() int { return max(len(c.Buf)-c.Off, 0) }

// Failed reports whether a read has failed.
func (c *Cursor) Failed() bool { return c.need != 0 }

// Fault returns the first failure, if c has failed.
func (c *Cursor) Fault() *Fault {
	if c.fault == nil {
		if c.need < 0 {
			c.fault = Faultf(ErrMalformed, "length %d is negative", c.need)
		} else {
			c.fault = Faultf(ErrTruncated, "needs %d bytes but only %d are left", c.need, c.End-c.Off)
		}
		c.fault.Offset = c.Off
	}
	return c.fault
}

// FallShort notes that n bytes were not there, unless c has already failed.
func (c *Cursor) FallShort(n int) {
	if c.need == 0 {
		c.need, c.Buf = n, c.Buf[:0]
	}
}

// Fail records f for the value at that offset, unless c has already failed.
func (c *Cursor) Fail(at int, f *Fault) {
	if c.need == 0 {
		f.Offset, c.fault = at, f
		c.FallShort(1)
	}
}

// View returns the next n bytes without copying them, or nil on failure.
func (c *Cursor) View(n int) []byte {
	off := c.Off
	if n < 0 || n > len(c.Buf)-off {
		c.FallShort(n)
		return nil
	}
	c.Off = off + n
	return c.Buf[off : off+n : off+n]
}

// Byte reads one byte.
func (c *Cursor) Byte() byte {
	if off := c.Off; uint(off) < uint(len(c.Buf)) {
		c.Off++
		return c.Buf[off]
	}
	c.FallShort(1)
	return 0
}
