package stream_test

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// The tests run every way to read on the same input, for messages and packets alike.

type item[T any] interface{ Clone() T }

type puller[T any] struct {
	read  func() (T, error)
	views func(yield func(T, error) bool)
}

type pusher[T any] interface {
	Feed([]byte, func(T) error) error
	Close() error
}

// A codec makes readers and decoders of T with some limit.
type codec[T item[T]] struct {
	pull    func(io.Reader) puller[T]
	push    func() pusher[T]
	content func(T) []byte
}

func messageCodec(limit int) codec[message.Message] {
	return codec[message.Message]{
		func(src io.Reader) puller[message.Message] {
			r := stream.NewReader(src)
			if limit != message.DefaultMaxSize {
				r.SetMaxSize(limit)
			}
			return puller[message.Message]{r.ReadMessage, r.Views()}
		},
		func() pusher[message.Message] {
			d := new(stream.Decoder)
			if limit != message.DefaultMaxSize {
				d.SetMaxSize(limit)
			}
			return d
		},
		func(m message.Message) []byte { return m.Content },
	}
}

func packetCodec(t wiretest.TB, l stream.Layout, limit int) codec[stream.Packet] {
	return codec[stream.Packet]{
		func(src io.Reader) puller[stream.Packet] {
			r, err := stream.NewPacketReader(src, l)
			wiretest.NoError(t, err)
			r.SetMaxSize(limit)
			return puller[stream.Packet]{r.ReadPacket, r.Views()}
		},
		func() pusher[stream.Packet] {
			d, err := stream.NewPacketDecoder(l)
			wiretest.NoError(t, err)
			d.SetMaxSize(limit)
			return d
		},
		func(p stream.Packet) []byte { wiretest.Clipped(t, p.Header); return p.Content },
	}
}

var defaultCodec = messageCodec(message.DefaultMaxSize)

// decode reads wire in every way, whole and in chunks of those sizes, checks that
// they all agree, and returns the result. A clean end is a nil error.
func (c codec[T]) decode(t wiretest.TB, wire []byte, sizes ...int) ([]T, error) {
	t.Helper()
	want, wantErr := c.owned(t, &wiretest.Source{Chunks: [][]byte{wire}})
	agree := func(got []T, err error) {
		t.Helper()
		wiretest.Equal(t, want, got)
		if err != nil || wantErr != nil {
			wiretest.Fails(t, err, wiretest.Cause(t, wantErr))
			wiretest.Equal(t, wantErr.Error(), err.Error())
		}
	}
	chunks := wiretest.Split(wire, sizes...)
	for _, timeouts := range []bool{false, true} {
		agree(c.owned(t, &wiretest.Source{Chunks: chunks, Timeouts: timeouts}))
		agree(c.borrowed(t, &wiretest.Source{Chunks: chunks, Timeouts: timeouts}))
	}
	agree(c.pushed(t, chunks, false))
	agree(c.pushed(t, chunks, true))
	return want, wantErr
}

func (c codec[T]) owned(t wiretest.TB, src io.Reader) (got []T, err error) {
	for r := c.pull(src); ; {
		switch v, err := r.read(); {
		case err == nil:
			wiretest.Clipped(t, c.content(v))
			got = append(got, v)
		case err == io.EOF:
			return got, nil
		case !errors.Is(err, os.ErrDeadlineExceeded):
			_, again := r.read()
			wiretest.ErrorIs(t, again, err)
			return got, err
		}
	}
}

// borrowed also breaks out of the loop, and reads inside it, now and then.
func (c codec[T]) borrowed(t wiretest.TB, src io.Reader) (got []T, last error) {
	r := c.pull(src)
	for resume := true; resume; {
		resume, last = false, nil
		for v, err := range r.views {
			wiretest.NoError(t, last)
			if last = err; err != nil {
				resume = errors.Is(err, os.ErrDeadlineExceeded)
				continue
			}
			wiretest.Clipped(t, c.content(v))
			if got = append(got, v.Clone()); len(got)%5 == 0 {
				resume = true
				break
			} else if len(got)%5 == 2 {
				if v, err := r.read(); err == nil {
					got = append(got, v)
				}
			}
		}
	}
	return got, last
}

// pushed overwrites each chunk once it is fed. With refuse, the callback fails
// on every third item.
func (c codec[T]) pushed(t wiretest.TB, chunks [][]byte, refuse bool) (got []T, err error) {
	d, refusal := c.push(), errors.New("not now")
	take := func(v T) error {
		wiretest.Clipped(t, c.content(v))
		if got = append(got, v.Clone()); refuse && len(got)%3 == 0 {
			return refusal
		}
		return nil
	}
	for _, chunk := range chunks {
		chunk = slices.Clone(chunk)
		err = d.Feed(chunk, take)
		wiretest.Scribble(chunk)
	}
	for err == refusal {
		err = d.Feed(nil, take)
	}
	if err != nil {
		wiretest.ErrorIs(t, d.Close(), err)
	}
	return got, d.Close()
}
