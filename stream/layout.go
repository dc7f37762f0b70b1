package stream

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/gamewire/gamewire/internal/inline"
	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

// Layout describes another protocol's header: a fixed number of bytes with an
// unsigned size field somewhere in them, or a plain uvarint.
type Layout struct {
	// The header has HeaderLen bytes, at most 65,536. Its size field has SizeLen
	// bytes, 1 to 8, and starts at SizeOffset.
	HeaderLen, SizeOffset, SizeLen int
	// BigEndian says that the size field's most significant byte comes first.
	BigEndian bool
	// SizeAdjust is added to the size field to give the content's length. It is
	// -HeaderLen for a field that counts the header too.
	SizeAdjust int
	// Uvarint says that the header is only a uvarint of the content's length, as
	// for delimited protobuf messages. The other fields must then be zero.
	Uvarint bool
}

// Packet is one header and its content, under some [Layout].
type Packet struct{ Header, Content []byte }

// Clone returns a copy of p that shares no memory with it.
func (p Packet) Clone() Packet {
	b, header := slices.Clip(slices.Concat(p.Header, p.Content)), len(p.Header)
	return Packet{b[:header:header], b[header:]}
}

const packetSubject = "stream: packet"

// check returns an error if no stream could have this layout.
func (l *Layout) check() error {
	var flaw string
	switch {
	case l.Uvarint && *l != Layout{Uvarint: true}:
		flaw = "Uvarint takes no other field"
	case l.Uvarint:
		return nil
	case l.SizeLen < 1 || l.SizeLen > 8:
		flaw = "SizeLen must be 1 to 8"
	case l.HeaderLen < 1 || l.HeaderLen > reassembly.MaxHeaderLen:
		flaw = "HeaderLen must be 1 to 65536"
	case l.SizeOffset < 0 || l.SizeOffset > l.HeaderLen-l.SizeLen:
		flaw = "the size field must lie inside the header"
	case l.SizeAdjust > math.MaxInt32 || l.SizeAdjust < 0 && uint64(-int64(l.SizeAdjust)) > maxField(l.SizeLen):
		flaw = "SizeAdjust leaves no size that is valid"
	default:
		return nil
	}
	return fmt.Errorf("stream: %w layout %+v: %s", message.ErrMalformed, *l, flaw)
}

// maxField returns the largest value of a size field of sizeLen bytes.
func maxField(sizeLen int) uint64 { return math.MaxUint64 >> (uint(64-8*sizeLen) & 63) }

// Append appends p to dst and fills in its size field, whatever p.Header has
// there. An empty p.Header stands for a header of zeros, and a Uvarint layout
// ignores it. Only the size field limits the content, so keep to what the peer
// reads. On failure Append returns dst unchanged.
//
// Send the result with [Conn.SendEncoded], or write it anywhere.
func (l Layout) Append(dst []byte, p Packet) ([]byte, error) {
	// To pass a Packet to a function, the compiler stores it in memory and at once copies
	// it with wider loads, which stalls the processor and doubles the time. Inlining avoids
	// that copy, but only as long as nothing here takes the address of l.
	//
	// The two fast paths only accept. Every other case, and every error, is in appendAny.
	return inline.Call2(func() ([]byte, error) {
		if l.Uvarint {
			if l.HeaderLen|l.SizeOffset|l.SizeLen|l.SizeAdjust == 0 && !l.BigEndian {
				return append(binary.AppendUvarint(dst, uint64(len(p.Content))), p.Content...), nil
			}
			return l.appendAny(dst, p.Header, p.Content)
		}

		// Copying or clearing a header of unknown length is a function call, which would
		// take a third of the time. So a header of 4 to 16 bytes is moved as two integers,
		// its first bytes and its last, which may overlap.
		start, n := len(dst), l.HeaderLen
		field, mask := uint64(len(p.Content))-uint64(l.SizeAdjust), maxField(l.SizeLen)
		if n < 4 || n > 16 || l.SizeLen < 1 || l.SizeLen > 8 || l.SizeOffset < 0 || l.SizeOffset > n-l.SizeLen ||
			l.SizeAdjust > 0 || field > mask || len(p.Header) != 0 && len(p.Header) != n || n > cap(dst)-start {
			return l.appendAny(dst, p.Header, p.Content)
		}
		field = inWireOrder(field, l.SizeLen, l.BigEndian)
		dst = dst[:start+n]
		if n <= 8 {
			fieldShift, lastShift := uint(8*l.SizeOffset)&63, uint(8*(n-4))&63
			word := field << fieldShift
			if len(p.Header) != 0 {
				given := uint64(binary.LittleEndian.Uint32(p.Header)) | uint64(binary.LittleEndian.Uint32(p.Header[n-4:]))<<lastShift
				word |= given &^ (mask << fieldShift)
			}
			binary.LittleEndian.PutUint32(dst[start:start+4:start+4], uint32(word))
			binary.LittleEndian.PutUint32(dst[start+n-4:start+n:start+n], uint32(word>>lastShift))
		} else {
			// A third integer, written last, has the size field and the bytes around it.
			var first, last, around uint64
			at := min(l.SizeOffset, n-8)
			if len(p.Header) != 0 {
				first, last = binary.LittleEndian.Uint64(p.Header), binary.LittleEndian.Uint64(p.Header[n-8:])
				around = binary.LittleEndian.Uint64(p.Header[at : at+8])
			}
			fieldShift := uint(8*(l.SizeOffset-at)) & 63
			binary.LittleEndian.PutUint64(dst[start:start+8:start+8], first)
			binary.LittleEndian.PutUint64(dst[start+n-8:start+n:start+n], last)
			binary.LittleEndian.PutUint64(dst[start+at:start+at+8:start+at+8], around&^(mask<<fieldShift)|field<<fieldShift)
		}
		return append(dst, p.Content...), nil
	})
}

// inWireOrder returns the integer whose little-endian bytes are the size field.
func inWireOrder(field uint64, sizeLen int, bigEndian bool) uint64 {
	if bigEndian {
		return bits.ReverseBytes64(field) >> (uint(64-8*sizeLen) & 63)
	}
	return field
}

// appendAny is Append for any layout but a valid Uvarint one.
func (l Layout) appendAny(dst, header, content []byte) ([]byte, error) {
	size := len(content)
	field := uint64(size) - uint64(l.SizeAdjust)
	switch err := l.check(); {
	case err != nil:
		return dst, err
	case len(header) != 0 && len(header) != l.HeaderLen:
		return dst, packetError(message.ErrMalformed, fmt.Sprintf("header has %d bytes, not %d", len(header), l.HeaderLen))
	case size < l.SizeAdjust:
		return dst, packetError(message.ErrMalformed, fmt.Sprintf("size %d is below the least possible, %d", size, l.SizeAdjust))
	case field > maxField(l.SizeLen):
		return dst, packetError(message.ErrTooLarge, fmt.Sprintf("size %d does not fit a %d-byte field", field, l.SizeLen))
	}
	start := len(dst)
	if len(header) != 0 {
		dst = append(dst, header...)
	} else {
		dst = append(dst, make([]byte, l.HeaderLen)...)
	}
	field = inWireOrder(field, l.SizeLen, l.BigEndian)
	for i, out := 0, dst[start+l.SizeOffset:][:l.SizeLen]; i < len(out); i++ {
		out[i], field = byte(field), field>>8
	}
	return append(dst, content...), nil
}

func packetError(cause error, reason string) error {
	return &message.Error{Subject: packetSubject, Reason: reason, Err: cause}
}
