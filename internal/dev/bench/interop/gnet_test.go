package interop

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"testing"

	"github.com/panjf2000/gnet/v2"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

type gnetServer struct {
	gnet.BuiltinEventEngine
	mux  message.Mux[gnet.Conn]
	left func(gnet.Conn, error)
}

func (s *gnetServer) OnOpen(c gnet.Conn) ([]byte, gnet.Action) {
	c.SetContext(new(stream.Decoder))
	return nil, gnet.None
}

func (s *gnetServer) OnTraffic(c gnet.Conn) gnet.Action {
	input, err := c.Next(-1) // all that has arrived
	if err == nil {
		err = c.Context().(*stream.Decoder).Feed(input, func(m message.Message) error {
			return s.mux.Dispatch(c, m) // m.Content is valid until this returns
		})
	}
	if err != nil {
		return gnet.Close
	}
	return gnet.None
}

func (s *gnetServer) OnClose(c gnet.Conn, _ error) gnet.Action {
	s.left(c, c.Context().(*stream.Decoder).Close()) // a bad or unfinished message, or nil
	return gnet.None
}

// sendGnet drops a client that has stopped reading, for which gnet would buffer without limit.
func sendGnet(c gnet.Conn, m message.Message) error {
	if c.OutboundBuffered() > 4<<20 {
		c.Close()
		return stream.ErrSlowPeer
	}
	return stream.NewWriter(c).WriteMessage(m)
}

// bootedServer tells the test when the engine listens.
type bootedServer struct {
	gnetServer
	booted chan gnet.Engine
}

func (s *bootedServer) OnBoot(engine gnet.Engine) gnet.Action {
	s.booted <- engine
	return gnet.None
}

// listenAddr finds the port that the system chose, which gnet does not tell.
func listenAddr(t *testing.T, engine gnet.Engine) string {
	fd, err := engine.Dup()
	wiretest.NoError(t, err)
	file := os.NewFile(uintptr(fd), "listener")
	defer file.Close()
	listener, err := net.FileListener(file)
	wiretest.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func TestGnet(t *testing.T) {
	left, stopped := make(chan error, 8), make(chan error, 1)
	server := &bootedServer{booted: make(chan gnet.Engine, 1)}
	server.left = func(_ gnet.Conn, err error) { left <- err }
	server.mux.HandleFallback(sendGnet)
	go func() { stopped <- gnet.Run(server, "tcp://"+loopback) }()
	engine := await(t, server.booted)
	addr := listenAddr(t, engine)
	dial := func() *stream.Conn {
		socket, err := net.Dial("tcp", addr)
		wiretest.NoError(t, err)
		return bounded(t, stream.NewConn(socket))
	}

	// One client stops inside a message while another's pass through gnet's buffer.
	hi := message.Message{Class: 1, Content: []byte("hi")}
	wire := wiretest.Encode(t, hi)
	paused, busy := dial(), dial()
	paused.AllowAnyFraming()
	wiretest.NoError(t, paused.SendEncoded(wire[:7]))
	all := append(samples(), megabyte()...)
	send(t, busy, all...)
	expect(t, busy, all...)
	wiretest.NoError(t, busy.Close())
	wiretest.NoError(t, await(t, left))
	wiretest.NoError(t, paused.SendEncoded(append(wire[7:], wire[:3]...)))
	expect(t, paused, hi)
	wiretest.NoError(t, paused.Close())
	wiretest.Fails(t, await(t, left), message.ErrTruncated)

	browser := dial()
	wiretest.NoError(t, browser.SendEncoded(append(wire, "GET / HTTP/1.1\r\n"...)))
	expect(t, browser, hi)
	_, err := browser.ReadMessage()
	wiretest.ErrorIs(t, err, io.EOF)
	wiretest.Fails(t, await(t, left), message.ErrTooLarge)

	// A client that sends and never reads is dropped, long before it has sent this much.
	deaf, bulk := dial(), message.Message{Content: make([]byte, 256<<10)}
	var sendErr error
	for sent := 0; sendErr == nil && sent < 128<<20; sent += len(bulk.Content) {
		sendErr = deaf.SendContext(t.Context(), bulk)
	}
	if sendErr == nil || errors.Is(sendErr, stream.ErrSlowPeer) {
		t.Fatalf("a client that never reads got %v, want a reset", sendErr)
	}
	await(t, left)

	wiretest.NoError(t, engine.Stop(context.Background()))
	wiretest.NoError(t, await(t, stopped))
}
