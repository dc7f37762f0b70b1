package main

import (
	"bufio"
	"io"
	"net"
	"time"

	"github.com/gamewire/gamewire/message"
)

// socketReadSuites show what giving the buffer back, and growing it only as bytes
// arrive, costs when each read is a system call.
func socketReadSuites(ratios []ratio) []suite {
	columns := func(readerAlone bool) []input {
		column := func(s sizeRange, burst int) input {
			return input{s.label, func() race { return socketReadRace(s.messages(), burst, readerAlone) }}
		}
		all := []input{column(sizeRange{"8-256 B, 1,460 B a read", 8, 256, 3000}, 1460)}
		for _, s := range []sizeRange{streamSizes[2], otherSizes[3], streamSizes[3], otherSizes[4]} {
			s.count /= 2
			all = append(all, column(s, burstLen))
		}
		return all
	}
	return []suite{
		{"read-socket", "Messages through a loopback socket, with the time of both ends", columns(false), ratios},
		{"read-socket-alone", "The same, with the reader's time alone", columns(true), ratios},
	}
}

func socketReadRace(messages []message.Message, burst int, readerAlone bool) race {
	l := newLoopback()
	near, far := l.roomyPair()
	wire, src := encodeAll(messages, message.Message.AppendBinary), &socketSource{near: near, far: far, burst: burst}
	from := func() io.Reader {
		src.unsent = wire
		return src
	}
	loopBuffer, buffered := make([]byte, 64<<10), bufio.NewReader(nil)
	all := []contender{
		timed("Views", func() int { return readViews(from()) }),
		timed("Feed", func() int { return readFeed(from(), loopBuffer) }),
		timed("ReadMessage", func() int { return readOwned(from()) }),
		timed("ReadFull+make", func() int { buffered.Reset(from()); return readFull(buffered) }),
	}
	all = append(all, bufioContenders(messages, from)...)
	all = append(all, pushers(from, loopBuffer, newMessageWalker)...)
	if readerAlone {
		for i, c := range all {
			all[i] = src.withoutSending(c, len(messages))
		}
	}
	return race{len(messages), all, l.close}
}

// burstLen is about how much is written to a socket before any of it is read.
const burstLen = 96 << 10

// roomyPair returns a pair of sockets whose buffers hold a whole burst.
func (l *loopback) roomyPair() (near, far net.Conn) {
	near, far = l.pair()
	check(near.(*net.TCPConn).SetWriteBuffer(4 * burstLen))
	check(far.(*net.TCPConn).SetReadBuffer(4 * burstLen))
	return near, far
}

// socketSource reads a stream through a real socket. A sender on a goroutine of its
// own would be the bottleneck, and would hide any difference between readers. So
// Read itself sends the next burst when the socket is empty, and notes how long
// that took.
type socketSource struct {
	near, far net.Conn
	burst     int
	unsent    []byte
	inFlight  int
	sending   time.Duration
}

func (s *socketSource) Read(p []byte) (int, error) {
	if s.inFlight == 0 {
		if len(s.unsent) == 0 {
			return 0, io.EOF
		}
		start := time.Now()
		s.inFlight = must(s.near.Write(s.unsent[:min(len(s.unsent), s.burst)]))
		s.unsent = s.unsent[s.inFlight:]
		s.sending += time.Since(start)
	}
	n, err := s.far.Read(p)
	s.inFlight -= n
	return n, err
}

// withoutSending returns c with the time that s spends sending taken out of its figure.
func (s *socketSource) withoutSending(c contender, ops int) contender {
	var reading time.Duration
	return contender{name: c.name, run: func() int {
		start, sentBefore := time.Now(), s.sending
		sum := c.run()
		reading = time.Since(start) - (s.sending - sentBefore)
		return sum
	}, figure: func() time.Duration { return reading / time.Duration(ops) }}
}
