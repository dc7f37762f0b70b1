package stream

import (
	"encoding/binary"
	"io"
	"iter"
	"math/bits"
	"slices"

	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

// packetStream finds the packets of one Layout, for a PacketReader or a PacketDecoder.
type packetStream struct {
	in     reassembly.Buffer
	format reassembly.Format

	// The size field has 1 to 8 bytes, and a loop over them would be slow. So the fast
	// loop always loads eight bytes, and then drops those that follow the field: with
	// fieldMask if it is little-endian, and with fieldShift if it is big-endian.
	fieldMask  uint64
	fieldShift uint

	// A size field is valid from minField up to, but not including, minField+validFields.
	// In this form one unsigned comparison checks both bounds.
	minField, validFields uint64
}

func (s *packetStream) init(l Layout) error {
	s.format = reassembly.Format{
		Subject: packetSubject, HeaderLen: l.HeaderLen, SizeOffset: l.SizeOffset, SizeLen: l.SizeLen,
		SizeAdjust: l.SizeAdjust, BigEndian: l.BigEndian, Uvarint: l.Uvarint,
	}
	s.fieldMask, s.fieldShift = maxField(l.SizeLen), uint(64-8*l.SizeLen)
	s.minField = uint64(-int64(min(l.SizeAdjust, 0)))
	s.setLimit(message.DefaultMaxSize)
	return l.check()
}

func (s *packetStream) setLimit(n int) {
	s.in.SetLimit(n)
	s.validFields = uint64(max(int64(s.in.Limit())-int64(max(s.format.SizeAdjust, 0))+1, 0))
}

// packets is the fast loop for a Layout; see messages for why it has this shape. It
// leaves to Fill a packet that is incomplete or invalid, one whose size field is in
// the last seven bytes of the window, and a uvarint of more than two bytes.
func (s *packetStream) packets() iter.Seq2[Packet, error] {
	return func(yield func(Packet, error) bool) {
		for pos := uint(s.in.Pos); ; {
			if reassembly.SpoilsViews {
				s.in.Expire()
			}
			var err error
			var start, end uint
			window := slices.Clip(s.in.Window)
			if at := pos + uint(s.format.SizeOffset); int(pos) == s.in.Pos && at < at+8 && at+8 <= uint(len(window)) {
				word := binary.LittleEndian.Uint64(window[at : at+8 : at+8])
				field := word & s.fieldMask
				start = pos + uint(s.format.HeaderLen)
				if s.format.BigEndian {
					field = bits.ReverseBytes64(word) >> (s.fieldShift & 63)
				} else if s.format.Uvarint {
					start, field = pos+1, word&0x7f
					if word&0x80 != 0 {
						// If a third byte follows, the last term sets every bit. That fails the
						// check below, and so leaves the packet to Fill.
						start, field = pos+2, field|word>>1&0x3f80|-(word>>15&1)
					}
				}
				end = start + uint(s.format.SizeAdjust) + uint(field)
				if field-s.minField < s.validFields && end <= uint(len(window)) {
					goto deliver
				}
			}
			pos, start, end, err = s.fill()
			if err == io.EOF {
				return
			}
			window = s.in.Window
		deliver:
			header, content := window[pos:start:start], window[start:end:end]
			if reassembly.SpoilsViews {
				view := s.in.Lend(window[pos:end])
				header, content = slices.Clip(view[:len(header)]), view[len(header):]
			}
			pos, s.in.Pos = end, int(end)
			// The compiler keeps a Packet variable in memory, not in registers, so the Packet
			// is not built until this call.
			if !yield(Packet{header, content}, err) || err != nil {
				return
			}
		}
	}
}

// fill gets the next packet into the window, and returns the indexes of its header,
// its content and its end. On failure all three are the same.
func (s *packetStream) fill() (pos, start, end uint, err error) {
	header, total, err := s.in.Fill(&s.format)
	pos = uint(s.in.Pos)
	return pos, pos + uint(header), pos + uint(total), err
}

// PacketReader is a [Reader] for another protocol's header, with the same
// limits, errors and use of memory.
type PacketReader struct{ s packetStream }

// NewPacketReader returns a reader of the packets in src, which may be a [Conn].
// If that Conn comes from [Serve], the size limit starts as [Config.MaxReadSize].
// NewPacketReader fails if the layout is invalid.
func NewPacketReader(src io.Reader, l Layout) (*PacketReader, error) {
	r := new(PacketReader)
	if err := r.s.init(l); err != nil {
		return nil, err
	}
	if c, ok := src.(*Conn); ok && c.in.limits != nil {
		r.SetMaxSize(c.in.limits.maxSize)
	}
	r.s.in.SetSource(src)
	return r, nil
}

// SetMaxSize is like [Reader.SetMaxSize].
func (r *PacketReader) SetMaxSize(n int) { r.s.setLimit(n) }

// ReadPacket is like [Reader.ReadMessage]: the packet is the caller's to keep.
func (r *PacketReader) ReadPacket() (Packet, error) {
	header, size, err := 0, 0, io.EOF
	for view, failure := range r.s.packets() {
		header, size, err = len(view.Header), len(view.Header)+len(view.Content), failure
		break
	}
	if err != nil {
		return Packet{}, err
	}
	own := r.s.in.Own(size)
	return Packet{own[:header:header], own[header:]}, nil
}

// Views is like [Reader.Views]: each packet is borrowed until the next iteration
// or the next read from r.
func (r *PacketReader) Views() iter.Seq2[Packet, error] { return r.s.packets() }

// Read is like [Reader.Read]: it gives the bytes not yet read as packets.
func (r *PacketReader) Read(p []byte) (int, error) { return r.s.in.Read(p) }

// PacketDecoder is a [Decoder] for another protocol's header.
type PacketDecoder struct{ s packetStream }

// NewPacketDecoder returns a decoder of packets. It fails if the layout is invalid.
func NewPacketDecoder(l Layout) (*PacketDecoder, error) {
	d := new(PacketDecoder)
	if err := d.s.init(l); err != nil {
		return nil, err
	}
	return d, nil
}

// SetMaxSize is like [Decoder.SetMaxSize].
func (d *PacketDecoder) SetMaxSize(n int) { d.s.setLimit(n) }

// Feed is like [Decoder.Feed]: each packet is borrowed until f returns.
func (d *PacketDecoder) Feed(p []byte, f func(Packet) error) error {
	if deliverable, err := d.s.in.Offer(p); !deliverable {
		return err
	}
	defer d.s.in.Retain()
	for packet, err := range d.s.packets() {
		if err == nil {
			err = f(packet)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Read is like [Decoder.Read].
func (d *PacketDecoder) Read(p []byte) (int, error) { return d.s.in.Read(p) }

// Close is like [Decoder.Close].
func (d *PacketDecoder) Close() error { return d.s.in.End(&d.s.format) }
