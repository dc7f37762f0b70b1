package stream_test

import (
	"net"
	"slices"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func TestWriterMakesFewWritesToAConnection(t *testing.T) {
	var writes []int
	w := stream.NewWriter(opaque{write: func(p []byte) (int, error) { writes = append(writes, len(p)); return len(p), nil }})
	for _, m := range sized(slices.Repeat([]int{94}, 1000)...) {
		wiretest.NoError(t, w.BufferMessage(m))
	}
	wiretest.NoError(t, w.Flush())
	for _, m := range sized(64<<10-1, 64<<10) {
		wiretest.NoError(t, w.WriteMessage(m))
	}
	wiretest.Equal(t, []int{65600, 34400, 64<<10 + 5, 6, 64 << 10}, writes)
}

// A bare TCP socket gets large content in a vectored write, behind what is buffered.
func TestWriterOnASocket(t *testing.T) {
	near, far := tcpPair(t)
	received := readAll(far)
	w := stream.NewWriter(near)
	messages := sized(slices.Repeat([]int{10, 4096, 40_000, 0, 30_000, 4095, 65_594, 200_000, 7}, 4)...)
	want := wiretest.Stream(messages...)
	for i, m := range messages {
		if i%4 == 1 {
			wiretest.NoError(t, w.WriteMessage(m))
		} else {
			wiretest.NoError(t, w.BufferMessage(m))
		}
		wiretest.Scribble(m.Content)
	}
	w.SetMaxSize(5000)
	err := w.WriteMessage(sized(5001)[0])
	wiretest.Fails(t, err, message.ErrTooLarge)
	wiretest.Equal(t, int64(len(want)), err.(*message.Error).Offset)
	wiretest.NoError(t, w.Flush())
	near.Close()
	wiretest.Equal(t, want, received())

	wiretest.ErrorIs(t, w.WriteMessage(sized(5000)[0]), net.ErrClosed)
	wiretest.ErrorIs(t, w.BufferMessage(message.Message{}), net.ErrClosed)
}
