package stream_test

import (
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
	wiretest.Allocs(t, 0, func() {
		stream.SendValue(c, path)
		stream.BroadcastValue(conns, scores)
		io.ReadFull(peer, received)
	})
}
