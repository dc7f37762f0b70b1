package stream_test

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// heldCount values are measured together, to drown the runtime's own allocations.
const heldCount = 100

// holdsUnder fails the test unless what build returns keeps under limit bytes alive.
func holdsUnder[T any](t *testing.T, limit int, build func() T) {
	t.Helper()
	manyHoldUnder(t, heldCount, limit, build)
}

// manyHoldUnder is holdsUnder for a given number of values.
func manyHoldUnder[T any](t *testing.T, count, limit int, build func() T) {
	t.Helper()
	kept := make([]T, count)
	before := wiretest.LiveHeap()
	for i := range kept {
		kept[i] = build()
	}
	if each := (wiretest.LiveHeap() - before) / len(kept); each >= limit {
		t.Errorf("each holds %d bytes, want under %d", each, limit)
	}
	runtime.KeepAlive(kept)
	runtime.KeepAlive(build) // or freeing its inputs would hide a leak
}

func ignore(message.Message) error { return nil }

func TestIdleStreamsAreSmall(t *testing.T) {
	for _, messages := range [][]message.Message{sized(1 << 20), sized(slices.Repeat([]int{30}, 1000)...)} {
		wire := wiretest.Stream(messages...)
		holdsUnder(t, 1024, func() *stream.Reader {
			r := stream.NewReader(bytes.NewReader(wire))
			for range messages {
				_, err := r.ReadMessage()
				wiretest.NoError(t, err)
			}
			return r
		})
		holdsUnder(t, 1024, func() *stream.Decoder {
			d := new(stream.Decoder)
			wiretest.NoError(t, d.Feed(wire[:len(wire)-9], ignore))
			wiretest.NoError(t, d.Feed(wire[len(wire)-9:], ignore))
			return d
		})
		holdsUnder(t, 1024, func() *stream.Writer {
			w := stream.NewWriter(io.Discard)
			for _, m := range messages {
				wiretest.NoError(t, w.BufferMessage(m))
			}
			wiretest.NoError(t, w.Flush())
			return w
		})
		// A timeout inside the next message gives the buffer back too.
		more := slices.Concat(wire, wire[:20])
		holdsUnder(t, 1024, func() *stream.Reader {
			r := stream.NewReader(io.MultiReader(bytes.NewReader(more), iotest.ErrReader(os.ErrDeadlineExceeded)))
			for range r.Views() {
			}
			return r
		})
	}
}

// lastRoom reads wire through Views, and returns the size of the buffer that the
// Reader then waits on.
func lastRoom(wire []byte) (room int) {
	silence := readerFunc(func(p []byte) (int, error) { room = cap(p); return 0, os.ErrDeadlineExceeded })
	for range stream.NewReader(io.MultiReader(bytes.NewReader(wire), silence)).Views() {
	}
	return room
}

func TestMemoryFollowsTheBytesReceived(t *testing.T) {
	large := wiretest.Stream(sized(1 << 20)...)
	for received, most := range map[int]int{7: 256, 300: 5 << 10, 5000: 17 << 10, 70_000: 257 << 10, len(large): 256} {
		if room := lastRoom(large[:received]); room > most {
			t.Errorf("after %d bytes the Reader waits on %d", received, room)
		}
		holdsUnder(t, 2*most+1024, func() *stream.Decoder {
			d := new(stream.Decoder)
			for _, chunk := range wiretest.Split(large[:received], 1460) {
				wiretest.NoError(t, d.Feed(chunk, ignore))
			}
			return d
		})
	}

	// One large message earns the next no more than the usual buffer.
	again := slices.Concat(large, large[:300])
	if room := lastRoom(again); room > 65<<10 {
		t.Errorf("the Reader waits on %d bytes", room)
	}
	holdsUnder(t, 80<<10, func() *stream.Decoder {
		d := new(stream.Decoder)
		d.Feed(again[:1000], ignore)
		d.Feed(again[1000:], ignore)
		return d
	})
}

