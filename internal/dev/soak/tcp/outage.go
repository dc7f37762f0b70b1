package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/gamewire/gamewire/stream/peer"
)

// maxOutage is how long the last player may take to be back, once all have been cut off.
const maxOutage = 10 * time.Second

// cutListener can reset all the connections that it has accepted.
type cutListener struct {
	*net.TCPListener
	mu    sync.Mutex
	conns []*net.TCPConn
}

func (l *cutListener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns = append(l.conns, conn)
	return conn, nil
}

// cut accepts nothing until it has reset them all, so that the players return together.
func (l *cutListener) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	var closing sync.WaitGroup
	for _, conn := range l.conns {
		conn.SetLinger(0) // closing then destroys what the socket's buffers hold
		closing.Go(func() { conn.Close() })
	}
	closing.Wait()
	l.conns = nil
}

// runOutage soaks sessions that resume. It fills a server to its MaxConns, and cuts every socket
// while the players send.
func runOutage(c config, r *result) error {
	g := &game{config: c, result: r}
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	listener := &cutListener{TCPListener: tcp}
	ctx, cancel := context.WithTimeout(context.Background(), c.duration+maxOutage+c.grace)
	server := g.newServer()
	server.Config.MaxConns = c.conns
	server.ResumeWindow = c.window
	var serving sync.WaitGroup
	defer serving.Wait()
	defer cancel()
	serving.Go(func() {
		loop := server.Start(ctx, listener)
		for loop.Drain() == nil {
			time.Sleep(c.tick / 10)
		}
	})

	var bots []*bot
	for id := range c.conns {
		b := g.newBot(id)
		b.client.Redial = func(ctx context.Context) (net.Conn, error) {
			b.dials.Add(1)
			return new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
		}
		socket, err := b.client.Redial(ctx)
		if err == nil {
			err = b.client.Connect(ctx, socket)
		}
		if err != nil {
			return err
		}
		bots = append(bots, b)
	}
	var playing sync.WaitGroup
	for id, b := range bots {
		playing.Go(func() {
			time.Sleep(c.tick * time.Duration(id) / time.Duration(c.conns)) // so that the cut meets every stage of a burst
			if err := b.play(ctx); err != nil {
				g.fail(fmt.Errorf("player %d: %w", id, err))
			}
		})
	}
	time.Sleep(c.duration / 2)
	start := time.Now()
	listener.cut()
	for slices.ContainsFunc(bots, (*bot).isAway) && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	r.outage = time.Since(start)
	playing.Wait()

	if joins, lefts := g.joins.Load(), g.lefts.Load(); joins != int64(c.conns) || lefts != 0 {
		g.fail(fmt.Errorf("of %d players, %d joined and %d left", c.conns, joins, lefts))
	}
	for _, b := range bots {
		r.redials += b.dials.Load() - 1
		playing.Go(func() {
			// Each call proves a session that goes on, even if the cut came after its last burst.
			_, err := peer.Call(ctx, b.client, Count{})
			if err := errors.Join(err, b.client.Close()); err != nil {
				g.fail(err)
			}
			r.healthy.Add(1)
		})
	}
	playing.Wait()
	return errors.Join(g.failures...)
}

// isAway reports whether the bot has yet to come back from the cut, and still may.
func (b *bot) isAway() bool {
	return b.client.Context().Err() == nil && (b.dials.Load() < 2 || b.client.Reconnecting())
}
