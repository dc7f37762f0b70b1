package main

import (
	"context"
	"net"
	"sync"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func serveSuites() []suite {
	return []suite{{"serve", "The median round trip on loopback, with and without Serve's limits", []input{
		{"64 B", func() race { return serveRace(64) }},
		{"1 KiB", func() race { return serveRace(1 << 10) }},
		{"16 KiB", func() race { return serveRace(16 << 10) }},
	}, []ratio{versus("Serve", "bare Conn")}}}
}

// serveRace runs the same handler under Serve and on a Conn of its own.
func serveRace(size int) race {
	l, listener := newLoopback(), must(net.Listen("tcp", "127.0.0.1:0"))
	m := message.Message{Class: 1, Content: randomBytes(newRandom(), size)}
	near, far := l.pair()
	go echoViews(stream.NewConn(far))

	// The rate limit does all of its work, but is too high to make the test wait.
	config := stream.Config{ReadRate: 1<<31 - 1}
	ctx, shutDown := context.WithCancel(context.Background())
	var server sync.WaitGroup
	server.Go(func() { check(stream.Serve(ctx, listener, config, echoViews)) })
	served := must(net.Dial("tcp", listener.Addr().String()))

	return race{trips, []contender{
		pinging("Serve", 50, roundTrip(served, m)),
		pinging("bare Conn", 50, roundTrip(near, m)),
	}, func() {
		l.close()
		served.Close()
		shutDown()
		server.Wait()
	}}
}