func TestKeptMessagePinsLittle(t *testing.T) {
	wire := wiretest.Stream(sized(slices.Repeat([]int{16}, 5000)...)...)
	holdsUnder(t, 4096+256, func() (m message.Message) {
		r := stream.NewReader(bytes.NewReader(wire))
		for range 2000 {
			m, _ = r.ReadMessage()
		}
		return m
	})
}

// Copying the partial message on each byte would take hours and terabytes.
func TestLargeMessageByteByByte(t *testing.T) {
	want := sized(1 << 20)
	wire := wiretest.Stream(want...)
	var got []message.Message
	allocated := wiretest.AllocatedBytes(func() {
		m, err := stream.NewReader(iotest.OneByteReader(bytes.NewReader(wire))).ReadMessage()
		wiretest.NoError(t, err)
		got = append(got, m)
		again, err := defaultCodec.owned(t, &wiretest.Source{Chunks: wiretest.Split(wire, 1000), Timeouts: true})
		wiretest.NoError(t, err)
		got = append(got, again...)
		var d stream.Decoder
		for i := range wire {
			d.Feed(wire[i:i+1], func(m message.Message) error { got = append(got, m.Clone()); return nil })
		}
	})
	wiretest.Equal(t, slices.Repeat(want, 3), got)
	limit := 12 << 20
	if wiretest.RaceEnabled {
		limit *= 2 // each view is then a copy, and a sync.Pool drops buffers at random
	}
	if allocated > limit {
		t.Errorf("allocated %d bytes", allocated)
	}
}

func TestAllocations(t *testing.T) {
	messages := sized(slices.Repeat([]int{16, 200, 0, 40}, 250)...)
	wire, src := wiretest.Stream(messages...), new(bytes.Reader)
	chunks := wiretest.Split(wire, 1460)
	r, d, w := stream.NewReader(src), new(stream.Decoder), stream.NewWriter(io.Discard)
	packets, err := stream.NewPacketReader(src, classFlagSize)
	wiretest.NoError(t, err)

	wiretest.Allocs(t, 0, func() {
		src.Reset(wire)
		for range r.Views() {
		}
		src.Reset(wire)
		for range packets.Views() {
		}
		for _, chunk := range chunks {
			d.Feed(chunk, ignore)
		}
		for _, m := range messages {
			w.BufferMessage(m)
		}
		w.WriteMessage(messages[1])
		classFlagSize.Append(wire[:0], stream.Packet{Header: wire[:6], Content: messages[0].Content})
	})
	wiretest.Allocs(t, 30, func() {
		src.Reset(wire)
		for range messages {
			r.ReadMessage()
		}
	})
}

// Whatever the size of the reads, a Reader that waits inside a message holds 64 KiB,
// or eight times what has arrived of that message.
func TestMemoryBoundHoldsAtEveryRead(t *testing.T) {
	messages := sized(1<<20, 70_000, 300_000, 5, 1<<20)
	wire := wiretest.Stream(messages...)
	for _, chunk := range []int{1460, 9000, len(wire)} {
		received, delivered := 0, 0
		src := readerFunc(func(p []byte) (int, error) {
			// The buffer is the part of the message that has arrived, and the room after it.
			if arrived := received - delivered; arrived+cap(p) > max(64<<10+64, 8*arrived) {
				t.Fatalf("with %d bytes of a message, the Reader holds %d", arrived, arrived+cap(p))
			}
			if received == len(wire) {
				return 0, io.EOF
			}
			n := copy(p[:min(len(p), chunk)], wire[received:])
			received += n
			return n, nil
		})
		for m, err := range stream.NewReader(src).Views() {
			wiretest.NoError(t, err)
			delivered += message.HeaderLen + len(m.Content)
		}
		wiretest.Equal(t, len(wire), delivered)
	}
}

func TestLargeBufferIsReturnedThoughMoreHasArrived(t *testing.T) {
	wire := wiretest.Stream(sized(500_000, 1000)...)
	holdsUnder(t, 1024, func() *stream.Reader {
		r := stream.NewReader(bytes.NewReader(wire))
		_, err := r.ReadMessage()
		wiretest.NoError(t, err)
		return r
	})
}
