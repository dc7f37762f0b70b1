package stream_test

import (
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func TestBroadcastLeavesAReceiversFailureToItsReader(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, stuck *stream.Conn, _ net.Conn) {
		near, far := net.Pipe()
		healthy, got := stream.NewConn(near), readAll(far)
		stuck.SetMaxQueue(20)
		all, conns := sized(10, 10, 10), []*stream.Conn{stuck, healthy}
		wiretest.NoError(t, stream.Broadcast(conns, all[0]))
		wiretest.NoError(t, stream.BroadcastEncoded(conns, wiretest.Stream(all[1])))
		wiretest.NoError(t, stream.Broadcast(conns, all[2]))
		wiretest.ErrorIs(t, pendingRead(stuck)(), stream.ErrSlowPeer)
		wiretest.Equal(t, 0, stuck.Queued())
		wiretest.NoError(t, healthy.Close())
		wiretest.Equal(t, wiretest.Stream(all...), got())

		// The answer does not depend on whether anyone is still there.
		wiretest.NoError(t, stream.Broadcast(conns, all[0]))
		wiretest.Fails(t, stream.Broadcast(conns[1:], sized(1<<20 + 1)[0]), message.ErrTooLarge)
	})
}

func TestBroadcastReportsAMessageThatIsTooLarge(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, small *stream.Conn, peer net.Conn) {
		near, far := net.Pipe()
		large := stream.NewConn(near)
		conns := []*stream.Conn{small, large}
		small.SetMaxSize(4096) // which bounds only its input
		large.SetMaxSize(2 << 20)
		all, gotSmall, gotLarge := sized(8000, 1<<20+1, 1), readAll(peer), readAll(far)
		wiretest.NoError(t, stream.Broadcast(conns, all[0]))
		err := stream.Broadcast(conns, all[1])
		wiretest.Fails(t, err, message.ErrTooLarge)
		wiretest.Equal(t, true, strings.HasPrefix(err.Error(), "conns[0]: "))
		wiretest.NoError(t, stream.Broadcast(conns, all[2]))
		wiretest.NoError(t, errors.Join(small.Close(), large.Close()))
		wiretest.Equal(t, wiretest.Stream(all[0], all[2]), gotSmall())
		wiretest.Equal(t, wiretest.Stream(all...), gotLarge())
	})
}

func TestASendFitsBesideTheLargestWaitingSend(t *testing.T) {
	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		bulk, beside := wiretest.Stream(sized(4<<20-6)...), sized(0, 1<<20-12, 1<<20-6)
		wiretest.NoError(t, c.SendEncodedContext(t.Context(), bulk))
		for _, m := range beside {
			wiretest.NoError(t, c.Send(m))
		}
		wiretest.Equal(t, 6<<20, c.Queued())
		want := append(bulk, wiretest.Stream(beside...)...)
		got := make([]byte, len(want))
		io.ReadFull(peer, got)
		wiretest.Equal(t, want, got)
		synctest.Wait()
		wiretest.Equal(t, 0, c.Queued())

		// The exemption has ended with the send that had it.
		wiretest.NoError(t, c.SendEncoded(bulk))
		wiretest.ErrorIs(t, c.Send(message.Message{}), stream.ErrSlowPeer)
	})
}

func TestQueueTakesLittleMoreMemoryThanItHolds(t *testing.T) {
	for _, c := range []struct{ size, count int }{{58, 32 << 10}, {1000, 2 << 10}, {1 << 20, 2}, {1000, 300}} {
		onPipe(t, bare, func(t *testing.T, conn *stream.Conn, _ net.Conn) {
			m, before := sized(c.size)[0], wiretest.LiveHeap()
			for range c.count {
				wiretest.NoError(t, conn.Send(m))
			}
			synctest.Wait()
			wiretest.Equal(t, c.count*(6+c.size), conn.Queued())
			if held := wiretest.LiveHeap() - before; held > conn.Queued()*5/4+100<<10 {
				t.Errorf("%d queued bytes hold %d", conn.Queued(), held)
			}
			runtime.KeepAlive(m)
		})
	}
}

func TestSendEncodedRefusesBareContent(t *testing.T) {
	var w message.Writer
	w.WriteInt32(7)
	w.WriteInt32(0)
	w.WriteString("a knight of the realm")
	content, _ := w.Bytes()
	messages := wiretest.Stream(sized(0, 5, 300)...)
	batches := slices.Concat(wiretest.Encode(t, batch.Batch{}), wiretest.Encode(t, batch.Batch{UID: 1, Entries: []batch.Entry{{Content: content}}}))

	onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
		conns := []*stream.Conn{c}
		go peer.Write(messages[:6])
		got := readAll(peer)
		wiretest.NoError(t, pendingRead(c)())
		for _, bad := range [][]byte{content, messages[:len(messages)-1], batches[:len(batches)-1], {1}} {
			wiretest.Fails(t, c.SendEncoded(bad), message.ErrMalformed)
			wiretest.Fails(t, c.SendEncodedContext(t.Context(), bad), message.ErrMalformed)
			wiretest.Fails(t, stream.BroadcastEncoded(conns, bad), message.ErrMalformed)
		}
		wiretest.NoError(t, errors.Join(c.SendEncoded(messages), c.SendEncoded(nil), stream.BroadcastEncoded(conns, batches), c.Close()))
		wiretest.Equal(t, slices.Concat(messages, batches), got())
	})

	greet := func(c *stream.Conn) error { return c.SendEncoded(content) }
	onServer(t, stream.Config{}, greet, func(t *testing.T, s *pipeServer) {
		wiretest.Equal(t, nil, readAll(s.dial())())
		s.logs("WARN*not whole messages")
	})
}

func TestSendEncodedTakesPacketsOfAnotherFraming(t *testing.T) {
	packet, err := uvarint.Append(nil, stream.Packet{Content: []byte("hi")})
	wiretest.NoError(t, err)
	for _, declare := range []func(*stream.Conn){
		(*stream.Conn).AllowAnyFraming,
		func(c *stream.Conn) { stream.NewPacketReader(c, uvarint) },
		func(c *stream.Conn) { c.Read(nil) },
	} {
		onPipe(t, bare, func(t *testing.T, c *stream.Conn, peer net.Conn) {
			got := readAll(peer)
			wiretest.NoError(t, c.SendEncoded(packet)) // nothing shows yet what it speaks
			wiretest.NoError(t, c.Send(message.Message{}))
			wiretest.Fails(t, c.SendEncoded(packet), message.ErrMalformed)
			declare(c)
			wiretest.NoError(t, errors.Join(c.SendEncoded(packet), c.Close()))
			wiretest.Equal(t, slices.Concat(packet, make([]byte, 6), packet), got())
		})
	}
}
