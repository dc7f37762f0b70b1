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

// packetStream is the reassembly of one Layout, pulled or pushed.
type packetStream struct {
	in     reassembly.Buffer
	format reassembly.Format

	// An eight-byte load at the size field gives its value under mask, or when
	// reversed and shifted.
	mask  uint64
	shift uint
	// The size fields from least on, count of them, are valid.
	least, count uint64
}

func (s *packetStream) init(l Layout) error {
	s.format = reassembly.Format{
		Subject: packetSubject, HeaderLen: l.HeaderLen, SizeOffset: l.SizeOffset, SizeLen: l.SizeLen,
		SizeAdjust: l.SizeAdjust, BigEndian: l.BigEndian, Uvarint: l.Uvarint,
	}
	s.mask, s.shift = maxField(l.SizeLen), uint(64-8*l.SizeLen)
	s.least = uint64(-int64(min(l.SizeAdjust, 0)))
	s.setLimit(message.DefaultMaxSize)
	if flaw := l.flaw(); flaw != "" {
		return impossible(l, flaw)
	}
	return nil
}

func (s *packetStream) setLimit(n int) {
	s.in.SetLimit(n)
	s.count = uint64(max(int64(s.in.Limit())-int64(max(s.format.SizeAdjust, 0))+1, 0))
}

// packets is the fast loop, built like messages. Fill takes the rare forms.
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
				field := word & s.mask
				start = pos + uint(s.format.HeaderLen)
				if s.format.BigEndian {
					field = bits.ReverseBytes64(word) >> (s.shift & 63)
				} else if s.format.Uvarint {
					if start, field = pos+1, word&0x7f; word&0x80 != 0 {
						// A third byte gives all ones, which is not valid.
						start, field = pos+2, field|word>>1&0x3f80|-(word>>15&1)
					}
				}
				if end = start + uint(s.format.SizeAdjust) + uint(field); field-s.least < s.count && end <= uint(len(window)) {
					goto deliver
				}
			}
			if pos, start, end, err = s.fill(); err == io.EOF {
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
			// A Packet is too large for registers, so it is built only where it is used.
			if !yield(Packet{header, content}, err) || err != nil {
				return
			}
		}
	}
}

// fill returns where the next packet, its content and its end lie in the window.
// On failure the packet is empty.
func (s *packetStream) fill() (pos, start, end uint, err error) {
	header, total, err := s.in.Fill(&s.format)
	pos = uint(s.in.Pos)
	return pos, pos + uint(header), pos + uint(total), err
}

// PacketReader is a [Reader] for another protocol's header, with the same
// limits, errors and use of memory.
type PacketReader struct{ s packetStream }

// NewPacketReader returns a reader of the packets in src, which may be a [Conn].
// Under [Serve], its size limit starts as the Config's MaxReadSize. It fails, with
// the reason, if the layout is impossible.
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

// NewPacketDecoder returns a decoder of packets. It fails, with the reason, if
// the layout is impossible.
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
	if err := d.s.in.Offer(p); err != nil {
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
