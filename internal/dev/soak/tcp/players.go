package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
)

const kickText = "as you asked"

// A fate is how a player's connection ends.
type fate int

const (
	leaves   fate = iota
	isKicked      // while it goes on sending
	crashes
	staysToTheEnd // and is told of the shutdown
	fates
)

// seat is the server's state for one player.
type seat struct {
	*peer.Conn
	received sequence
}

// game is two servers: one runs its handlers directly, and one once a tick.
type game struct {
	config
	result       *result
	joins, lefts atomic.Int64
	addresses    [2]string

	mu       sync.Mutex
	failures []error
}

func (g *game) fail(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.result.failed.Add(1) <= 10 { // the first few tell the story
		g.failures = append(g.failures, err)
	}
}

func (g *game) newServer() *peer.Server[*seat] {
	server := peer.NewServer(Protocol, func(c *peer.Conn) (*seat, error) {
		g.joins.Add(1)
		return &seat{Conn: c}, nil
	}, func(*seat, error) { g.lefts.Add(1) })
	server.Config = stream.Config{MaxConns: -1, MaxReadSize: 2 * maxNoise, GracePeriod: g.grace, Logger: slog.New(slog.DiscardHandler)}
	server.PingInterval = 4 * g.tick
	peer.Handle(server, func(s *seat, n Numbered) error {
		if s.received.count == 0 {
			s.received.id = message.NewReader(n.Content[4:]).ReadUint32()
		}
		if err := s.received.check(message.Message(n)); err != nil {
			return peer.Refusal(err.Error())
		}
		return g.echo(s, n)
	})
	peer.Handle(server, func(*seat, KickMe) error { return peer.Refusal(kickText) })
	peer.HandleCallLater(server, func(s *seat, _ Count, reply *peer.Reply[Counted]) {
		go reply.Send(Counted{s.received.count})
	})
	return server
}

// runPlayers soaks stream/peer, and so stream.Serve.
func runPlayers(c config, r *result) error {
	g := &game{config: c, result: r}
	var listeners [2]net.Listener
	for i := range listeners {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		listeners[i], g.addresses[i] = listener, listener.Addr().String()
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.duration+c.grace)
	defer cancel()
	serving, shutDown := context.WithCancel(ctx)
	defer shutDown()
	var running, playing sync.WaitGroup
	running.Go(func() {
		if err := g.newServer().Serve(serving, listeners[0]); err != nil {
			g.fail(err)
		}
	})
	running.Go(func() {
		loop := g.newServer().Start(serving, listeners[1])
		for loop.Drain() == nil {
			time.Sleep(c.tick / 10)
		}
	})

	connected := int64(0)
	for id := range c.conns {
		p, err := g.connect(ctx, id)
		if err != nil {
			g.fail(err)
			break
		}
		connected++
		playing.Add(1)
		running.Go(func() {
			defer p.client.Close()
			err := p.play(ctx)
			playing.Done()
			if err == nil {
				err = p.meet(fate(id/2) % fates)
			}
			if err != nil {
				g.fail(fmt.Errorf("player %d: %w", id, err))
			}
		})
	}
	playing.Wait()
	// Those who stay are the last ones left.
	for ctx.Err() == nil && r.failed.Load() == 0 && r.healthy.Load()+r.broken.Load() < connected {
		time.Sleep(c.tick / 10)
	}
	shutDown()
	running.Wait()
	if joins, lefts := g.joins.Load(), g.lefts.Load(); joins != connected || lefts != connected {
		g.fail(fmt.Errorf("%d players connected, %d joined and %d left", connected, joins, lefts))
	}
	return errors.Join(g.failures...)
}

// bot is one client.
type bot struct {
	*game
	client       *peer.Client
	socket       *net.TCPConn
	dials        atomic.Int64
	sent, echoed sequence
	echoErr      error
	mu           sync.Mutex // guards the last two
}

func (g *game) connect(ctx context.Context, id int) (*bot, error) {
	socket, err := net.Dial("tcp", g.addresses[id%2])
	if err != nil {
		return nil, err
	}
	b := g.newBot(id)
	b.socket = socket.(*net.TCPConn)
	return b, b.client.Connect(ctx, socket)
}

func (g *game) newBot(id int) *bot {
	b := &bot{game: g, client: peer.NewClient(Protocol)}
	b.sent.id, b.echoed.id = uint32(id), uint32(id)
	peer.On(b.client, func(n Numbered) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.echoErr == nil {
			b.echoErr = b.echoed.check(message.Message(n))
		}
		g.result.messages.Add(2)
		g.result.bytes.Add(2 * int64(len(n.Content)))
	})
	return b
}

// play sends bursts. After each, a call must find them all checked and echoed.
func (b *bot) play(ctx context.Context) error {
	random := rand.New(rand.NewPCG(uint64(b.sent.id), 0))
	size := stampLen // the first message tells the server the sequence's ID
	for range b.duration / b.tick {
		for range burst {
			if err := peer.Send(b.client, Numbered(b.sent.next(size))); err != nil {
				return err
			}
			size = mixedSize(random)
		}
		counted, err := peer.Call(ctx, b.client, Count{})
		b.mu.Lock()
		echoed, echoErr := b.echoed.count, b.echoErr
		b.mu.Unlock()
		err = errors.Join(err, echoErr)
		if err != nil {
			return err
		}
		if counted.Messages != b.sent.count || echoed != b.sent.count {
			return fmt.Errorf("of %d messages, %d arrived and %d came back", b.sent.count, counted.Messages, echoed)
		}
		time.Sleep(b.tick)
	}
	return nil
}

// meet ends the connection, and checks what the client is told.
func (b *bot) meet(f fate) error {
	want := &peer.RemoteError{Err: stream.ErrShutdown}
	switch f {
	case leaves:
		defer b.result.healthy.Add(1)
		return b.client.Close()
	case crashes:
		defer b.result.broken.Add(1)
		return errors.Join(b.socket.SetLinger(0), b.socket.Close())
	case isKicked:
		defer b.result.healthy.Add(1)
		want = &peer.RemoteError{Err: peer.ErrKicked, Text: kickText}
		for peer.Send(b.client, KickMe{}) == nil {
			time.Sleep(b.tick / 10)
		}
	default:
		b.result.healthy.Add(1)
	}
	var got *peer.RemoteError
	if err := b.client.Wait(); !errors.As(err, &got) || *got != *want {
		return fmt.Errorf("it ended with %w, not with %w", err, want)
	}
	return nil
}
