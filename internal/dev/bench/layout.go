package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// A foreignHeader is a Layout with the code that one would write for it alone.
type foreignHeader struct {
	layout stream.Layout
	split  bufio.SplitFunc
	walk   func(handle func(stream.Packet) error) walker
	append func(dst, content []byte) ([]byte, error)
}

func layoutSuites() []suite {
	fixed := foreignHeader{stream.Layout{HeaderLen: 8, SizeOffset: 4, SizeLen: 4, BigEndian: true}, splitFixed, walkFixed, appendFixed}
	uvarint := foreignHeader{stream.Layout{Uvarint: true}, splitUvarint, walkUvarint, appendUvarint}
	ratios := []ratio{
		versus("Views", "Scanner"), versus("Feed", pushByHand), versus("Feed", "Scanner"),
		versus("ReadPacket", "Scanner+Clone"), versus("Append", "append by hand"),
	}
	return []suite{
		{"layout-fixed", "An 8-byte header with a big-endian size, 1,460 bytes a read", fixed.inputs(), ratios},
		{"layout-append", "Appending a packet with 16 bytes of content, under other headers", appendInputs(), ratios[len(ratios)-1:]},
		{"layout-uvarint", "A uvarint prefix, 1,460 bytes a read", uvarint.inputs(), ratios},
	}
}

func (h foreignHeader) inputs() []input {
	reading := func(sizes []sizeRange, chunk int) []input {
		return inputs(sizes, func(messages []message.Message) []contender { return h.contenders(messages, chunk) })
	}
	bulk := streamSizes[0]
	bulk.label += ", 64 KiB a read"
	return append(reading([]sizeRange{bulk}, 64<<10), reading(streamSizes, 1460)...)
}

func (h foreignHeader) contenders(messages []message.Message, chunk int) []contender {
	wire := encodeAll(messages, func(m message.Message, dst []byte) ([]byte, error) { return h.append(dst, m.Content) })
	from := func() io.Reader { return &source{wire, chunk} }
	buf := make([]byte, 128<<10)
	all := []contender{
		timed("Views", func() int { return readPacketViews(must(stream.NewPacketReader(from(), h.layout))) }),
		timed("Feed", func() int { return feedPackets(must(stream.NewPacketDecoder(h.layout)), from(), buf) }),
		timed("ReadPacket", func() int { return readPackets(must(stream.NewPacketReader(from(), h.layout))) }),
	}
	for _, size := range bufferSizes(messages) {
		buf := make([]byte, size)
		all = append(all,
			timed("Scanner", func() int { return scanPackets(newScanner(from(), buf, h.split)) }),
			timed("Scanner+Clone", func() int { return scanPacketsClone(newScanner(from(), buf, h.split)) }),
		)
	}
	all = append(all, pushers(from, buf, func(sum *int) walker {
		return h.walk(func(p stream.Packet) error {
			*sum += len(p.Header) + touchEnd(p.Content)
			return nil
		})
	})...)
	return append(all,
		timed("Append", func() int { return appendPackets(h.layout, buf[:0], messages) }),
		timed("append by hand", func() (sum int) {
			for _, m := range messages {
				out := must(h.append(buf[:0], m.Content))
				sum += touchEnd(out)
			}
			return sum
		}),
	)
}

// appendInputs are headers with a field of the caller's, one for each of the
// two ways in which Append moves a header.
func appendInputs() []input {
	column := func(label string, l stream.Layout, byHand func(dst, header, content []byte) ([]byte, error)) input {
		return input{label, func() race {
			messages, header, buf := streamSizes[0].messages(), randomBytes(newRandom(), l.HeaderLen), make([]byte, 0, 64)
			return race{ops: len(messages), contenders: []contender{
				timed("Append", func() int { return appendWithHeader(l, buf, header, messages) }),
				timed("append by hand", func() int { return appendWithHeaderByHand(byHand, buf, header, messages) }),
			}}
		}}
	}
	sizeFirst := func(dst, header, content []byte) ([]byte, error) {
		if len(content) > math.MaxUint16 {
			return dst, message.ErrTooLarge
		}
		return append(append(binary.LittleEndian.AppendUint16(dst, uint16(len(content))), header[2:]...), content...), nil
	}
	return []input{
		column("4-byte header", stream.Layout{HeaderLen: 4, SizeLen: 2}, sizeFirst),
		column("12-byte header", stream.Layout{HeaderLen: 12, SizeLen: 2}, sizeFirst),
	}
}

