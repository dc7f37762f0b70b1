package main

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

const (
	burst    = 3
	maxQueue = 1 << 20
)

// end is one side of a connection. One goroutine sends and another receives.
type end struct {
	config
	tally          *result
	socket         *net.TCPConn
	conn           *stream.Conn
	rough          *roughSocket // nil on a plain connection
	random         *rand.Rand   // the sender's
	sent, received sequence
	delivered      int64 // bytes
}

func newEnd(c config, r *result, socket *net.TCPConn, id, peer uint32, rough bool) *end {
	e := &end{config: c, tally: r, socket: socket, random: rand.New(rand.NewPCG(uint64(id), 0))}
	e.sent.id, e.received.id = id, peer
	var transport net.Conn = socket
	if rough {
		e.rough = &roughSocket{TCPConn: socket, tally: r}
		transport = e.rough
	}
	e.conn = stream.NewConn(transport)
	e.conn.SetMaxQueue(maxQueue)
	return e
}

// sendBursts returns straight after its last Send, with the queue still full.
func (e *end) sendBursts(ctx context.Context, bursts int) error {
	due := time.Now().Add(time.Duration(e.random.Int64N(int64(e.tick))))
	for range bursts {
		time.Sleep(time.Until(due))
		due = due.Add(e.tick)
		for range burst {
			if err := errors.Join(ctx.Err(), e.send(e.conn, e.sent.next(mixedSize(e.random)))); err != nil {
				return err
			}
		}
	}
	return nil
}

// receive checks messages until count have come. If the connection ends first,
// it returns that error as ended. It takes owned and borrowed messages in turn.
func (e *end) receive(count uint32) (ended, fault error) {
	var kept message.Message
	var keptAt sequence
	for e.received.count < count {
		if e.rough != nil {
			e.socket.SetReadDeadline(time.Now().Add(rand.N(e.tick)))
		}
		var m message.Message
		var err error
		owned := e.received.count%2 == 0
		if owned {
			m, err = e.conn.ReadMessage()
		} else {
			m, err = nextView(e.conn)
		}
		if e.rough != nil && errors.Is(err, os.ErrDeadlineExceeded) {
			e.tally.timeouts.Add(1)
			if e.rough.read.Load() > e.delivered {
				e.tally.timeoutsInside.Add(1)
			}
			continue
		} else if err != nil {
			return err, nil
		}

		if owned {
			// The last owned message must have outlived the reads since.
			if err := keptAt.check(kept); err != nil {
				return nil, errors.Join(errors.New("a kept message changed"), err)
			}
			kept, keptAt = m, e.received
		}
		if err := e.received.check(m); err != nil {
			return nil, err
		}
		e.delivered += int64(message.HeaderLen + len(m.Content))
		e.tally.messages.Add(1)
		e.tally.bytes.Add(int64(len(m.Content)))
	}
	return nil, nil
}

func nextView(conn *stream.Conn) (message.Message, error) {
	for m, err := range conn.Views() {
		return m, err
	}
	return message.Message{}, io.EOF
}

// roughSocket cuts each write into pieces, with pauses that let the peer's read
// deadline fire inside a message. Now and then it stops after a piece, as a socket
// does that is still full at its write deadline.
type roughSocket struct {
	*net.TCPConn
	tally *result
	read  atomic.Int64
}

func (s *roughSocket) Read(p []byte) (int, error) {
	n, err := s.TCPConn.Read(p)
	s.read.Add(int64(n))
	return n, err
}

func (s *roughSocket) Write(p []byte) (int, error) {
	s.tally.splits.Add(1)
	written := 0
	// The first cut often falls inside a header.
	for _, cut := range []int{min(1+rand.IntN(8), len(p)), rand.IntN(len(p) + 1), len(p)} {
		if cut <= written {
			continue
		}
		if written > 0 {
			if rand.IntN(4) == 0 {
				return written, os.ErrDeadlineExceeded
			}
			time.Sleep(rand.N(10 * time.Millisecond))
		}
		n, err := s.TCPConn.Write(p[written:cut])
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
