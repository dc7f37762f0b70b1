package ws_test

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/socket"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func TestMessagesOfEverySizeComeBack(t *testing.T) {
	overBoth(t, func(t *testing.T, s site) {
		s.serve(t, stream.Config{ReadRate: -1, MaxReadSize: 1 << 20}, echo)
		client := stream.NewConn(s.dial(t))
		for _, size := range []int{1, 119, 120, 250, 4096, 32769, 65530, 65531, 1 << 20, 1} {
			m := message.Message{Class: 1, Content: wiretest.Noise(uint64(size), size)}
			wiretest.NoError(t, client.Send(m))
			got, err := client.ReadMessage()
			wiretest.NoError(t, err)
			wiretest.Equal(t, string(m.Content), string(got.Content))
		}
		wiretest.NoError(t, client.Close())
	})
}

// slowPair has small socket buffers, so that a slow reader soon holds up the writer.
func slowPair(t *testing.T, s site) (client net.Conn, server *stream.Conn) {
	client, accepted := s.pair(t)
	socketOf(client).SetReadBuffer(64 << 10)
	socketOf(accepted).SetWriteBuffer(64 << 10)
	return client, stream.NewConn(accepted)
}

func socketOf(conn net.Conn) *net.TCPConn {
	for {
		if tcp, ok := conn.(*net.TCPConn); ok {
			return tcp
		}
		conn = under(conn)
	}
}

// readSlowly reads about 800 KiB a second to the end, and talks all the while, so
// that a socket that is closed too soon is reset. It returns how much it read.
func readSlowly(t *testing.T, conn net.Conn) (total int) {
	defer conn.Close()
	for buf := make([]byte, 8<<10); ; time.Sleep(10 * time.Millisecond) {
		n, err := conn.Read(buf)
		if total += n; err != nil {
			wiretest.ErrorIs(t, err, io.EOF)
			return total
		}
		conn.Write([]byte{0})
	}
}

func TestCloseDeliversToASlowReader(t *testing.T) {
	overBoth(t, func(t *testing.T, s site) {
		client, server := slowPair(t, s)
		wiretest.NoError(t, server.Send(message.Message{Content: make([]byte, 1<<20)}))
		closed := inBackground(server.Close)
		wiretest.Equal(t, message.HeaderLen+1<<20, readSlowly(t, client))
		wiretest.NoError(t, await(t, closed))
	})
}

func needAcknowledgements(t *testing.T, conn net.Conn) {
	if !socket.Of(socketOf(conn)).Status().Known {
		t.Skip("only Linux shows what the peer has acknowledged")
	}
}

// The system wakes a blocked write only when a third of the send buffer is free,
// which here takes longer than the send timeout.
func TestASlowReaderIsKept(t *testing.T) {
	overBoth(t, func(t *testing.T, s site) {
		client, accepted := s.pair(t)
		needAcknowledgements(t, accepted)
		socketOf(client).SetReadBuffer(64 << 10)
		server := stream.NewConn(accepted)
		server.SetSendTimeout(time.Second)
		sending := inBackground(func() (err error) {
			for bulk := (message.Message{Content: make([]byte, 256<<10)}); err == nil; {
				err = server.SendContext(t.Context(), bulk)
			}
			return err
		})
		for range 100 {
			_, err := io.CopyN(io.Discard, client, 8<<10)
			wiretest.NoError(t, err)
			time.Sleep(15 * time.Millisecond)
		}
		select {
		case err := <-sending:
			t.Fatalf("dropped while it was reading: %v", err)
		default:
		}
		wiretest.ErrorIs(t, await(t, sending), stream.ErrSlowPeer) // now that it has stopped
	})
}

func TestCloseEndsSoonThoughThePeerKeepsSending(t *testing.T) {
	overBoth(t, func(t *testing.T, s site) {
		client, accepted := s.pair(t)
		needAcknowledgements(t, accepted)
		server := stream.NewConn(accepted)
		server.SetSendTimeout(2 * patience)
		wiretest.NoError(t, server.Send(hello))
		go func() {
			for err := error(nil); err == nil; time.Sleep(time.Second / 30) {
				_, err = client.Write([]byte{0})
			}
		}()
		start := time.Now()
		wiretest.NoError(t, server.Close())
		if took := time.Since(start); took > 4*time.Second {
			t.Errorf("Close took %v", took)
		}
		expect(t, stream.NewConn(client), hello)
	})
}

func TestAReadDeadlineLeavesTheConnectionWorking(t *testing.T) {
	overBoth(t, func(t *testing.T, s site) {
		dialed, accepted := s.pair(t)
		client, server := stream.NewConn(dialed), stream.NewConn(accepted)
		for reader, sender := range map[*stream.Conn]*stream.Conn{client: server, server: client} {
			reader.NetConn().SetReadDeadline(time.Now().Add(10 * time.Millisecond))
			_, err := reader.ReadMessage()
			wiretest.ErrorIs(t, err, os.ErrDeadlineExceeded)
			reader.NetConn().SetDeadline(time.Now().Add(patience))
			wiretest.NoError(t, sender.Send(hello))
			expect(t, reader, hello)
		}
	})
}

func TestAnIdleClientIsToldWhy(t *testing.T) {
	t.Parallel()
	floods := map[string][]byte{
		"silence":      nil,
		"pings":        clientFrame(ping, nil),
		"pongs":        clientFrame(pong, nil),
		"empty frames": clientFrame(final|binaryData, nil),
	}
	for name, frame := range floods {
		t.Run(name, func(t *testing.T) {
			overBoth(t, func(t *testing.T, s site) {
				s.serve(t, stream.Config{IdleTimeout: 100 * time.Millisecond, SendTimeout: time.Second / 2}, func(conn *stream.Conn) error {
					if _, err := conn.ReadMessage(); !errors.Is(err, stream.ErrIdle) {
						return err
					}
					return conn.Send(hello)
				})
				dialed := s.dial(t)
				var flood []byte
				for range 5000 { // which would take longer than patience to read
					flood = append(flood, frame...)
				}
				write(t, under(dialed), flood)
				expect(t, stream.NewConn(dialed), hello)
			})
		})
	}
}

func TestAnswersThatDoNotFitTheSocketArriveWhole(t *testing.T) {
	t.Parallel()
	dialed, server := slowPair(t, newSite(t, false))
	client := stream.NewConn(dialed)
	answer := func(i int) message.Message { return message.Message{Content: wiretest.Noise(uint64(i), 9000)} }
	const answers = 100
	for i := range answers { // each is written by the reader, until the socket is full
		wiretest.NoError(t, client.Send(hello))
		expect(t, server, hello)
		wiretest.NoError(t, server.Send(answer(i)))
	}
	for i := range answers {
		wiretest.Equal(t, string(answer(i).Content), string(must(client.ReadMessage()).Content))
	}
}
