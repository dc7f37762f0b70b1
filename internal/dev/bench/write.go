package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"time"

	"github.com/cloudwego/netpoll"
	"github.com/libp2p/go-msgio"
	"github.com/tinylib/msgp/msgp"

	"github.com/gamewire/gamewire/internal/dev/bench/pb"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func writeSuites() []suite {
	ratios := []ratio{versus("BufferMessage", "bufio.Writer"), versus("WriteMessage", "bufio.Writer+Flush")}
	return []suite{
		{"write", "Writing messages", inputs(streamSizes, writeContenders), ratios},
		{"write-other", "Writing other sizes", inputs(otherSizes, writeContenders), ratios},
		socketWriteSuite(),
	}
}

// socketWriteSuite shows what borrowing a buffer, and copying content into it, costs
// when each write is a system call.
func socketWriteSuite() suite {
	var columns []input
	for _, s := range []sizeRange{streamSizes[1], streamSizes[2], otherSizes[2], otherSizes[3], streamSizes[3]} {
		s.count = min(s.count/2, 2000)
		columns = append(columns, input{s.label, func() race { return socketWriteRace(s.messages()) }})
	}
	return suite{"write-socket", "Writing messages to a loopback socket; the writer's time alone", columns, []ratio{
		versus("BufferMessage", "bufio.Writer"), versus("WriteMessage", "bufio.Writer+Flush", "net.Buffers"),
		versus(wrappedSocket, "bufio.Writer+Flush"),
	}}
}

func socketWriteRace(messages []message.Message) race {
	l := newLoopback()
	near, far := l.roomyPair()
	buf := make([]byte, 2*burstLen)
	// A reader on a goroutine of its own would make the figures depend on how often it
	// falls asleep. So each burst is written, and then read while the clock is stopped.
	writing := func(name string, write func([]message.Message)) contender {
		var writing time.Duration
		return contender{name: name, run: func() (sum int) {
			writing = 0
			for rest := messages; len(rest) > 0; {
				count, size := 0, 0
				for ; count < len(rest) && size < burstLen; count++ {
					size += message.HeaderLen + len(rest[count].Content)
				}
				start := time.Now()
				write(rest[:count])
				writing += time.Since(start)
				sum += must(io.ReadFull(far, buf[:size])) + int(buf[size-1])
				rest = rest[count:]
			}
			return sum
		}, figure: func() time.Duration { return writing / time.Duration(len(messages)) }}
	}
	wrapped := stream.NewWriter(struct{ net.Conn }{near})
	return race{len(messages), append(bufferingWriters(near, writing),
		writing(wrappedSocket, func(burst []message.Message) { writeEach(wrapped, burst) }),
		writing("net.Buffers", func(burst []message.Message) { writeVectored(near, burst) }),
	), l.close}
}

// A Writer cannot make a vectored write through a wrapper, so it copies instead.
const wrappedSocket = "WriteMessage, wrapped socket"

// bufferingWriters returns our Writer and bufio's, each with and without a flush
// for every message. writing makes a contender of a function that writes messages.
func bufferingWriters(out io.Writer, writing func(name string, write func([]message.Message)) contender) []contender {
	w := stream.NewWriter(out)
	all := []contender{
		writing("BufferMessage", func(messages []message.Message) { writeBuffered(w, messages) }),
		writing("WriteMessage", func(messages []message.Message) { writeEach(w, messages) }),
	}
	for _, size := range []int{4 << 10, 64 << 10} {
		buffered := bufio.NewWriterSize(out, size)
		all = append(all,
			writing("bufio.Writer", func(messages []message.Message) { writeBufio(buffered, messages) }),
			writing("bufio.Writer+Flush", func(messages []message.Message) {
				for i := range messages {
					writeBufio(buffered, messages[i:i+1])
				}
			}),
		)
	}
	return all
}

