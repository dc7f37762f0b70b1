package interop

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

const (
	loopback = "127.0.0.1:0"
	patience = 20 * time.Second
)

// samples has sizes on both sides of a uvarint's steps, a TLS record, the
// WebSocket library's default read limit, and up to Serve's.
func samples() []message.Message {
	var all []message.Message
	for i, size := range []int{0, 1, 127, 128, 1400, 16383, 16384, 32769, 64 << 10, 0} {
		all = append(all, message.Message{Class: uint8(i), Flag: 7, Content: wiretest.Noise(uint64(i), size)})
	}
	return all
}

// megabyte is a queue's worth of small messages.
func megabyte() []message.Message {
	all := make([]message.Message, 1000)
	for i := range all {
		all[i] = message.Message{Class: uint8(i), Content: wiretest.Noise(uint64(i), 1050)}
	}
	return all
}

// handOver returns a handler that passes its connection to the test, and waits
// as a real handler would.
func handOver(t *testing.T) (handle func(*stream.Conn), accepted func() *stream.Conn) {
	conns := make(chan *stream.Conn, 1)
	handle = func(conn *stream.Conn) {
		conns <- conn
		<-t.Context().Done()
	}
	return handle, func() *stream.Conn { return bounded(t, await(t, conns)) }
}

// serving runs a server until the test ends, and returns a function that gives
// its next connection.
func serving(t *testing.T, serve func(handle func(*stream.Conn) error) error) (accepted func() *stream.Conn) {
	handle, accepted := handOver(t)
	stopped := make(chan error, 1)
	go func() { stopped <- serve(func(conn *stream.Conn) error { handle(conn); return nil }) }()
	t.Cleanup(func() { wiretest.NoError(t, await(t, stopped)) })
	return accepted
}

func await[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(patience):
		t.Fatal("timed out")
	}
	return v
}

func bounded(t *testing.T, conn *stream.Conn) *stream.Conn {
	t.Cleanup(conn.Abort)
	conn.NetConn().SetReadDeadline(time.Now().Add(patience))
	return conn
}

func send(t *testing.T, conn *stream.Conn, all ...message.Message) {
	t.Helper()
	for _, m := range all {
		wiretest.NoError(t, conn.Send(m))
	}
}

func expect(t *testing.T, conn *stream.Conn, all ...message.Message) {
	t.Helper()
	for i, want := range all {
		got, err := conn.ReadMessage()
		if err != nil {
			t.Fatalf("message %d of %d: %v", i, len(all), err)
		}
		wiretest.Equal(t, want, got)
	}
}

func exchange(t *testing.T, client, server *stream.Conn) {
	send(t, client, samples()...)
	send(t, server, samples()...)
	expect(t, server, samples()...)
	expect(t, client, samples()...)
}

// closeDelivers checks that a queue of 1 MB outlives Close and is followed by a
// clean end, though the client pauses and then talks before it reads. With
// pendingRead the server is inside a read; otherwise it leaves input unread.
func closeDelivers(t *testing.T, client, server *stream.Conn, pendingRead bool) {
	hello := message.Message{Class: 1}
	send(t, client, hello)
	expect(t, server, hello)
	read, closed := make(chan error, 1), make(chan error, 1)
	if pendingRead {
		go func() {
			_, err := server.ReadMessage()
			read <- err
		}()
	} else {
		send(t, client, megabyte()[:50]...)
	}
	time.Sleep(20 * time.Millisecond)

	send(t, server, megabyte()...)
	go func() { closed <- server.Close() }()
	time.Sleep(200 * time.Millisecond)
	// A socket that was closed too soon answers this with a reset.
	send(t, client, hello)
	time.Sleep(20 * time.Millisecond)
	expect(t, client, megabyte()...)
	if _, err := client.ReadMessage(); err != io.EOF {
		t.Errorf("after the last message: got %v, want io.EOF", err)
	}
	client.Close()
	wiretest.NoError(t, await(t, closed))
	if pendingRead {
		wiretest.ErrorIs(t, await(t, read), net.ErrClosed)
	}
}

// testTransport runs what every transport with an orderly close must pass.
func testTransport(t *testing.T, connect func(*testing.T) (client, server *stream.Conn)) {
	for name, check := range map[string]func(t *testing.T, client, server *stream.Conn){
		"exchange":                  exchange,
		"close with unread input":   func(t *testing.T, c, s *stream.Conn) { closeDelivers(t, c, s, false) },
		"close with a pending read": func(t *testing.T, c, s *stream.Conn) { closeDelivers(t, c, s, true) },
		"slow peer":                 dropsSlowPeer,
	} {
		t.Run(name, func(t *testing.T) {
			client, server := connect(t)
			check(t, client, server)
		})
	}
}

// dropsSlowPeer checks that the send timeout ends a client that has stopped reading.
func dropsSlowPeer(t *testing.T, client, server *stream.Conn) {
	hello := message.Message{Class: 1}
	send(t, client, hello)
	expect(t, server, hello)
	server.SetSendTimeout(100 * time.Millisecond)
	bulk := message.Message{Content: make([]byte, 256<<10)}
	var err error
	for err == nil {
		err = server.SendContext(t.Context(), bulk)
	}
	wiretest.ErrorIs(t, err, stream.ErrSlowPeer)
	_, err = server.ReadMessage()
	wiretest.ErrorIs(t, err, stream.ErrSlowPeer)
}
