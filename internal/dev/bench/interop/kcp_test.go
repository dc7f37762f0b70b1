package interop

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/xtaci/kcp-go/v5"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func tuneKCP(session *kcp.UDPSession) net.Conn {
	session.SetNoDelay(1, 10, 2, 1) // KCP's fast mode, on a 10 ms clock
	session.SetWindowSize(128, 128)
	return session
}

type kcpListener struct{ *kcp.Listener }

func (l kcpListener) Accept() (net.Conn, error) {
	session, err := l.AcceptKCP()
	if err != nil {
		return nil, err
	}
	return tuneKCP(session), nil
}

// Close only stops Accept. The sessions share the listener's socket, and need it
// to deliver their queues.
func (l kcpListener) Close() error { return l.SetDeadline(time.Now()) }

func serveKCP(ctx context.Context, listener *kcp.Listener, handle func(*stream.Conn) error) error {
	defer listener.Close()
	return stream.Serve(ctx, kcpListener{listener}, stream.Config{}, handle)
}

const classGoodbye = 255

// sayGoodbye closes once the peer has answered, and so has read everything.
func sayGoodbye(conn *stream.Conn) error {
	defer conn.Abort()
	conn.NetConn().SetReadDeadline(time.Now().Add(10 * time.Second))
	err := conn.Send(message.Message{Class: classGoodbye})
	for m := (message.Message{}); err == nil && m.Class != classGoodbye; {
		m, err = conn.ReadMessage()
	}
	return err
}

func listenKCP(t *testing.T) (listener *kcp.Listener, client *stream.Conn) {
	listener, err := kcp.ListenWithOptions(loopback, nil, 0, 0)
	wiretest.NoError(t, err)
	dialed, err := kcp.DialWithOptions(listener.Addr().String(), nil, 0, 0)
	wiretest.NoError(t, err)
	return listener, bounded(t, stream.NewConn(tuneKCP(dialed)))
}

func connectKCP(t *testing.T) (client, server *stream.Conn) {
	listener, client := listenKCP(t)
	accepted := serving(t, func(handle func(*stream.Conn) error) error { return serveKCP(t.Context(), listener, handle) })

	// KCP has no handshake: the listener learns of a client from its first message.
	hello := message.Message{Class: 1}
	send(t, client, hello)
	server = accepted()
	expect(t, server, hello)
	return client, server
}

func TestKCPShutdownDeliversTheQueue(t *testing.T) {
	listener, client := listenKCP(t)
	ctx, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	stopped := make(chan error, 1)
	go func() {
		stopped <- serveKCP(ctx, listener, func(conn *stream.Conn) (err error) {
			for err == nil {
				_, err = conn.ReadMessage()
				shutDown()
			}
			return conn.SendEncoded(wiretest.Stream(megabyte()...))
		})
	}()
	send(t, client, message.Message{})
	expect(t, client, megabyte()...)
	wiretest.NoError(t, await(t, stopped))
}

func TestKCPCloseAdmitsThatItCannotKnow(t *testing.T) {
	_, server := connectKCP(t)
	send(t, server, megabyte()[:200]...)
	wiretest.ErrorIs(t, server.Close(), stream.ErrUnconfirmed)
}

func TestKCP(t *testing.T) {
	client, server := connectKCP(t)
	exchange(t, client, server)
}

func TestKCPDropsASlowPeer(t *testing.T) {
	client, server := connectKCP(t)
	dropsSlowPeer(t, client, server)
}

func TestKCPGoodbyeDeliversTheQueue(t *testing.T) {
	client, server := connectKCP(t)
	// This much fits in KCP's own buffers, so Close alone would not wait for it.
	queue := megabyte()[:200]
	send(t, server, queue...)
	closed := make(chan error, 1)
	go func() { closed <- sayGoodbye(server) }()
	time.Sleep(200 * time.Millisecond)
	goodbye := message.Message{Class: classGoodbye}
	expect(t, client, append(queue, goodbye)...)
	send(t, client, message.Message{Class: 1}, goodbye)
	wiretest.NoError(t, await(t, closed))
}
