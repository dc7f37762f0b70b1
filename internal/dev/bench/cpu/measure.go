//go:build linux

package main

import (
	"errors"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/cpu/game"
)

// patience is how long one step of joining may take.
const patience = 20 * time.Second

// settings say how each row is run.
type settings struct {
	node           string
	warmUp, length time.Duration
}

// result is one run of one row.
type result struct {
	core      float64 // the share of one core that the server used
	perUpdate time.Duration
	ticks     float64 // the share of the game's ticks that the players got
	inputs    float64 // the share of the game's inputs that the server handled
	bytes     float64 // of an update, with its headers
	peakMiB   int
}

// sample is all the counters at one moment.
type sample struct {
	at      time.Time
	cpu     time.Duration
	handled int64
	traffic
}

func takeSample(server *child, players *load) (s sample, err error) {
	var inputsErr, cpuErr, playerErr error
	s.handled, inputsErr = server.inputs()
	s.at = time.Now()
	s.cpu, cpuErr = server.cpu()
	s.traffic, playerErr = players.traffic()
	return s, errors.Join(inputsErr, cpuErr, playerErr)
}

func measure(r row, s settings) (result, error) {
	server, err := startChild(r, s.node)
	if err != nil {
		return result{}, err
	}
	players := new(load)
	defer players.stop()
	defer server.stop() // first, or it would log each player's reset
	go players.run()
	for range r.players {
		p, err := join(r.server, server.address)
		if err != nil {
			return result{}, err
		}
		players.add(p)
	}
	time.Sleep(4 * game.Tick) // for the last handshakes
	if _, err := server.inputs(); err != nil {
		return result{}, err
	}
	players.play()

	time.Sleep(s.warmUp)
	first, err := takeSample(server, players)
	if err != nil {
		return result{}, err
	}
	time.Sleep(s.length)
	last, err := takeSample(server, players)
	if err != nil {
		return result{}, err
	}
	updates := last.updates - first.updates
	if updates == 0 {
		return result{}, errors.New("no player got an update")
	}
	peakMiB, err := server.peakMiB()
	cpu := last.cpu - first.cpu
	seconds := last.at.Sub(first.at).Seconds()
	due := seconds * game.TickRate * float64(r.players)
	return result{
		core:      cpu.Seconds() / seconds,
		perUpdate: cpu / time.Duration(updates),
		ticks:     float64(updates) / due,
		inputs:    float64(last.handled-first.handled) / due,
		bytes:     float64(last.bytes-first.bytes) / float64(updates),
		peakMiB:   peakMiB,
	}, err
}
