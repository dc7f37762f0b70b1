package session

import (
	"context"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func queueFollowsModel(t *rapid.T) {
	type entry struct{ number, bytes int }
	var (
		limit  = 256 * rapid.IntRange(1, 60).Draw(t, "limit")
		q      = newQueue(limit, unlimited)
		want   []entry
		pushes int
	)
	push := func(e Event, bytes int) {
		waiting := 0
		for _, w := range want {
			waiting += w.bytes
		}
		pushes++
		e.Player.serial = uint64(pushes)
		fits := bytes == 0 || waiting == 0 || waiting+bytes <= limit
		wiretest.Equal(t, fits, q.push(&e) == 0)
		if fits {
			want = append(want, entry{pushes, bytes})
		}
	}
	t.Repeat(map[string]func(*rapid.T){
		"frames": func(t *rapid.T) {
			size := rapid.SampledFrom([]int{0, 1, 255}).Draw(t, "size")
			f := rapid.SampledFrom([]frame.Frame{
				frame.Data{Payload: make([]byte, size)}, frame.Raw{Payload: make([]byte, size)}, frame.Text{Body: strings.Repeat("x", size)},
			}).Draw(t, "frame")
			for range rapid.IntRange(1, 10).Draw(t, "count") {
				push(Event{Kind: Received, Frame: f}, 256+size)
			}
		},
		"roster": func(t *rapid.T) { push(Event{Kind: rapid.SampledFrom([]Kind{Joined, Left}).Draw(t, "kind")}, 0) },
		"drain some": func(t *rapid.T) {
			left := rapid.IntRange(1, 12).Draw(t, "count")
			for e, err := range q.drain {
				wiretest.NoError(t, err)
				wiretest.Equal(t, want[0].number, int(e.Player.serial))
				want = want[1:]
				if left--; left == 0 {
					return
				}
			}
			wiretest.Equal(t, 0, len(want))
		},
	})
}

func TestDrainEndsUnderAFlood(t *testing.T) {
	q, taken := newQueue(1, unlimited), 0
	q.push(&Event{Kind: Joined})
	q.push(&Event{Kind: Joined})
	for range q.drain {
		taken++
		q.push(&Event{Kind: Left})
	}
	wiretest.Equal(t, 2, taken)

	// Another receiver takes the second event meanwhile.
	for e := range q.drain {
		wiretest.Equal(t, Left, e.Kind)
		q.pop()
	}
}

func TestAQueueHoldsNoMoreThanItsLimitAndGivesItBack(t *testing.T) {
	const frames = 20_000
	before, q := wiretest.LiveHeap(), newQueue(257*frames, 8<<10)
	for q.push(&Event{Kind: Received, Frame: must(frame.Parse([]byte{2, 1}))}) == 0 {
	}
	within(t, "bytes of heap when full", wiretest.LiveHeap()-before, 50*frames, 257*frames)
	taken := 0
	for range q.drain {
		taken++
	}
	within(t, "bytes of heap when empty", max(wiretest.LiveHeap()-before, 0), 0, 256<<10)
	wiretest.Equal(t, frames, taken)

	q.push(&Event{Kind: Received, Frame: frame.Data{Payload: make([]byte, 1<<20)}})
	q.pop()
	within(t, "bytes of heap after a large frame", max(wiretest.LiveHeap()-before, 0), 0, 256<<10)
	runtime.KeepAlive(q)
}

func TestEveryReceiverWakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, results := newQueue(1, unlimited), make(chan error, 6)
		var receivers sync.WaitGroup
		for range 6 {
			receivers.Go(func() { _, err := q.receive(t.Context()); results <- err })
		}
		synctest.Wait()
		for range 3 {
			q.push(&Event{Kind: Joined})
		}
		for range 3 {
			wiretest.NoError(t, <-results)
		}
		q.close(io.EOF)
		for range 3 {
			wiretest.ErrorIs(t, <-results, io.EOF)
		}
	})
}

// Two pushes can leave one token, while two receivers are about to wait.
func TestPopPassesTheTokenOn(t *testing.T) {
	q := newQueue(1, unlimited)
	q.push(&Event{Kind: Joined})
	q.push(&Event{Kind: Joined})
	for _, tokens := range []int{1, 0} {
		<-q.wake
		q.pop()
		wiretest.Equal(t, tokens, len(q.wake))
	}
}

func TestReceiveObeysItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(1, unlimited)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := q.receive(ctx)
		wiretest.ErrorIs(t, err, context.DeadlineExceeded)

		// Waiting events neither keep a cancelled loop going nor get lost.
		q.push(&Event{Kind: Joined})
		_, err = q.receive(ctx)
		wiretest.ErrorIs(t, err, context.DeadlineExceeded)
		wiretest.Equal(t, Joined, must(q.receive(t.Context())).Kind)
	})
}