func writeContenders(messages []message.Message) []contender {
	out := new(sink)
	// Each format has its own overhead, so the checksum is that all content arrived.
	least := 0
	for _, m := range messages {
		least += 2 + len(m.Content)
	}
	writing := func(name string, write func()) contender {
		return timed(name, func() int { write(); return min(out.taken(), least) })
	}
	all := bufferingWriters(out, func(name string, write func([]message.Message)) contender {
		return writing(name, func() { write(messages) })
	})
	buffered, msgpWriter, netpollWriter := bufio.NewWriterSize(out, 64<<10), msgp.NewWriterSize(out, 64<<10), netpoll.NewWriter(out)
	buf := make([]byte, 0, 2*message.DefaultMaxSize)
	return append(all,
		writing("go-msgio", func() { writeMsgio(buffered, messages) }),
		writing("netpoll", func() { writeNetpoll(netpollWriter, messages) }),
		writing("vtprotobuf", func() { writeProto(out, buf, messages) }),
		writing("msgp", func() { writeMsgp(msgpWriter, messages) }),
		writing("limit: append", func() { writeAppend(out, buf, messages) }),
	)
}

func writeBuffered(w *stream.Writer, messages []message.Message) {
	for _, m := range messages {
		check(w.BufferMessage(m))
	}
	check(w.Flush())
}

func writeEach(w *stream.Writer, messages []message.Message) {
	for _, m := range messages {
		check(w.WriteMessage(m))
	}
}

func appendHeader(dst []byte, class, flag uint8, size int) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, class, flag), uint32(size))
}

// header is outside the functions that use it so that it is not allocated each time.
var header = make([]byte, 0, 6)

func writeBufio(w *bufio.Writer, messages []message.Message) {
	for _, m := range messages {
		w.Write(appendHeader(header, m.Class, m.Flag, len(m.Content)))
		_, err := w.Write(m.Content)
		check(err)
	}
	check(w.Flush())
}

// Like header, these would be allocated on each call if they were local.
var (
	parts   [2][]byte
	buffers net.Buffers
)

// writeVectored makes one writev call for each message, and copies nothing.
func writeVectored(conn net.Conn, messages []message.Message) {
	for _, m := range messages {
		buffers = append(parts[:0], appendHeader(header, m.Class, m.Flag, len(m.Content)), m.Content)
		must(buffers.WriteTo(conn))
	}
}

func writeMsgio(buffered *bufio.Writer, messages []message.Message) {
	w := msgio.NewWriter(buffered)
	for _, m := range messages {
		check(w.WriteMsg(append(append(scratch[:0], m.Class, m.Flag), m.Content...)))
	}
	check(buffered.Flush())
}

func writeNetpoll(w netpoll.Writer, messages []message.Message) {
	gathered := 0
	for _, m := range messages {
		appendHeader(must(w.Malloc(6))[:0], m.Class, m.Flag, len(m.Content))
		must(w.WriteBinary(m.Content))
		gathered += 6 + len(m.Content)
		if gathered >= 4<<10 {
			check(w.Flush())
			gathered = 0
		}
	}
	check(w.Flush())
}

func writeProto(out io.Writer, buf []byte, messages []message.Message) {
	var e pb.Envelope
	for _, m := range messages {
		e.Class, e.Flag, e.Content = uint32(m.Class), uint32(m.Flag), m.Content
		size := e.SizeVT()
		buf = binary.AppendUvarint(buf, uint64(size))
		must(e.MarshalToSizedBufferVT(buf[len(buf) : len(buf)+size]))
		buf = spill(out, buf[:len(buf)+size])
	}
	must(out.Write(buf))
}

func writeMsgp(w *msgp.Writer, messages []message.Message) {
	for _, m := range messages {
		w.WriteUint8(m.Class)
		w.WriteUint8(m.Flag)
		check(w.WriteBytes(m.Content))
	}
	check(w.Flush())
}

// writeAppend has no checks, and passes large content straight on.
func writeAppend(out io.Writer, buf []byte, messages []message.Message) {
	for _, m := range messages {
		buf = appendHeader(buf, m.Class, m.Flag, len(m.Content))
		if len(m.Content) < 4<<10 {
			buf = spill(out, append(buf, m.Content...))
		} else {
			out.Write(buf)
			out.Write(m.Content)
			buf = buf[:0]
		}
	}
	must(out.Write(buf))
}

func spill(out io.Writer, buf []byte) []byte {
	if len(buf) < 8<<10 {
		return buf
	}
	out.Write(buf)
	return buf[:0]
}
