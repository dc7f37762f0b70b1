package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
)

type config struct {
	conns    int
	duration time.Duration
	tick     time.Duration // between one sender's bursts
	grace    time.Duration // after duration, until whatever still runs has failed
	window   time.Duration // for runOutage's players to come back in
	// send is Conn.Send, unless a test sabotages it.
	send func(*stream.Conn, message.Message) error
	// echo is peer.Send, unless a test sabotages it.
	echo func(peer.Link, Numbered) error
	// run is runPairs, runPlayers or runOutage.
	run func(config, *result) error
}

type result struct {
	conns                            int
	messages, bytes                  atomic.Int64
	healthy, dropped, broken, failed atomic.Int64
	splits, timeouts, timeoutsInside atomic.Int64

	outage  time.Duration // from the cut until the last player was back
	redials int64

	elapsed       time.Duration
	cpuSeconds    float64
	peakHeap      int64
	before, after usage
}

// soak runs one size. It returns a result even when it fails.
func soak(c config) (*result, error) {
	r := &result{conns: c.conns}
	warmUp(goroutinesPerPair * c.conns)
	r.before = measure()
	stopWatching, start := watchHeap(), time.Now()
	err := c.run(c, r)
	r.elapsed, r.peakHeap = time.Since(start), stopWatching()
	r.cpuSeconds = measure().cpuSeconds - r.before.cpuSeconds

	// The runtime keeps some of its own tables at the largest size they have had.
	allowed := usage{heap: r.before.heap + 256<<10 + 64*int64(c.conns), goroutines: r.before.goroutines}
	r.after = settle(allowed, min(c.grace, 5*time.Second))
	if !r.after.within(allowed) {
		err = errors.Join(err, errors.New("heap or goroutines did not return to their start"))
	}
	return r, err
}

func runPairs(c config, r *result) error {
	pairs, err := connect(c, r)
	if err != nil {
		for _, p := range pairs {
			p.abort()
		}
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.duration+c.grace)
	defer cancel()
	failures := make([]error, 10) // the first few tell the story
	var running sync.WaitGroup
	for _, p := range pairs {
		running.Go(func() {
			if err := p.run(ctx); err != nil {
				n := r.failed.Add(1)
				if n <= int64(len(failures)) {
					failures[n-1] = fmt.Errorf("connection %d: %w", p.id, err)
				}
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

// connect returns the pairs that it has made, even when it fails.
func connect(c config, r *result) (pairs []*pair, err error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	listener.SetDeadline(time.Now().Add(c.grace))
	for id := range c.conns {
		client, err := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
		if err != nil {
			return pairs, err
		}
		server, err := listener.AcceptTCP()
		if err != nil {
			client.Close()
			return pairs, err
		}
		pairs = append(pairs, newPair(c, r, id, client, server))
	}
	return pairs, nil
}