// The compiler inlines nothing into a copy of a closure, as those in appendInputs
// are. So the two loops are functions, and must not be inlined into them.

//go:noinline
func appendWithHeader(l stream.Layout, buf, header []byte, messages []message.Message) (sum int) {
	for _, m := range messages {
		sum += touchEnd(must(l.Append(buf, stream.Packet{Header: header, Content: m.Content})))
	}
	return sum
}

//go:noinline
func appendWithHeaderByHand(add func(dst, header, content []byte) ([]byte, error), buf, header []byte, messages []message.Message) (sum int) {
	for _, m := range messages {
		sum += touchEnd(must(add(buf, header, m.Content)))
	}
	return sum
}

func touchEnd(b []byte) int { return len(b) + int(b[len(b)-1]) }

func readPacketViews(r *stream.PacketReader) (sum int) {
	for p, err := range r.Views() {
		check(err)
		sum += len(p.Header) + touchEnd(p.Content)
	}
	return sum
}

func feedPackets(d *stream.PacketDecoder, src io.Reader, buf []byte) (sum int) {
	handle := func(p stream.Packet) error {
		sum += len(p.Header) + touchEnd(p.Content)
		return nil
	}
	for n, err := src.Read(buf); err == nil; n, err = src.Read(buf) {
		check(d.Feed(buf[:n], handle))
	}
	return sum
}

func readPackets(r *stream.PacketReader) (sum int) {
	for {
		p, err := r.ReadPacket()
		if err != nil {
			return sum
		}
		kept = p.Content
		sum += len(p.Header) + touchEnd(p.Content)
	}
}

func appendPackets(l stream.Layout, buf []byte, messages []message.Message) (sum int) {
	for _, m := range messages {
		out := must(l.Append(buf, stream.Packet{Content: m.Content}))
		sum += touchEnd(out)
	}
	return sum
}

func scanPackets(s *bufio.Scanner) (sum int) {
	for s.Scan() {
		sum += touchEnd(s.Bytes())
	}
	return sum
}

func scanPacketsClone(s *bufio.Scanner) (sum int) {
	for s.Scan() {
		kept = bytes.Clone(s.Bytes())
		sum += touchEnd(kept)
	}
	return sum
}

func splitFixed(data []byte, _ bool) (int, []byte, error) {
	if len(data) < 8 {
		return 0, nil, nil
	}
	return cutPacket(data, 8, uint64(binary.BigEndian.Uint32(data[4:])))
}

func splitUvarint(data []byte, _ bool) (int, []byte, error) {
	size, n := binary.Uvarint(data)
	if n <= 0 {
		return 0, nil, nil
	}
	return cutPacket(data, n, size)
}

func cutPacket(data []byte, header int, size uint64) (int, []byte, error) {
	if size > message.DefaultMaxSize {
		return 0, nil, message.ErrTooLarge
	}
	if end := header + int(size); end <= len(data) {
		return end, data[:end], nil
	}
	return 0, nil, nil
}

func appendFixed(dst, content []byte) ([]byte, error) {
	if uint64(len(content)) > math.MaxUint32 {
		return dst, message.ErrTooLarge
	}
	return append(binary.BigEndian.AppendUint64(dst, uint64(len(content))), content...), nil
}

func appendUvarint(dst, content []byte) ([]byte, error) {
	return append(binary.AppendUvarint(dst, uint64(len(content))), content...), nil
}
