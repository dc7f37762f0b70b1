package main

import (
	"context"
	"fmt"
	"iter"
	"net"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
)

// callInterval is the time between one honest player's calls.
const callInterval = time.Second

// honestPlayer acknowledges each snapshot at once, and makes a call now and then.
type honestPlayer struct {
	line                       *line
	snapshots, calls, answered atomic.Int64
	ended                      atomic.Pointer[error] // why the connection did
}

// listen joins and plays until the connection ends.
func (p *honestPlayer) listen() {
	err := p.line.joinWith(control.CanResume) // which a server with no ResumeWindow ignores
	if err == nil {
		err = p.line.listen(func(seq uint32) {
			p.snapshots.Add(1)
			p.line.acknowledge(seq)
		}, func() { p.answered.Add(1) })
	}
	p.ended.Store(&err)
}

// keepCalling makes each kind of call in turn until ctx ends, and at least once.
func (p *honestPlayer) keepCalling(ctx context.Context) {
	requests := []message.Declared{ListRooms{}, Save{Millis: 10}}
	for {
		for _, request := range requests {
			id := p.calls.Add(1)
			p.line.send(encodeCalls(request, uint32(id), 1)) // a failure shows as an unanswered call
			sleep(ctx, callInterval)
		}
		if ctx.Err() != nil {
			return
		}
	}
}

// joinAsNewcomer plays a real client as far as its first state and its first reply.
// Its version differs from the server's, as after an update, so that it takes the
// longer handshake, where it competes with the hostile ones.
func joinAsNewcomer(ctx context.Context, address string, entities int) error {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	client := peer.NewClient(Protocol)
	defer client.Close()
	defer socket.Close() // first, so that the client does not wait for the server's end
	states := make(chan *World, 1)
	peer.OnSnapshot(client, func(world *World, _, _ iter.Seq[snapshot.Entity]) {
		select {
		case states <- world:
		default:
		}
	})
	if err := client.Connect(ctx, &otherVersion{Conn: socket}); err != nil {
		return err
	}
	if _, err := peer.Call(ctx, client, Save{Millis: 10}); err != nil {
		return err
	}
	select {
	case world := <-states:
		if len(world.Entities) != entities {
			return fmt.Errorf("its world has %d entities of %d", len(world.Entities), entities)
		}
		return nil
	case <-ctx.Done():
		return fmt.Errorf("it got no state: %w", ctx.Err())
	}
}

// otherVersion replaces a client's Hello with one that has another digest.
type otherVersion struct {
	net.Conn
	greeted bool
}

func (c *otherVersion) Write(p []byte) (int, error) {
	if c.greeted {
		return c.Conn.Write(p)
	}
	c.greeted = true
	// The first write is the whole Hello, and no more: the client then waits for an answer.
	if _, err := c.Conn.Write(encodeHello("another version")); err != nil {
		return 0, err
	}
	return len(p), nil
}
