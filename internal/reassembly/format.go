package reassembly

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/gamewire/gamewire/message"
)

// Format says how a packet's header gives its length.
type Format struct {
	// Subject names a packet in errors, as in "stream: message".
	Subject string

	HeaderLen, SizeOffset, SizeLen int
	SizeAdjust                     int // content length = size field + SizeAdjust
	BigEndian                      bool
	Signed                         bool // the size field is an int32
	Uvarint                        bool // the header is just a uvarint of the content length
}

// MaxHeaderLen is the largest HeaderLen. Together with [ClampLimit], it keeps a
// packet's total length from overflowing a 32-bit int.
const MaxHeaderLen = 64 << 10

// ClampLimit brings a caller's limit on content into the range that works.
func ClampLimit(n int) int { return min(max(n, 0), math.MaxInt32, math.MaxInt-MaxHeaderLen) }

// Measure returns the lengths of the header and of the whole packet that starts
// b. While the header is incomplete, both are the least that the header can take.
// The caller sets the error's offset.
func (f *Format) Measure(b []byte, limit int) (header, total int, err *message.Error) {
	var field uint64
	if f.Uvarint {
		// binary.Uvarint reports an overflow only on the eleventh byte, which may never
		// come. Ten bytes that do not end the number are already too many.
		field, header = binary.Uvarint(b)
		if header < 0 || header == 0 && len(b) >= binary.MaxVarintLen64 {
			return 0, 0, f.refuse(b[:binary.MaxVarintLen64], message.ErrMalformed, "size is wider than 64 bits")
		}
		if header == 0 {
			return len(b) + 1, len(b) + 1, nil
		}
	} else {
		header = f.HeaderLen
		if len(b) < header {
			return header, header, nil
		}
		field = f.sizeField(b)
	}

	size := field + uint64(f.SizeAdjust)
	switch {
	case f.Signed && int32(field) < 0:
		err = f.refuse(b[:header], message.ErrMalformed, fmt.Sprintf("size %d is negative", int32(field)))
	case f.SizeAdjust < 0 && size > field:
		err = f.refuse(b[:header], message.ErrMalformed, fmt.Sprintf("size %d is below the least possible, %d", field, uint64(-f.SizeAdjust)))
	case f.SizeAdjust > 0 && size < field:
		err = f.refuse(b[:header], message.ErrTooLarge, fmt.Sprintf("size %d overflows when %d is added", field, f.SizeAdjust))
	case size > uint64(limit) && f.SizeAdjust != 0:
		err = f.refuse(b[:header], message.ErrTooLarge, fmt.Sprintf("size %d leaves %d bytes after the header, over the limit of %d", field, size, limit))
	case size > uint64(limit):
		err = f.refuse(b[:header], message.ErrTooLarge, OverLimit(size, limit))
	default:
		return header, header + int(size), nil
	}
	return 0, 0, err
}

func (f *Format) sizeField(header []byte) uint64 {
	field := header[f.SizeOffset : f.SizeOffset+f.SizeLen]
	// This is the size field of messages and batches, where the loop below would be slow.
	if len(field) == 4 && !f.BigEndian {
		return uint64(binary.LittleEndian.Uint32(field))
	}
	var size uint64
	for i, b := range field {
		if f.BigEndian {
			size = size<<8 | uint64(b)
		} else {
			size |= uint64(b) << (8 * i)
		}
	}
	return size
}

// OverLimit returns the reason for refusing content of that size.
func OverLimit(size uint64, limit int) string {
	return fmt.Sprintf("size %d is over the limit of %d", size, limit)
}

// refuse returns an error that shows the header in hex, which helps to recognise a
// peer that speaks another protocol.
func (f *Format) refuse(header []byte, cause error, reason string) *message.Error {
	const shown = 16
	return f.Error(cause, fmt.Sprintf("%s (header % x)", reason, header[:min(len(header), shown)]))
}

// Error returns an error about a packet of this format, at offset 0.
func (f *Format) Error(cause error, reason string) *message.Error {
	return &message.Error{Subject: f.Subject, Reason: reason, Err: cause}
}
