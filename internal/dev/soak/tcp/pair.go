package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"sync"
	"time"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// role is what befalls a connection.
type role int

const (
	plain      role = iota
	rough           // healthy, under split writes and read deadlines
	overflowed      // the client stalls, and the server's queue overflows
	timedOut        // the client stalls, and the server's send timeout passes
	reset           // the client resets the connection
	cutShort        // the client closes inside a message
)

// roles are dealt out in turn. Those left out are plain.
var roles = [50]role{overflowed, timedOut, reset, reset, cutShort, cutShort,
	rough, rough, rough, rough, rough, rough, rough, rough, rough, rough, rough, rough}

// goroutinesPerPair is the most at once: five of ours, and at each end two of a Conn's.
const goroutinesPerPair = 9

const untilTheEnd = math.MaxUint32

type pair struct {
	id             int
	role           role
	bursts         int
	tally          *result
	client, server *end
}

func newPair(c config, r *result, id int, client, server *net.TCPConn) *pair {
	role, up, down := roles[id%len(roles)], uint32(2*id), uint32(2*id+1)
	return &pair{id, role, int(c.duration / c.tick), r,
		newEnd(c, r, client, up, down, role == rough), newEnd(c, r, server, down, up, role == rough)}
}

func (p *pair) abort() {
	p.client.conn.Abort()
	p.server.conn.Abort()
}

func (p *pair) run(ctx context.Context) error {
	defer p.abort()
	defer context.AfterFunc(ctx, p.abort)()
	play, outcome := p.stayHealthy, &p.tally.healthy
	switch p.role {
	case overflowed, timedOut:
		play, outcome = p.stall, &p.tally.dropped
	case reset, cutShort:
		play, outcome = p.breakOff, &p.tally.broken
	}
	err := play(ctx)
	if ctx.Err() != nil {
		return errors.Join(errors.New("still running when the time was up"), err)
	} else if err == nil {
		outcome.Add(1)
	}
	return err
}

// together runs the jobs at once. The first failure ends the connection, and is the result.
func (p *pair) together(jobs ...func() error) (first error) {
	var running sync.WaitGroup
	var once sync.Once
	for _, job := range jobs {
		running.Go(func() {
			if err := job(); err != nil {
				once.Do(func() { first = err })
				p.abort()
			}
		})
	}
	running.Wait()
	return first
}

// stayHealthy has every message arrive, and then a clean end.
func (p *pair) stayHealthy(ctx context.Context) error {
	total := uint32(p.bursts * burst)
	heard := make(chan struct{})
	return p.together(
		func() error { return p.client.sendBursts(ctx, p.bursts-1) },
		func() error {
			defer close(heard)
			return errors.Join(p.server.receive(total - burst))
		},
		func() error {
			if err := p.server.sendBursts(ctx, p.bursts-1); err != nil {
				return err
			}
			// The last burst is left for Close to deliver.
			<-heard
			if err := p.server.sendBursts(ctx, 1); err != nil {
				return err
			}
			return p.server.conn.Close()
		},
		func() error {
			ended, fault := p.client.receive(untilTheEnd)
			if fault != nil {
				return fault
			} else if got := p.client.received.count; ended != io.EOF || got != total {
				return fmt.Errorf("%d of %d messages came, and then: %w", got, total, ended)
			}
			return p.client.conn.Close()
		},
	)
}

// trouble is the burst at which an unhealthy connection's trouble starts.
func (p *pair) trouble() int { return 1 + p.client.random.IntN(p.bursts/2) }

// stall has the client stop reading. The server must drop it, and what the client
// finds later must be an unbroken run.
func (p *pair) stall(ctx context.Context) error {
	bursts := p.trouble()
	err := p.together(
		func() error { return p.server.sendBursts(ctx, bursts) },
		func() error { return errors.Join(p.client.receive(uint32(bursts * burst))) },
	)
	if err != nil {
		return err
	}
	conn := p.server.conn
	p.server.socket.SetWriteBuffer(32 << 10) // or the system would take megabytes
	if p.role == timedOut {
		conn.SetSendTimeout(2 * p.server.tick)
	}
	for ; err == nil; time.Sleep(time.Millisecond) {
		m := p.server.sent.next(32 << 10)
		if p.role == timedOut {
			err = conn.SendContext(ctx, m)
		} else {
			err = conn.Send(m)
		}
	}
	if _, readErr := conn.ReadMessage(); !errors.Is(err, stream.ErrSlowPeer) || !errors.Is(readErr, stream.ErrSlowPeer) {
		return fmt.Errorf("a stalled reader was not dropped as slow: send: %v; read: %v", err, readErr)
	}
	_, err = receiveRest(p.client)
	return err
}

// breakOff has the client vanish. The server must get an unbroken run and then an
// error, and must not take the client for slow.
func (p *pair) breakOff(ctx context.Context) error {
	bursts := p.trouble()
	return p.together(
		func() error {
			if err := p.client.sendBursts(ctx, bursts); err != nil {
				return err
			}
			if p.role == reset {
				p.client.socket.SetLinger(0)
			} else {
				wire, _ := p.client.sent.next(100).MarshalBinary()
				p.client.conn.AllowAnyFraming()
				if err := p.client.conn.SendEncoded(wire[:1+p.client.random.IntN(len(wire)-1)]); err != nil {
					return err
				}
				time.Sleep(p.client.tick)
			}
			p.client.conn.Abort()
			return nil
		},
		func() error { _, err := receiveRest(p.client); return err },
		func() error {
			ended, err := receiveRest(p.server)
			if p.role == reset && ended == io.EOF {
				return errors.New("a reset passed for a clean end")
			}
			return err
		},
		func() error {
			err := p.server.sendBursts(ctx, p.bursts)
			if errors.Is(err, stream.ErrSlowPeer) {
				return err
			}
			return nil
		},
	)
}

// receiveRest checks what is left of a connection that may end anywhere, and
// returns how it ended.
func receiveRest(e *end) (ended, fault error) {
	ended, fault = e.receive(untilTheEnd)
	for _, wrong := range []error{stream.ErrSlowPeer, message.ErrMalformed, message.ErrTooLarge} {
		if errors.Is(ended, wrong) {
			return ended, ended
		}
	}
	return ended, fault
}
