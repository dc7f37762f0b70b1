package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

const (
	players     = 100
	contentLen  = 64
	oneWrite    = "one Write a message"
	withChannel = "channel+bufio.Writer"
)

func sendSuites() []suite {
	var ticks []input
	for _, perTick := range []int{1, 8, 64} {
		ticks = append(ticks, input{fmt.Sprint(perTick, " a tick"), func() race { return broadcastRace(perTick) }})
	}
	return []suite{
		{"send", "64-byte messages to 100 loopback connections", ticks,
			[]ratio{versus("Broadcast", oneWrite), versus("Broadcast", withChannel)}},
		{"send-bulk", "Bulk data to one loopback connection", []input{
			{"1 KiB", func() race { return bulkRace(1 << 10) }},
			{"256 KiB", func() race { return bulkRace(256 << 10) }},
		}, []ratio{versus("SendContext", "bufio.Writer")}},
		{"ping-pong", "A 64-byte round trip on loopback", []input{
			{"median", func() race { return pingPongRace(50) }},
			{"99th percentile", func() race { return pingPongRace(99) }},
		}, []ratio{versus("Conn", "direct Write")}},
	}
}

// loopback makes connected pairs of sockets, and closes them all at the end.
type loopback struct {
	listener net.Listener
	conns    []net.Conn
}

func newLoopback() *loopback { return &loopback{listener: must(net.Listen("tcp", "127.0.0.1:0"))} }

func (l *loopback) pair() (near, far net.Conn) {
	near, far = must(net.Dial("tcp", l.listener.Addr().String())), must(l.listener.Accept())
	l.conns = append(l.conns, near, far)
	return near, far
}

func (l *loopback) close() {
	l.listener.Close()
	for _, c := range l.conns {
		c.Close()
	}
}

// audience returns n sockets whose far ends count bytes, and a function that
// calls send and then waits until each has got tickLen more.
func (l *loopback) audience(n, tickLen int) (conns []net.Conn, tick func(send func()) int) {
	var arrived sync.WaitGroup
	for range n {
		near, far := l.pair()
		conns = append(conns, near)
		go func() {
			for buf, got := make([]byte, min(tickLen, 256<<10)), 0; ; {
				n, err := far.Read(buf)
				if err != nil {
					return
				}
				got += n
				if got == tickLen {
					got = 0
					arrived.Done()
				}
			}
		}()
	}
	return conns, func(send func()) int {
		arrived.Add(n)
		send()
		arrived.Wait()
		return n * tickLen
	}
}

func broadcastRace(perTick int) race {
	l := newLoopback()
	m := message.Message{Class: 1, Content: randomBytes(newRandom(), contentLen)}
	tickLen := perTick * (message.HeaderLen + contentLen)

	sockets, ourTick := l.audience(players, tickLen)
	var conns []*stream.Conn
	for _, c := range sockets {
		conns = append(conns, stream.NewConn(c))
	}
	direct, directTick := l.audience(players, tickLen)
	sockets, channelTick := l.audience(players, tickLen)
	var channels []chan []byte
	for _, c := range sockets {
		channels = append(channels, make(chan []byte, 1024))
		go pump(channels[len(channels)-1], c)
	}
	ticking := func(name string, tick func(func()) int, broadcast func()) contender {
		send := func() {
			for range perTick {
				broadcast()
			}
		}
		return timed(name, func() int { return tick(send) })
	}
	return race{players * perTick, []contender{
		ticking("Broadcast", ourTick, func() { check(stream.Broadcast(conns, m)) }),
		ticking(oneWrite, directTick, func() {
			wire := must(m.MarshalBinary())
			for _, c := range direct {
				must(c.Write(wire))
			}
		}),
		ticking(withChannel, channelTick, func() {
			wire := must(m.MarshalBinary())
			for _, ch := range channels {
				ch <- wire
			}
		}),
	}, func() {
		for _, ch := range channels {
			close(ch)
		}
		l.close()
	}}
}

// pump is the usual writer goroutine: it flushes when its channel runs dry.
func pump(ch chan []byte, conn net.Conn) {
	w := bufio.NewWriterSize(conn, 64<<10)
	for wire := range ch {
		w.Write(wire)
		if len(ch) == 0 {
			w.Flush()
		}
	}
}

func bulkRace(size int) race {
	l := newLoopback()
	messages := slices.Repeat([]message.Message{{Content: randomBytes(newRandom(), size)}}, 16<<20/size)
	total := len(messages) * (message.HeaderLen + size)
	ours, ourTick := l.audience(1, total)
	theirs, theirTick := l.audience(1, total)
	conn, buffered := stream.NewConn(ours[0]), bufio.NewWriterSize(theirs[0], 64<<10)
	return race{len(messages), []contender{
		timed("SendContext", func() int {
			return ourTick(func() {
				for _, m := range messages {
					check(conn.SendContext(context.Background(), m))
				}
			})
		}),
		timed("bufio.Writer", func() int { return theirTick(func() { writeBufio(buffered, messages) }) }),
	}, l.close}
}

const trips = 2000

// pinging makes a contender whose figure is a percentile of its round trips.
func pinging(name string, percentile int, trip func() int) contender {
	times := make([]time.Duration, trips)
	return contender{name: name, run: func() (sum int) {
		for i := range times {
			start := time.Now()
			sum += trip()
			times[i] = time.Since(start)
		}
		return sum
	}, figure: func() time.Duration {
		slices.Sort(times)
		return times[trips*percentile/100]
	}}
}

// echoViews sends back whatever conn reads, until it ends.
func echoViews(conn *stream.Conn) error {
	for m, err := range conn.Views() {
		if err == nil {
			err = conn.Send(m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// roundTrip returns a function that sends m on socket and waits for its echo.
func roundTrip(socket net.Conn, m message.Message) func() int {
	client := stream.NewConn(socket)
	return func() int {
		check(client.Send(m))
		return len(must(client.ReadMessage()).Content)
	}
}

// pingPongRace has both ends of a connection use the contender.
func pingPongRace(percentile int) race {
	l := newLoopback()
	m := message.Message{Class: 1, Content: randomBytes(newRandom(), contentLen)}
	near, far := l.pair()
	go echoViews(stream.NewConn(far))
	directNear, directFar := l.pair()
	wire := must(m.MarshalBinary())
	go func() {
		for buf := make([]byte, len(wire)); ; directFar.Write(buf) {
			if _, err := io.ReadFull(directFar, buf); err != nil {
				return
			}
		}
	}()
	return race{trips, []contender{
		pinging("Conn", percentile, roundTrip(near, m)),
		pinging("direct Write", percentile, func() int {
			must(directNear.Write(wire))
			return must(io.ReadFull(directNear, wire)) - message.HeaderLen
		}),
	}, l.close}
}
