package stream_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/dev/wiretest/game"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func ExampleSendValue() {
	near, far := net.Pipe()
	client, server := stream.NewConn(near), stream.NewConn(far)
	defer client.Abort()
	defer server.Abort()

	var mux message.Mux[*stream.Conn]
	message.Handle(&mux, func(_ *stream.Conn, say game.Say) error {
		fmt.Printf("%q\n", say.Text)
		return nil
	})

	if err := stream.SendValue(client, game.Say{Text: "hello"}); err != nil {
		fmt.Println(err)
	}
	if m, err := server.ReadMessage(); err == nil {
		mux.Dispatch(server, m)
	}
	// Output: "hello"
}

// counted is a declared message that counts how often it is encoded.
type counted struct {
	game.Say
	encodings *int
}

func (c counted) AppendBinary(dst []byte) ([]byte, error) {
	*c.encodings++
	return c.Say.AppendBinary(dst)
}

func TestValuesGoOutUnderTheirRoute(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		got, both, encodings := readAll(peer), []*stream.Conn{c, c}, 0
		tooLong := game.Say{Text: strings.Repeat("x", 201)}
		wiretest.Fails(t, stream.SendValue(c, tooLong), message.ErrTooLarge)
		wiretest.Fails(t, stream.BroadcastValue(both, tooLong), message.ErrTooLarge)
		wiretest.Fails(t, stream.BroadcastValue(both, game.Path{Points: make([]game.Point, 1<<19)}), message.ErrTooLarge)

		wiretest.NoError(t, stream.SendValue(c, &game.Scores{ByName: map[string]int{"a": 1}}))
		wiretest.NoError(t, stream.BroadcastValue(both, counted{game.Say{Text: "hi"}, &encodings}))
		wiretest.NoError(t, c.Close())
		say := message.Message{Class: 3, Flag: 1, Content: []byte("\x02hi")}
		wiretest.Equal(t, wiretest.Stream(message.Message{Class: 3, Flag: 2, Content: []byte("\x01\x01a\x01\x00\x00\x00")}, say, say), got())
		wiretest.Equal(t, 1, encodings)
	})
}

func TestSendingValuesAllocatesNothing(t *testing.T) {
	near, peer := tcpPair(t)
	c, height := stream.NewConn(near), int16(3)
	defer c.Abort()
	conns, scores := []*stream.Conn{c}, game.Scores{ByName: map[string]int{"a": 1, "b": 2}}
	path := game.Path{Points: []game.Point{{X: 1, Height: &height}, {Y: 2}}}
	received := make([]byte, 2*message.HeaderLen+len(wiretest.Encode(t, path))+len(wiretest.Encode(t, scores)))
	wiretest.Allocs(t, writeAllocs(near, 2), func() {
		stream.SendValue(c, path)
		stream.BroadcastValue(conns, scores)
		io.ReadFull(peer, received)
	})
}

// filler is a declared message whose content is that many copies of its size's low byte.
type filler int

func (filler) WireProtocol() *message.Protocol { return nil }
func (filler) WireRoute() message.Route        { return message.Route{Class: 9, Flag: 9} }

func (n filler) AppendBinary(dst []byte) ([]byte, error) {
	for range n {
		dst = append(dst, byte(n))
	}
	return dst, nil
}

// sendSizes sends small values around one of that size and
// one that is refused. It returns the stream that must result.
func sendSizes(t *testing.T, size filler, send func(message.Declared) error) []byte {
	t.Helper()
	var want []message.Message
	for _, n := range []filler{3, 100, 100, 0, 20, size, 5, size, 1} {
		wiretest.NoError(t, send(n))
		wiretest.Fails(t, send(game.Say{Text: strings.Repeat("x", 201)}), message.ErrTooLarge)
		want = append(want, message.Message{Class: 9, Flag: 9, Content: bytes.Repeat([]byte{byte(n)}, int(n))})
	}
	return wiretest.Stream(want...)
}

func TestValuesOfAnySizeArriveWhole(t *testing.T) {
	for _, size := range []filler{7, 97, 139, 4095, 4096, 4097, 5000, 70_000} {
		var out bytes.Buffer
		w := stream.NewWriter(&out)
		want := sendSizes(t, size, func(v message.Declared) error { return stream.BufferValue(w, v) })
		wiretest.NoError(t, w.Flush())
		wiretest.Equal(t, want, out.Bytes())

		onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
			want := sendSizes(t, size, func(v message.Declared) error { return stream.SendValue(c, v) })
			got := readAll(peer)
			wiretest.NoError(t, c.Close())
			wiretest.Equal(t, want, got())
		})
	}
}

func TestABufferedValueKeepsToTheSizeLimit(t *testing.T) {
	var out bytes.Buffer
	w := stream.NewWriter(&out)
	w.SetMaxSize(4)
	wiretest.Fails(t, stream.BufferValue(w, filler(5)), message.ErrTooLarge)
	wiretest.NoError(t, stream.BufferValue(w, filler(1)))
	wiretest.NoError(t, w.Flush())
	wiretest.Equal(t, "\x09\x09\x01\x00\x00\x00\x01", out.String())
}

func TestBufferValueDoesNotAllocate(t *testing.T) {
	w := stream.NewWriter(io.Discard)
	wiretest.Allocs(t, 0, func() {
		stream.BufferValue(w, filler(200))
		w.Flush()
	})
}

func ExampleBufferValue() {
	var out bytes.Buffer
	w := stream.NewWriter(&out)
	if err := stream.BufferValue(w, game.Say{Text: "hi"}); err != nil {
		fmt.Println(err)
	}
	fmt.Println(w.Flush(), out.Bytes())
	// Output: <nil> [3 1 3 0 0 0 2 104 105]
}
