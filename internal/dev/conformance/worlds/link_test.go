package worlds

import (
	"errors"
	"slices"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

// A game has two sources, and receivers on links that lose, repeat and reorder.
type game struct {
	pairing
	t     wiretest.TB
	draw  model.Drawer
	rooms [2]room
	// noPlain leaves out the plain snapshots of old recordings, which only Go reads.
	noPlain bool
	// deliver applies a snapshot to a receiver's replica. The interop tests watch it.
	deliver func(r *receiver, data []byte) (uint32, error)
}

type room struct {
	source
	state, want model.Value
}

type receiver struct {
	replica
	viewer snapshot.Viewer
	room   int
	lied   bool // it has acknowledged something that it never applied

	packets []packet // on their way to it
	acks    []uint32 // on their way back
	sent    int      // how many packets it has been sent
	holds   packet   // the last that it applied
}

type packet struct {
	data   []byte
	number int
	want   model.Value
}

func newGame(t wiretest.TB, p pairing, d model.Drawer) *game {
	g := &game{pairing: p, t: t, draw: d, deliver: func(r *receiver, data []byte) (uint32, error) { return r.apply(data) }}
	for i := range g.rooms {
		g.rooms[i] = room{source: p.sender.newSource(), state: d.Value(p.sender.Type)}
		g.tick(i, 1+d.Pick(3))
	}
	return g
}

func (g *game) join() *receiver {
	r := &receiver{replica: g.receiver.newReplica()}
	r.viewer.Patches = g.draw.Pick(4) < 3
	r.holds.want = g.receiver.ValueOf(r.value)
	return r
}

// tick changes a room's state, and publishes it that many times.
func (g *game) tick(index, times int) {
	room := &g.rooms[index]
	room.state = evolve(g.draw, g.sender.Type, room.state)
	room.want = g.expected(g.t, room.state)
	for range times {
		wiretest.NoError(g.t, room.publish(room.state))
	}
}

func (g *game) send(r *receiver) {
	r.sent++
	room := &g.rooms[r.room]
	data := room.append(nil, &r.viewer)
	// No source has sent both plain snapshots and patches.
	if g.draw.Pick(2) == 1 && !g.noPlain && !r.viewer.Patches {
		data = g.sender.asPlain(g.t, data, room.state)
	}
	r.packets = append(r.packets, packet{data, r.sent, room.want})
}

// receive delivers a packet, and checks the law.
func (g *game) receive(r *receiver, p packet) {
	data := slices.Clone(p.data)
	seq, err := g.deliver(r, data)
	wiretest.Scribble(data)
	switch {
	case err == nil && p.number <= r.holds.number:
		g.t.Fatalf("the replica went back from packet %d to %d", r.holds.number, p.number)
	case err == nil:
		r.holds, r.acks = p, append(r.acks, seq)
	case errors.Is(err, snapshot.ErrStale) && (p.number <= r.holds.number || p.want.Equal(r.holds.want)):
	case errors.Is(err, snapshot.ErrNoBaseline) && r.lied:
	default:
		g.t.Fatalf("packet %d after %d, %x: %v", p.number, r.holds.number, p.data, err)
	}
	if got := g.receiver.ValueOf(r.value); !got.Equal(r.holds.want) {
		g.t.Fatalf("after %x (%v)\n got %s\nwant %s", p.data, err, g.receiver.Format(got), g.receiver.Format(r.holds.want))
	}
}

// carry passes on some of what is in flight. Each item may be lost, delayed, or passed
// on and kept to come again.
func carry[T any](d model.Drawer, flight []T, arrive func(T)) []T {
	return slices.DeleteFunc(flight, func(item T) bool {
		fate := d.Pick(8)
		if fate < 5 {
			arrive(item)
		}
		return fate < 4 || fate == 5
	})
}

// step plays one tick for a receiver.
func (g *game) step(r *receiver) {
	switch g.draw.Pick(40) {
	case 39:
		r.room = 1 - r.room
	case 38:
		r.lied = true
		r.viewer.Ack(uint32(g.draw.Pick(100)))
	}
	g.send(r)
	r.packets = carry(g.draw, r.packets, func(p packet) { g.receive(r, p) })
	r.acks = carry(g.draw, r.acks, r.viewer.Ack)
}

// play runs that many ticks, in which up to that many receivers join. Then their links
// mend, and each must catch up.
func (g *game) play(ticks, players int) {
	receivers := []*receiver{g.join()}
	for range ticks {
		for i := range g.rooms {
			if i == 0 || g.draw.Pick(3) == 0 {
				g.tick(i, 1+g.draw.Pick(60)/59*model.OneOf(g.draw, 30, 61, 62, 63))
			}
		}
		if len(receivers) < players && g.draw.Pick(5) == 0 {
			receivers = append(receivers, g.join())
		}
		for _, r := range receivers {
			g.step(r)
		}
	}
	for _, r := range receivers {
		times := 1
		if r.lied {
			times = 64 // until the source has forgotten what the lie was about
		}
		g.tick(r.room, times)
		g.send(r)
		r.lied = false
		g.receive(r, r.packets[len(r.packets)-1])
		wiretest.Equal(g.t, r.sent, r.holds.number)
	}
}
