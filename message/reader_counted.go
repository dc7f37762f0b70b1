package message

import "github.com/gamewire/gamewire/internal/cursor"

// ReadCount reads a list's uvarint32 count and checks that the unread bytes can
// hold that many elements of at least minSize bytes each, so that the result is
// safe to allocate and to loop over. A minSize below 1 counts as 1.
func (r *Reader) ReadCount(minSize int) int {
	return r.c.Count(cursor.Uvarint, cursor.MaxCount, max(minSize, 1))
}

// ReadCount8 is [Reader.ReadCount] for a uint8 count.
func (r *Reader) ReadCount8(minSize int) int {
	return r.c.Count(cursor.Len8, cursor.MaxCount, max(minSize, 1))
}

// ReadCount16 is [Reader.ReadCount] for a uint16 count.
func (r *Reader) ReadCount16(minSize int) int {
	return r.c.Count(cursor.Len16, cursor.MaxCount, max(minSize, 1))
}

// ReadCount32 is [Reader.ReadCount] for an int32 count.
func (r *Reader) ReadCount32(minSize int) int {
	return r.c.Count(cursor.Len32, cursor.MaxCount, max(minSize, 1))
}

// ReadCount16BE is [Reader.ReadCount] for a big-endian uint16 count.
func (r *Reader) ReadCount16BE(minSize int) int {
	return r.c.Count(cursor.Len16BE, cursor.MaxCount, max(minSize, 1))
}

// ReadCount32BE is [Reader.ReadCount] for a big-endian int32 count.
func (r *Reader) ReadCount32BE(minSize int) int {
	return r.c.Count(cursor.Len32BE, cursor.MaxCount, max(minSize, 1))
}

// ReadString reads a uvarint32 count of bytes and then the bytes, as .NET's
// ReadString does. The text is not validated or converted.
//
// Strings of up to 127 bytes share memory with their neighbours: keeping one
// keeps at most 512 bytes alive.
func (r *Reader) ReadString() string { return r.c.String(cursor.Uvarint, cursor.MaxCount) }

// ReadString8 is [Reader.ReadString] for a uint8 count.
func (r *Reader) ReadString8() string { return r.c.String(cursor.Len8, cursor.MaxCount) }

// ReadString16 is [Reader.ReadString] for a uint16 count.
func (r *Reader) ReadString16() string { return r.c.String(cursor.Len16, cursor.MaxCount) }

// ReadString32 is [Reader.ReadString] for an int32 count.
func (r *Reader) ReadString32() string { return r.c.String(cursor.Len32, cursor.MaxCount) }

// ReadFixedString reads C's char[n] and returns it up to the first zero byte.
func (r *Reader) ReadFixedString(n int) string { return r.c.FixedString(n) }

// ReadCString reads up to a zero byte, and returns the string before it. If there
// is none, the input is [ErrTruncated].
func (r *Reader) ReadCString() string { return r.c.CString(cursor.MaxCount) }
