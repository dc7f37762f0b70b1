package stream

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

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
	b := slices.Clip(slices.Concat(p.Header, p.Content))
	header := len(p.Header)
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
func maxField(sizeLen int) uint64 { return math.MaxUint64 >> (64 - 8*sizeLen) }

// Append appends p to dst and fills in its size field, whatever p.Header has
// there. An empty p.Header stands for a header of zeros, and a Uvarint layout
// ignores it. Only the size field limits the content, so keep to what the peer
// reads. On failure Append returns dst unchanged.
//
// Send the result with [Conn.SendEncoded], or write it anywhere.
func (l Layout) Append(dst []byte, p Packet) ([]byte, error) {
	if err := l.check(); err != nil {
		return dst, err
	}
	size := len(p.Content)
	if l.Uvarint {
		return append(binary.AppendUvarint(dst, uint64(size)), p.Content...), nil
	}
	field := uint64(size) - uint64(l.SizeAdjust)
	switch {
	case len(p.Header) != 0 && len(p.Header) != l.HeaderLen:
		return dst, packetError(message.ErrMalformed, fmt.Sprintf("header has %d bytes, not %d", len(p.Header), l.HeaderLen))
	case size < l.SizeAdjust:
		return dst, packetError(message.ErrMalformed, fmt.Sprintf("size %d is below the least possible, %d", size, l.SizeAdjust))
	case field > maxField(l.SizeLen):
		return dst, packetError(message.ErrTooLarge, fmt.Sprintf("size %d does not fit a %d-byte field", field, l.SizeLen))
	}
	start := len(dst)
	if len(p.Header) != 0 {
		dst = append(dst, p.Header...)
	} else {
		dst = append(dst, make([]byte, l.HeaderLen)...)
	}
	out := dst[start+l.SizeOffset:][:l.SizeLen]
	for i := range out {
		out[i] = byte(field >> (8 * i))
	}
	if l.BigEndian {
		slices.Reverse(out)
	}
	return append(dst, p.Content...), nil
}

func packetError(cause error, reason string) error {
	return &message.Error{Subject: packetSubject, Reason: reason, Err: cause}
}
