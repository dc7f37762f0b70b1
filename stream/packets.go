package stream

import (
	"io"
	"iter"

	"github.com/gamewire/gamewire/internal/reassembly"
)

// packetStream finds the packets of one Layout, for a PacketReader or a PacketDecoder.
type packetStream struct {
	in     reassembly.Buffer
	format reassembly.Format
}

func (s *packetStream) init(l Layout) error {
	s.format = reassembly.Format{
		Subject: packetSubject, HeaderLen: l.HeaderLen, SizeOffset: l.SizeOffset, SizeLen: l.SizeLen,
		SizeAdjust: l.SizeAdjust, BigEndian: l.BigEndian, Uvarint: l.Uvarint,
	}
	return l.check()
}

// packets is the loop under Views, Feed and ReadPacket.
func (s *packetStream) packets() iter.Seq2[Packet, error] {
	return func(yield func(Packet, error) bool) {
		for {
			if reassembly.SpoilsViews {
				s.in.Expire()
			}
			header, total, err := s.in.Fill(&s.format)
			if err == io.EOF {
				return
			}
			view := s.in.Window[s.in.Pos:][:total:total]
			s.in.Pos += total
			if reassembly.SpoilsViews {
				view = s.in.Lend(view)
			}
			if !yield(Packet{view[:header:header], view[header:]}, err) || err != nil {
				return
			}
		}
	}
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
func (r *PacketReader) SetMaxSize(n int) { r.s.in.SetLimit(n) }

// ReadPacket is like [Reader.ReadMessage]: the packet is the caller's to keep.
func (r *PacketReader) ReadPacket() (Packet, error) {
	for view, err := range r.s.packets() {
		if err != nil {
			return Packet{}, err
		}
		header := len(view.Header)
		own := r.s.in.Own(header + len(view.Content))
		return Packet{own[:header:header], own[header:]}, nil
	}
	return Packet{}, io.EOF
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
func (d *PacketDecoder) SetMaxSize(n int) { d.s.in.SetLimit(n) }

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
