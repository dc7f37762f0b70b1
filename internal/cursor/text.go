package cursor

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/gamewire/gamewire/internal/inline"
)

// An allocation for each string would take most of a decoder's time. So up to textBlock
// bytes of the input are copied to one string, and the strings among them are substrings
// of it. textBlock is then the most memory that one kept string can keep alive. A string
// longer than shortString never starts a new copy.
const (
	textBlock   = 512
	shortString = 127
)

// String reads a count of at most limit, and then that many bytes.
func (c *Cursor) String(form Form, limit int) string {
	return inline.Call(func() string {
		if form <= Len16 {
			if s, ok := c.copied(form, limit); ok {
				return s
			}
		}
		return c.newString(form, limit)
	})
}

// copied reads a string in the usual case, in which it is short and lies in c.text.
func (c *Cursor) copied(form Form, limit int) (string, bool) {
	return inline.Call2(func() (string, bool) {
		if at := c.Off - c.textAt; uint(at) < uint(len(c.text)) {
			n, rest, start := int(c.text[at]), c.text[at+1:], c.Off+1
			if form == Len16 {
				if rest == "" || rest[0] != 0 {
					return "", false
				}
				rest, start = rest[1:], start+1
			}
			if end := start + n; n <= min(shortString, limit) && n <= len(rest) && end <= len(c.Buf) {
				c.Off = end
				return rest[:n], true
			}
		}
		return "", false
	})
}

func (c *Cursor) newString(form Form, limit int) string {
	n := c.Count(form, limit, 1)
	c.Off += n
	return c.cut(c.Off-n, n)
}

// StartGaps reports whether a list of at least that size is worth reading with
// [Cursor.StringAfterGap]. If so, all of its strings must be.
func (c *Cursor) StartGaps(size int) bool {
	// Starting drops the copy in hand, which only a long list makes up for.
	if size >= textBlock {
		c.text = ""
	}
	return size >= textBlock/4 && c.text == ""
}

// StringAfterGap is [Cursor.String] in a list whose strings have a known number of
// other bytes between them, as entities with names do. The copy leaves those bytes
// out, since they are often most of the list.
//
// gaps has a byte for each string of an element: the gap before this one, then
// before the next, and so on around. left counts the list's strings from here on.
func (c *Cursor) StringAfterGap(form Form, limit int, gaps string, left int) string {
	return inline.Call(func() string {
		c.textAt += int(gaps[0])
		if s, ok := c.copied(form, limit); ok {
			return s
		}
		return c.copyWithoutGaps(form, limit, gaps, left)
	})
}

func (c *Cursor) copyWithoutGaps(form Form, limit int, gaps string, left int) string {
	const piece = 16 // moved whole, which is faster than a copy of any length
	var block [textBlock]byte
	size, in := uint(0), c.Buf
	for at, next := uint(c.Off), uint(0); left > 0 && size <= textBlock-piece && at < uint(len(in)); left-- {
		next++
		if next >= uint(len(gaps)) {
			next = 0
		}
		n := 1 + uint(in[at])
		if n <= piece && at+piece <= uint(len(in)) {
			*(*[piece]byte)(block[size : size+piece]) = [piece]byte(in[at : at+piece : at+piece])
		} else if n <= 1+shortString && size+n <= textBlock && at+n <= uint(len(in)) {
			copy(block[size:], in[at:at+n])
		} else {
			break
		}
		size, at = size+n, at+n+uint(gaps[next])
	}
	c.text, c.textAt = string(block[:size]), c.Off
	if s, ok := c.copied(form, limit); ok {
		return s
	}
	return string(c.View(c.Count(form, limit, 1))) // a long string, or a fault
}

// FixedString reads C's char[n], and returns it up to the first zero byte.
func (c *Cursor) FixedString(n int) string {
	at := c.Off
	text, _, _ := bytes.Cut(c.View(n), []byte{0})
	return c.cut(at, len(text))
}

