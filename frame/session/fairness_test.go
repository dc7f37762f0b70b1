package session

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestAFloodNeitherCrowdsOutNorDelaysOthers(t *testing.T) {
	for size, ahead := range map[int]int{0: 32, 1200: 6, 65_000: 1} {
		simulate(t, Config{}, func(t *testing.T, w *world) {
			w.seat(2, 1)
			flooder, other, data := udp("10.0.0.1:1"), udp("10.0.0.1:2"), frame.Frame(frame.Data{Payload: make([]byte, size)})

			// While nobody else needs the queue, one player may have all of it.
			fits := 4 << 20 / (256 + size)
			w.inject(flooder, slices.Repeat([]frame.Frame{data}, fits+5)...)
			wiretest.Equal(t, 5, w.server.Stats().Overflow)

			w.inject(other, data, data, data)
			var places []int
			taken := 0
			for e := range w.server.Drain() {
				if e.Player.ID == 1 {
					places = append(places, taken)
				}
				taken++
			}
			wiretest.Equal(t, 3, len(places))
			wiretest.Equal(t, ahead, places[0])
			wiretest.Equal(t, []int{fits, 8}, []int{taken, int(w.server.Stats().Overflow)})
		})
	}
}

func TestFloodersEndUpWithEqualParts(t *testing.T) {
	q, counts := fairQueue{maxBytes: 90 * 256, share: 256}, map[frame.ID]int{}
	for id := range frame.ID(3) {
		for range 200 {
			q.add(&Event{Kind: Received, Player: Player{ID: id}, Frame: frame.Data{}})
		}
	}
	for q.len > 0 {
		counts[q.take().Player.ID]++
	}
	wiretest.Equal(t, map[frame.ID]int{0: 30, 1: 30, 2: 30}, counts)
}

// fairQueueKeepsItsPromises has three IDs join, send and leave. Each event is
// numbered in its Time.
func fairQueueKeepsItsPromises(t *rapid.T) {
	var (
		q       = fairQueue{maxBytes: 256 * rapid.IntRange(4, 40).Draw(t, "limit"), share: 256 * rapid.IntRange(1, 3).Draw(t, "share")}
		seated  [3]Player
		added   []Event
		taken   []Event
		dropped int
	)
	add := func(kind Kind, p Player, f frame.Frame) {
		e := Event{Kind: kind, Player: p, Frame: f, Time: time.Unix(int64(len(added)), 0)}
		fits := q.bytes+frameSize(f) <= q.maxBytes
		n := q.add(&e)
		added, dropped = append(added, e), dropped+n
		wiretest.Equal(t, fits, n == 0)
		wiretest.Equal(t, true, q.bytes <= q.maxBytes)
	}
	ids := rapid.IntRange(0, len(seated)-1)
	t.Repeat(map[string]func(*rapid.T){
		"join or leave": func(t *rapid.T) {
			if id := ids.Draw(t, "id"); seated[id].Name == "" {
				seated[id] = Player{frame.ID(id), "x", uint64(len(added))}
				add(Joined, seated[id], nil)
			} else {
				add(Left, seated[id], nil)
				seated[id] = Player{}
			}
		},
		"send": func(t *rapid.T) {
			p, size := seated[ids.Draw(t, "id")], rapid.SampledFrom([]int{0, 700}).Draw(t, "size")
			for n := rapid.IntRange(1, 10).Draw(t, "count"); n > 0 && p.Name != ""; n-- {
				add(Received, p, frame.Data{Payload: make([]byte, size)})
			}
		},
		"take": func(t *rapid.T) {
			for n := rapid.IntRange(1, 4).Draw(t, "count"); n > 0 && q.len > 0; n-- {
				taken = append(taken, q.take())
			}
		},
	})
	for q.len > 0 {
		taken = append(taken, q.take())
	}
	wiretest.Equal(t, len(added), len(taken)+dropped)
	wiretest.Equal(t, [3]int{}, [3]int{q.bytes, q.roster, len(q.crowded)})

	// Each player's events keep their order, and so do all joins and leaves.
	latest := map[Player]time.Time{}
	for _, e := range taken {
		wiretest.Equal(t, true, e.Time.After(latest[e.Player]))
		latest[e.Player] = e.Time
	}
	roster := func(events []Event) (times []time.Time) {
		for _, e := range events {
			if e.Kind != Received {
				times = append(times, e.Time)
			}
		}
		return times
	}
	wiretest.Equal(t, roster(added), roster(taken))
}

func TestALeaveWaitsForNoFrameThatWasDropped(t *testing.T) {
	q := fairQueue{maxBytes: 2 * 256, share: 1}
	a, b := Player{ID: 0}, Player{ID: 1}
	for _, e := range []Event{
		{Kind: Received, Player: a, Frame: frame.Data{}},
		{Kind: Received, Player: a, Frame: frame.Data{}},
		{Kind: Left, Player: a},
		{Kind: Received, Player: b, Frame: frame.Data{}},
	} {
		q.add(&e)
	}
	wiretest.Equal(t, []Kind{Received, Left, Received}, []Kind{q.take().Kind, q.take().Kind, q.take().Kind})
}
