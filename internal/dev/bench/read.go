package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"

	"github.com/tinylib/msgp/msgp"

	"github.com/gamewire/gamewire/internal/dev/bench/pb"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func readSuites() []suite {
	ratios := []ratio{
		versus("Views", "Scanner", "Peek/Discard"),
		versus("Feed", pushByHand),
		versus("Feed", "Scanner", "Peek/Discard"),
		versus("ReadMessage", "Scanner+Clone", "ReadFull+make"),
	}
	reading := func(sizes []sizeRange, chunk int) []input {
		return inputs(sizes, func(messages []message.Message) []contender { return readContenders(messages, chunk) })
	}
	return append([]suite{
		{"read-mss", "Reading messages, 1,460 bytes a read", reading(streamSizes, 1460), ratios},
		{"read-bulk", "Reading messages, 64 KiB a read", reading(streamSizes, 64<<10), ratios},
		{"read-other", "Reading other sizes, 9,000 bytes a read", reading(otherSizes, 9000), ratios},
	}, socketReadSuites(ratios)...)
}

func readContenders(messages []message.Message, chunk int) []contender {
	wire := encodeAll(messages, message.Message.AppendBinary)
	from := func(data []byte) io.Reader { return &source{data, chunk} }
	loopBuffer := make([]byte, chunk)
	all := []contender{
		timed("Views", func() int { return readViews(from(wire)) }),
		timed("Conn.Views", func() int { return readConn(from(wire)) }),
		timed("Feed", func() int { return readFeed(from(wire), loopBuffer) }),
		timed("ReadMessage", func() int { return readOwned(from(wire)) }),
	}
	fromWire := func() io.Reader { return from(wire) }
	all = append(all, bufioContenders(messages, fromWire)...)
	all = append(all, pushers(fromWire, loopBuffer, newMessageWalker)...)

	sizes := bufferSizes(messages)
	msgioWire, protoWire, msgpWire := encodeAll(messages, appendMsgio), encodeAll(messages, appendProto), encodeAll(messages, appendMsgp)
	buffered, msgpReader := bufio.NewReaderSize(nil, sizes[1]), msgp.NewReaderSize(nil, sizes[1])
	small := bufio.NewReader(nil)
	return append(all,
		timed("ReadFull+make", func() int { small.Reset(from(wire)); return readFull(small) }),
		timed("go-msgio", func() int { buffered.Reset(from(msgioWire)); return readMsgio(buffered) }),
		timed("netpoll", func() int { return readNetpoll(from(wire), len(messages)) }),
		timed("vtprotobuf", func() int { buffered.Reset(from(protoWire)); return readProto(buffered) }),
		timed("msgp", func() int { msgpReader.Reset(from(msgpWire)); return readMsgp(msgpReader, len(messages)) }),
		timed("limit: copy and walk", func() int { return copyAndWalk(from(wire), loopBuffer, wire) }),
	)
}

func bufioContenders(messages []message.Message, from func() io.Reader) (all []contender) {
	for _, size := range bufferSizes(messages) {
		buf, buffered := make([]byte, size), bufio.NewReaderSize(nil, size)
		all = append(all,
			timed("Scanner", func() int { return readScanner(newScanner(from(), buf, splitMessages)) }),
			timed("Peek/Discard", func() int { buffered.Reset(from()); return readPeek(buffered) }),
			timed("Scanner+Clone", func() int { return readScannerClone(newScanner(from(), buf, splitMessages)) }),
			timed("ReadFull+make", func() int { buffered.Reset(from()); return readFull(buffered) }),
		)
	}
	return all
}

func newMessageWalker(sum *int) walker {
	return walkMessages(func(m message.Message) error {
		*sum += touch(m.Class, m.Flag, m.Content)
		return nil
	})
}

func readViews(src io.Reader) (sum int) {
	for m, err := range stream.NewReader(src).Views() {
		check(err)
		sum += touch(m.Class, m.Flag, m.Content)
	}
	return sum
}

// readOnly is a connection that can only be read.
type readOnly struct {
	net.Conn
	src io.Reader
}

func (readOnly) LocalAddr() net.Addr { return nil }

func (c readOnly) Read(p []byte) (int, error) { return c.src.Read(p) }

func readConn(src io.Reader) (sum int) {
	for m, err := range stream.NewConn(readOnly{src: src}).Views() {
		check(err)
		sum += touch(m.Class, m.Flag, m.Content)
	}
	return sum
}

// readFeed pays for the event loop's read too, as the other contenders do.
func readFeed(src io.Reader, buf []byte) (sum int) {
	var d stream.Decoder
	handle := func(m message.Message) error {
		sum += touch(m.Class, m.Flag, m.Content)
		return nil
	}
	for n, err := src.Read(buf); err == nil; n, err = src.Read(buf) {
		check(d.Feed(buf[:n], handle))
	}
	check(d.Close())
	return sum
}

func readOwned(src io.Reader) (sum int) {
	r := stream.NewReader(src)
	for {
		m, err := r.ReadMessage()
		if err != nil {
			return sum
		}
		kept = m.Content
		sum += touch(m.Class, m.Flag, m.Content)
	}
}

// copyAndWalk does the least that any reader must. It copies each read, and
// walks the headers where the whole stream lies, with no reassembly or checks.
func copyAndWalk(src io.Reader, buf, wire []byte) (sum int) {
	arrived, pos := 0, 0
	for n, err := src.Read(buf); err == nil; n, err = src.Read(buf) {
		for arrived += n; pos < arrived; {
			header := wire[pos : pos+6 : pos+6]
			end := pos + 6 + int(binary.LittleEndian.Uint32(header[2:]))
			sum += touch(header[0], header[1], wire[pos+6:end])
			pos = end
		}
	}
	return sum
}

func appendMsgio(m message.Message, dst []byte) ([]byte, error) {
	dst = binary.BigEndian.AppendUint32(dst, uint32(2+len(m.Content)))
	return append(append(dst, m.Class, m.Flag), m.Content...), nil
}

func appendProto(m message.Message, dst []byte) ([]byte, error) {
	b, err := (&pb.Envelope{Class: uint32(m.Class), Flag: uint32(m.Flag), Content: m.Content}).MarshalVT()
	return append(binary.AppendUvarint(dst, uint64(len(b))), b...), err
}

func appendMsgp(m message.Message, dst []byte) ([]byte, error) {
	return msgp.AppendBytes(msgp.AppendUint8(msgp.AppendUint8(dst, m.Class), m.Flag), m.Content), nil
}
