package stream_test

import (
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// framings are the ways in which a handler can read. Each makes a function that
// reads one unit, and has the bytes of one.
func framings(t *testing.T) map[string]framing {
	wire := wiretest.Stream(sized(100)...)
	return map[string]framing{
		"messages": {wire, func(c *stream.Conn) func() error {
			return func() error { _, err := c.ReadMessage(); return err }
		}},
		"packets": {wire, func(c *stream.Conn) func() error {
			r, _ := stream.NewPacketReader(c, classFlagSize)
			return func() error { _, err := r.ReadPacket(); return err }
		}},
		"batches": {wiretest.Encode(t, batch.Batch{Entries: []batch.Entry{{Content: wire}}}), func(c *stream.Conn) func() error {
			r := batch.NewReader(c)
			return func() error { _, err := r.ReadBatch(); return err }
		}},
	}
}

type framing struct {
	unit   []byte
	reader func(*stream.Conn) func() error
}

// drip writes wire in pieces of that size, with a pause before each.
func drip(peer net.Conn, wire []byte, size int, pause time.Duration) {
	for piece := range slices.Chunk(wire, size) {
		time.Sleep(pause)
		if _, err := peer.Write(piece); err != nil {
			return
		}
	}
}

func TestOnlyWholeMessagesKeepAPeer(t *testing.T) {
	reason := sized(4)[0]
	for name, f := range framings(t) {
		handle := func(c *stream.Conn) (err error) {
			for read := f.reader(c); err == nil; {
				err = read()
			}
			if errors.Is(err, stream.ErrIdle) {
				c.Send(reason)
			}
			return err
		}
		t.Run(name, func(t *testing.T) {
			onServer(t, stream.Config{}, handle, func(t *testing.T, s *pipeServer) {
				droppedAfter := func(act func(net.Conn)) time.Duration {
					peer, start := s.dial(), time.Now()
					acted := later(func() bool { act(peer); return true })
					defer acted()
					wiretest.Equal(t, wiretest.Stream(reason), readAll(peer)())
					return time.Since(start)
				}
				wiretest.Equal(t, time.Minute, droppedAfter(func(net.Conn) {}))
				s.logs("INFO*dropped*stream: idle peer: it completed no message for 1m0s")
				wiretest.Equal(t, time.Minute, droppedAfter(func(peer net.Conn) { drip(peer, f.unit, 1, 7*time.Second) }))
				wiretest.Equal(t, (3*59+60)*time.Second, droppedAfter(func(peer net.Conn) {
					drip(peer, slices.Repeat(f.unit, 3), len(f.unit), 59*time.Second)
				}))
			})
		})
	}
}

func TestRawReadsCountEveryByte(t *testing.T) {
	handle := func(c *stream.Conn) error { _, err := io.Copy(io.Discard, c); return err }
	onServer(t, stream.Config{}, handle, func(t *testing.T, s *pipeServer) {
		peer, start := s.dial(), time.Now()
		drip(peer, make([]byte, 3), 1, 50*time.Second)
		readAll(peer)()
		wiretest.Equal(t, 210*time.Second, time.Since(start))
	})
}

func TestIdleTimeLeavesOutTheHandlersOwn(t *testing.T) {
	handle := func(c *stream.Conn) error {
		// The user's deadlines work as ever, and do not restart the idle clock.
		for range 5 {
			c.NetConn().SetReadDeadline(time.Now().Add(10 * time.Second))
			if _, err := c.ReadMessage(); !errors.Is(err, os.ErrDeadlineExceeded) {
				return err
			}
			time.Sleep(time.Hour)
		}
		c.NetConn().SetReadDeadline(time.Now().Add(time.Hour))
		return echo(c)
	}
	onServer(t, stream.Config{}, handle, func(t *testing.T, s *pipeServer) {
		peer, start := s.dial(), time.Now()
		readAll(peer)()
		wiretest.Equal(t, 5*time.Hour+time.Minute, time.Since(start))
		s.logs("idle peer")
	})
}

func TestInputIsReadAtTheRate(t *testing.T) {
	for _, c := range []struct {
		config stream.Config
		sizes  []int
		want   time.Duration
	}{
		{stream.Config{}, slices.Repeat([]int{64<<10 - 6}, 16), 3 * time.Second}, // one second's worth is free
		{stream.Config{ReadRate: -1}, slices.Repeat([]int{64 << 10}, 16), 0},
		{stream.Config{ReadRate: 100}, []int{10_094}, 100 * time.Second}, // longer than the idle timeout
	} {
		onServer(t, c.config, echo, func(t *testing.T, s *pipeServer) {
			peer := s.dial()
			time.Sleep(30 * time.Second) // which saves up no more
			start := time.Now()
			for _, size := range c.sizes {
				wiretest.Equal(t, true, echoes(peer, size))
			}
			if took := time.Since(start); took > c.want || took < c.want-250*time.Millisecond {
				t.Errorf("at rate %d it took %v, want %v", c.config.ReadRate, took, c.want)
			}
		})
	}
}

func TestIdleTimeLeavesOutTheRateLimit(t *testing.T) {
	onServer(t, stream.Config{ReadRate: 100}, echo, func(t *testing.T, s *pipeServer) {
		peer, wire := s.dial(), wiretest.Stream(sized(10_000)...)
		peer.Write(wire[:len(wire)-1]) // which takes 99 seconds
		time.Sleep(59 * time.Second)
		peer.Write(wire[len(wire)-1:])
		s.shutDown()
		wiretest.Equal(t, wire, readAll(peer)())
	})
}

func TestAServedConnIsSmallAndIsFreed(t *testing.T) {
	var served []weak.Pointer[stream.Conn]
	handle := func(c *stream.Conn) error { served = append(served, weak.Make(c)); return echo(c) }
	onServer(t, stream.Config{}, handle, func(t *testing.T, s *pipeServer) {
		var pipes, peers []net.Conn
		for range heldCount {
			near, far := net.Pipe()
			pipes, peers = append(pipes, near), append(peers, far)
			go io.Copy(io.Discard, far)
		}
		// The runtime keeps the records of ended goroutines, so these leave enough for the handlers.
		for range 2 * heldCount {
			go time.Sleep(time.Second)
		}
		time.Sleep(2 * time.Second)
		goroutines, wire := runtime.NumGoroutine(), wiretest.Stream(sized(60_000)...)
		holdsUnder(t, 2048, func() bool {
			i := len(served)
			s.arrivals <- arrival{conn: pipes[i]}
			peers[i].Write(wire)
			synctest.Wait()
			return true
		})
		if more := runtime.NumGoroutine() - goroutines; more > heldCount*3/2 {
			t.Errorf("%d connections take %d goroutines", heldCount, more)
		}

		for _, peer := range peers {
			peer.Close()
		}
		synctest.Wait()
		time.Sleep(time.Second)
		runtime.GC()
		// The runtime may hold on to a few stopped timers, and through them their Conns.
		if kept := slices.DeleteFunc(served, func(c weak.Pointer[stream.Conn]) bool { return c.Value() == nil }); len(kept) > heldCount/2 {
			t.Errorf("%d of %d closed connections are still in memory", len(kept), heldCount)
		}
	})
}

func TestServeLimitsEachDirection(t *testing.T) {
	for _, c := range []struct {
		config  stream.Config
		in, out int
	}{{stream.Config{}, 64 << 10, 1 << 20}, {stream.Config{MaxReadSize: 2 << 20, MaxSendSize: 10}, 2 << 20, 10}} {
		handle := func(conn *stream.Conn) error {
			all := sized(c.out+1, c.out)
			if errors.Is(conn.Send(all[0]), message.ErrTooLarge) {
				conn.Send(all[1])
			}
			if _, err := conn.ReadMessage(); err != nil {
				return nil
			}
			packets, _ := stream.NewPacketReader(conn, classFlagSize)
			_, err := packets.ReadPacket()
			return err
		}
		onServer(t, c.config, handle, func(t *testing.T, s *pipeServer) {
			peer := s.dial()
			got := readAll(peer)
			peer.Write(wiretest.Stream(sized(c.in, c.in+1)...))
			wiretest.Equal(t, wiretest.Stream(sized(c.out+1, c.out)[1]), got())
			s.logs("WARN*stream: packet*over the limit")
		})
	}
	onServer(t, stream.Config{}, echo, func(t *testing.T, s *pipeServer) {
		wiretest.Equal(t, false, echoes(s.dial(), 64<<10+1))
		s.logs("WARN*size 65537 is over the limit of 65536")
	})
}

func TestServeDropsAStalledReader(t *testing.T) {
	onServer(t, stream.Config{SendTimeout: time.Second}, echo, func(t *testing.T, s *pipeServer) {
		s.dial().Write(wiretest.Stream(sized(1)...))
		time.Sleep(2 * time.Second)
		s.logs("INFO*dropped*took no byte for 1s")
	})
}

func TestEveryLimitCanBeTurnedOff(t *testing.T) {
	off := stream.Config{
		MaxConns: -1, MaxConnsPerAddress: -1, IdleTimeout: -1, ReadRate: -1, MaxReadSize: -1,
		MaxSendSize: -1, MaxQueue: -1, MaxMemory: -1, SendTimeout: -1, GracePeriod: -1,
	}
	onServer(t, off, echo, func(t *testing.T, s *pipeServer) {
		peer, wire := s.dial(), wiretest.Stream(sized(5<<20)...)
		peer.Write(wire)
		time.Sleep(1000 * time.Hour)
		s.shutDown()
		wiretest.Equal(t, wire, readAll(peer)())
		s.logs()
	})
}
