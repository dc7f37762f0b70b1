package interop

import (
	"testing"
	"time"

	"github.com/xtaci/kcp-go/v5"

	"github.com/gamewire/gamewire/internal/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func overKCP(session *kcp.UDPSession) *stream.Conn {
	session.SetNoDelay(1, 10, 2, 1) // KCP's fast mode, on a 10 ms clock
	session.SetWindowSize(128, 128)
	return stream.NewConn(session)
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

func connectKCP(t *testing.T) (client, server *stream.Conn) {
	listener, err := kcp.ListenWithOptions(loopback, nil, 0, 0)
	wiretest.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	dialed, err := kcp.DialWithOptions(listener.Addr().String(), nil, 0, 0)
	wiretest.NoError(t, err)
	client = bounded(t, overKCP(dialed))

	// KCP has no handshake: the listener learns of a client from its first message.
	hello := message.Message{Class: 1}
	send(t, client, hello)
	listener.SetDeadline(time.Now().Add(patience))
	accepted, err := listener.AcceptKCP()
	wiretest.NoError(t, err)
	server = bounded(t, overKCP(accepted))
	expect(t, server, hello)
	return client, server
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
