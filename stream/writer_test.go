package stream_test

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func writerWritesAll(t *rapid.T) {
	var out bytes.Buffer
	var want []byte
	w := stream.NewWriter(&out)
	for _, m := range anyMessages(t) {
		want = append(want, wiretest.Stream(m)...)
		if rapid.Bool().Draw(t, "buffer") {
			wiretest.NoError(t, w.BufferMessage(m))
		} else {
			wiretest.NoError(t, w.WriteMessage(m))
			wiretest.Equal(t, len(want), out.Len())
		}
		wiretest.Scribble(m.Content)
	}
	wiretest.NoError(t, w.Flush())
	wiretest.Equal(t, want, out.Bytes())
}

func TestWriterLimit(t *testing.T) {
	for _, limit := range []int{0, 10, message.DefaultMaxSize, 2 << 20} {
		var out bytes.Buffer
		w, all := stream.NewWriter(&out), sized(limit, limit+1, 0)
		if limit != message.DefaultMaxSize {
			w.SetMaxSize(limit)
		}
		wiretest.NoError(t, w.BufferMessage(all[0]))
		err := w.WriteMessage(all[1])
		wiretest.Fails(t, err, message.ErrTooLarge)
		wiretest.Equal(t, int64(6+limit), err.(*message.Error).Offset)
		wiretest.NoError(t, w.WriteMessage(all[2]))
		wiretest.Equal(t, wiretest.Stream(all[0], all[2]), out.Bytes())
	}
}

func TestWriterGathersSmallMessages(t *testing.T) {
	var writes []int
	w := stream.NewWriter(writerFunc(func(p []byte) (int, error) { writes = append(writes, len(p)); return len(p), nil }))
	for _, m := range sized(append(slices.Repeat([]int{94}, 200), 32<<10)...) {
		wiretest.NoError(t, w.BufferMessage(m))
	}
	wiretest.NoError(t, w.Flush())
	wiretest.NoError(t, w.Flush())
	wiretest.NoError(t, w.WriteMessage(sized(32<<10 - 1)[0]))
	wiretest.Equal(t, []int{16400, 3606, 32 << 10, 32<<10 + 5}, writes)
}

func TestWriterNeverRepeatsOrSkips(t *testing.T) {
	for _, c := range []struct {
		takes       int
		fails, want error
		sizes       []int
	}{
		{3, io.ErrClosedPipe, io.ErrClosedPipe, []int{10}},
		{3, nil, io.ErrShortWrite, []int{10}},
		{3, io.ErrClosedPipe, io.ErrClosedPipe, []int{16_000, 16_000}},
		{3, io.ErrClosedPipe, io.ErrClosedPipe, []int{50_000}},
		{9, io.ErrClosedPipe, io.ErrClosedPipe, []int{50_000}},
	} {
		var out []byte
		failed := false
		w := stream.NewWriter(writerFunc(func(p []byte) (int, error) {
			if !failed && len(out)+len(p) > c.takes {
				failed, p = true, p[:c.takes-len(out)]
				out = append(out, p...)
				return len(p), c.fails
			}
			out = append(out, p...)
			return len(p), nil
		}))
		messages := sized(c.sizes...)
		for _, m := range messages {
			w.BufferMessage(m)
		}
		wiretest.ErrorIs(t, w.Flush(), c.want)
		wiretest.ErrorIs(t, w.BufferMessage(message.Message{}), c.want)
		wiretest.ErrorIs(t, w.WriteMessage(messages[0]), c.want)
		wiretest.ErrorIs(t, w.Flush(), c.want)
		wiretest.Equal(t, wiretest.Stream(messages...)[:c.takes], out)
	}
}
