package stream_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/accept"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/internal/resume"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// These test what Serve and Conn offer to package peer.

// serveOneClient returns a client's socket to a server with that handler.
func serveOneClient(t *testing.T, config stream.Config, handle func(*stream.Conn) error) net.Conn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	wiretest.NoError(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	config.Logger = slog.New(slog.DiscardHandler)
	go func() { stopped <- stream.Serve(ctx, listener, config, handle) }()
	socket, err := net.Dial("tcp", listener.Addr().String())
	wiretest.NoError(t, err)
	socket.SetDeadline(time.Now().Add(time.Minute))
	t.Cleanup(func() {
		socket.Close()
		cancel()
		wiretest.NoError(t, <-stopped)
	})
	return socket
}

func TestAHandlerCanPutARelayBeneathItsConn(t *testing.T) {
	first, large := message.Message{Class: 1, Content: []byte("first")}, message.Message{Class: 2, Content: make([]byte, 900_000)}
	var counts [2]atomic.Int64
	socket := serveOneClient(t, stream.Config{}, func(c *stream.Conn) error {
		m, err := c.ReadMessage()
		if err != nil {
			return err
		}
		if _, isRelay := c.NetConn().(*resume.Conn); isRelay {
			c.Send(m)
			c.Send(large)
			wiretest.Equal(t, true, pace.Of(c).Undelivered() > 0)
			return nil
		}
		c.Send(m)
		c.Send(m)
		return &accept.Handover{Take: func(socket net.Conn, sent, received int64) net.Conn {
			counts[0].Store(sent)
			counts[1].Store(received)
			return resume.New(socket, uint32(sent), uint32(received))
		}}
	})
	socket.Write(wiretest.Stream(first))
	_, err := io.ReadFull(socket, make([]byte, 2*len(wiretest.Stream(first))))
	wiretest.NoError(t, err)
	socket.Write(wiretest.Stream(first))
	rest, err := io.ReadAll(socket)
	wiretest.NoError(t, err)
	wiretest.Equal(t, true, bytes.Equal(wiretest.Stream(first, large), rest))
	wiretest.Equal(t, []int64{22, 11}, []int64{counts[0].Load(), counts[1].Load()})
}

func TestASocketWithUnreadInputIsNotHandedOver(t *testing.T) {
	socket := serveOneClient(t, stream.Config{}, func(c *stream.Conn) error {
		c.ReadMessage()
		return &accept.Handover{Take: func(net.Conn, int64, int64) net.Conn {
			t.Error("the second message would have been lost")
			return nil
		}}
	})
	socket.Write(wiretest.Stream(message.Message{}, message.Message{}))
	_, err := socket.Read(make([]byte, 1))
	wiretest.ErrorIs(t, err, io.EOF)
}

func TestAQueueTakesOneMessageOfAnySize(t *testing.T) {
	huge := message.Message{Content: make([]byte, 100_000)}
	for count, want := range map[int]error{1: nil, 2: stream.ErrSlowPeer} {
		near, far := net.Pipe()
		c := stream.NewConn(near)
		c.SetMaxSendSize(10)
		c.SetMaxQueue(1000)
		queue := pace.Of(c)
		for range count {
			queue.SendAnySize(huge)
		}
		wiretest.ErrorIs(t, queue.Output().Failure, want)
		if want == nil {
			wiretest.NoError(t, c.Send(message.Message{}))
			wiretest.Equal(t, []int64{100_012, 100_012}, []int64{queue.Total(), int64(queue.Undelivered())})
			_, err := io.ReadFull(far, make([]byte, 100_012))
			wiretest.NoError(t, err)
		} else {
			wiretest.Equal(t, 0, queue.Undelivered())
		}
		c.Abort()
		far.Close()
	}
}