// CString reads at most limit bytes, and the zero that ends them.
func (c *Cursor) CString(limit int) string {
	at := c.Off
	return c.cut(at, c.SkipCString(limit))
}

// SkipCString is [Cursor.CString], but returns only the string's length.
func (c *Cursor) SkipCString(limit int) int {
	at, left := c.Off, c.Len()
	if c.Failed() {
		return 0
	}
	switch n := bytes.IndexByte(c.Buf[at:], 0); {
	case n > limit, n < 0 && left > limit:
		c.Fail(at, Faultf(ErrTooLarge, "no zero byte ends the string within the field's limit of %d", limit))
	case n < 0:
		c.Fail(at, Faultf(ErrTruncated, "no zero byte ends the string in the %d bytes that are left", left))
	default:
		c.Off += n + 1
		return n
	}
	return 0
}

// cut returns a string of the n bytes at that offset, which are known to be there.
func (c *Cursor) cut(at, n int) string {
	switch {
	case n == 0:
		return ""
	case at+n <= c.textAt+len(c.text): // it is in the current copy
	case n > shortString:
		return string(c.Buf[at : at+n])
	default:
		// End may be that of one variant. The copy goes past it, so that later variants share it.
		c.text, c.textAt = string(c.Buf[at:at+min(textBlock, cap(c.Buf)-at)]), at
	}
	return c.text[at-c.textAt:][:n]
}

// CheckZeroEnded says why s cannot be written as a fixed string or a C string of at
// most limit bytes, or returns nil. A zero byte in s would end it early.
func CheckZeroEnded(s string, limit int) *Fault {
	if len(s) > limit {
		return LengthFault(len(s), limit)
	}
	if at := strings.IndexByte(s, 0); at >= 0 {
		return Faultf(ErrMalformed, "string has a zero byte at index %d, which would end it early", at)
	}
	return nil
}

// AppendFixed appends s, padded with zeros to n bytes.
func AppendFixed(dst []byte, s string, n int) []byte {
	used := len(dst)
	if n > cap(dst)-used {
		return append(append(dst, s...), make([]byte, n-len(s))...)
	}
	field := dst[used : used+n]
	clear(field) // all of it, since a length that varies would be mispredicted
	copy(field, s)
	return dst[:used+n]
}

// maxName is the length of the longest string that AppendString moves in pieces.
const maxName = 16

// AppendString appends s with a uvarint count before it.
//
// Most strings are names of a few bytes. Calling memmove for one costs more than the
// fields around it, mainly because its branches on the length are mispredicted. So a
// name is copied in a fixed number of pieces, which overlap as much as they need to.
func AppendString(dst []byte, s string) []byte {
	return inline.Call(func() []byte {
		n, at := len(s), len(dst)
		if n > maxName || cap(dst)-at < maxName+4 {
			return appendAnyString(dst, s)
		}
		b := (*[maxName + 4]byte)(dst[at : at+maxName+4])
		b[0] = byte(n)
		if step := n >> 3 << 2; n >= 4 {
			// The masks change no index. They let the compiler drop the bounds checks.
			move(b[1:], s[:4])
			move(b[1+step&15:], s[step:step+4])
			move(b[1+(n-4-step)&15:], s[n-4-step:n-step])
			move(b[1+(n-4)&15:], s[n-4:n])
		} else if n > 0 {
			b[1], b[1+n>>1], b[n] = s[0], s[n>>1], s[n-1]
		}
		return dst[:at+1+n]
	})
}

// appendAnyString is kept out of AppendString, where it would nest one [inline.Call] in another.
//
//go:noinline
func appendAnyString(dst []byte, s string) []byte {
	return append(AppendUvarint(dst, uint64(len(s))), s...)
}

func move(dst []byte, piece string) {
	binary.LittleEndian.PutUint32(dst, uint32(piece[0])|uint32(piece[1])<<8|uint32(piece[2])<<16|uint32(piece[3])<<24)
}
