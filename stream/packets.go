package stream

import (
	"encoding/binary"
	"io"
	"iter"
	"math/bits"

	"github.com/gamewire/gamewire/internal/reassembly"
)

// packetStream is the reassembly of one Layout, pulled or pushed.
type packetStream struct {
	in     reassembly.Buffer
	format reassembly.Format
	// An eight-byte load at the size field gives its value under mask, or when
	// reversed and shifted.
	mask  uint64
	shift uint
}

func (s *packetStream) init(l Layout) error {
	s.format = reassembly.Format{
		Subject: packetSubject, HeaderLen: l.HeaderLen, SizeOffset: l.SizeOffset, SizeLen: l.SizeLen,
		SizeAdjust: l.SizeAdjust, BigEndian: l.BigEndian, Uvarint: l.Uvarint,
	}
	s.mask, s.shift = l.maxField(), uint(64-8*l.SizeLen)
	return l.check()
}

// views yields at one place only, so that the caller's loop body inlines.
func (s *packetStream) views() iter.Seq2[Packet, error] {
	return func(yield func(Packet, error) bool) {
		in, f := &s.in, &s.format
		for pos := in.Pos; ; {
			window := in.Window
			header, field := f.HeaderLen, uint64(unusual)
			if at := pos + f.SizeOffset; pos == in.Pos && at+8 <= len(window) {
				word := binary.LittleEndian.Uint64(window[at : at+8 : at+8])
				switch {
				case f.BigEndian:
					field = bits.ReverseBytes64(word) >> (s.shift & 63)
				case !f.Uvarint:
					field = word & s.mask
				case word&0x80 == 0:
					header, field = 1, word&0x7f
				case word&0x8000 == 0:
					header, field = 2, word&0x7f|word>>1&0x3f80
				}
			}
			// An underflow makes size huge, and the first test rules out an overflow.
			size := field + uint64(f.SizeAdjust)
			total := header + int(size)
			var p Packet
			var err error
			if field >= unusual || size > uint64(in.Limit()) || total > len(window)-pos {
				if header, total, err = in.Fill(f); err == io.EOF {
					return
				}
				window, pos = in.Window, in.Pos
			}
			if err == nil {
				start, end := pos+header, pos+total
				p = Packet{window[pos:start:start], window[start:end:end]}
				pos, in.Pos = end, end
			}
			if !yield(p, err) || err != nil {
				return
			}
		}
	}
}

// unusual is a size field that the fast loop leaves to Fill.
const unusual = 1 << 31

// PacketReader is a [Reader] for another protocol's header, with the same
// limits, errors and use of memory.
type PacketReader struct{ s packetStream }

// NewPacketReader returns a reader of the packets in src, which may be a [Conn].
// It fails, with the reason, if the layout is impossible.
func NewPacketReader(src io.Reader, l Layout) (*PacketReader, error) {
	r := new(PacketReader)
	if err := r.s.init(l); err != nil {
		return nil, err
	}
	r.s.in.Source = src
	return r, nil
}

// SetMaxSize is like [Reader.SetMaxSize].
func (r *PacketReader) SetMaxSize(n int) { r.s.in.SetLimit(n) }

// ReadPacket is like [Reader.ReadMessage]: the packet is the caller's to keep.
func (r *PacketReader) ReadPacket() (Packet, error) {
	in := &r.s.in
	for view, err := range r.s.views() {
		if err != nil {
			return Packet{}, err
		}
		start, end := in.Pos-len(view.Content)-len(view.Header), in.Pos
		own := in.Owned(start, end)
		if own == nil {
			own = in.Own(start, end)
		}
		return splitPacket(own, len(view.Header)), nil
	}
	return Packet{}, io.EOF
}

// Views is like [Reader.Views]: each packet is borrowed until the next iteration
// or the next read from r.
func (r *PacketReader) Views() iter.Seq2[Packet, error] { return r.s.views() }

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
func (d *PacketDecoder) SetMaxSize(n int) { d.s.in.SetLimit(n) }

// Feed is like [Decoder.Feed]: each packet is borrowed until f returns.
func (d *PacketDecoder) Feed(p []byte, f func(Packet) error) error {
	d.s.in.Offer(p)
	defer d.s.in.Retain()
	for packet, err := range d.s.views() {
		if err == nil {
			err = f(packet)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Close is like [Decoder.Close].
func (d *PacketDecoder) Close() error { return d.s.in.End(&d.s.format) }
