package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/distance/shooter"
	"github.com/gamewire/gamewire/internal/dev/netpath"
)

// patience is how long the last world may take to arrive.
const patience = 20 * time.Second

var errStalled = errors.New("the client's world stalled")

// A link is a path that is ready for one connection.
type link struct {
	listener net.Listener
	dial     func() (net.Conn, error)
	// traffic returns the IP packets so far, with their headers.
	traffic func() (down, up netpath.Traffic)
}

// A contender connects a server to a client that uses conn, and tells got of each world that
// the client receives. Both ends stop when ctx does.
type contender func(ctx context.Context, g game, listener net.Listener, conn net.Conn, got func(checksum uint32)) (session, error)

// A session is a server and a client that are connected.
type session struct {
	sendTick   func(tick int) error
	sendInputs func(shooter.Inputs) error
	repeats    int // how many earlier commands each Inputs has, in case they were lost
}

// play plays a whole game over a link. It fails unless every world that the client gets is one
// that was sent, in order, and the last one arrives.
func play(g game, connect contender, l link) (result, error) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	conn, err := l.dial()
	if err != nil {
		return result{}, err
	}
	defer conn.Close()
	metered := &meter{Conn: conn}
	received := make(chan receipt, len(g.ticks))
	s, err := connect(ctx, g, l.listener, metered, func(checksum uint32) { received <- receipt{checksum, time.Now()} })
	if err != nil {
		return result{}, err
	}

	time.Sleep(time.Second) // so that the last packets of the handshake are not counted
	before := metered.read(l)
	start := time.Now()
	inputsDone := make(chan error, 1)
	go func() { inputsDone <- sendInputs(g, s, start) }()
	sentAt := make([]time.Time, len(g.ticks))
	for i := range g.ticks {
		time.Sleep(time.Until(start.Add(time.Duration(i) * g.interval)))
		sentAt[i] = time.Now()
		if err := s.sendTick(i); err != nil {
			return result{}, err
		}
	}
	arrivals, err := awaitLast(g, received)
	if err := errors.Join(err, <-inputsDone); err != nil {
		return result{}, err
	}
	r := metered.read(l).since(before, len(g.ticks), time.Since(start))
	r.skipped = len(g.ticks) - len(arrivals)
	r.age = ageOf(sentAt, arrivals)
	r.longestGap = longestGap(arrivals)
	return r, nil
}

// sendInputs sends a command halfway between each two ticks.
func sendInputs(g game, s session, start time.Time) error {
	if !g.hasInputs {
		return nil
	}
	var commands []shooter.Command
	for i := range g.ticks {
		time.Sleep(time.Until(start.Add(time.Duration(i)*g.interval + g.interval/2)))
		commands = append(commands, shooter.Command{DX: 1, Aim: uint8(i)})
		inputs := shooter.Inputs{Seq: uint32(i), ViewTick: uint32(i), Commands: commands[max(i-s.repeats, 0):]}
		if err := s.sendInputs(inputs); err != nil {
			return err
		}
	}
	return nil
}

type receipt struct {
	checksum uint32
	at       time.Time
}

// awaitLast finds the tick of each world that is received, up to the game's last.
func awaitLast(g game, received <-chan receipt) (arrivals []arrival, err error) {
	timeout := time.After(patience)
	for next := 0; next < len(g.ticks); {
		select {
		case r := <-received:
			skipped := slices.IndexFunc(g.ticks[next:], func(t tick) bool { return t.checksum == r.checksum })
			if skipped < 0 {
				return nil, fmt.Errorf("the client got a world that is not that of tick %d or any later one", next)
			}
			arrivals = append(arrivals, arrival{next + skipped, r.at})
			next += skipped + 1
		case <-timeout:
			return nil, fmt.Errorf("%w at tick %d of %d", errStalled, next, len(g.ticks))
		}
	}
	return arrivals, nil
}
