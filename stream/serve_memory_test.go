package stream_test

import (
	"io"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func TestQueuesAreBoundedForTheWholeServer(t *testing.T) {
	megabyte := message.Message{Content: make([]byte, 1<<20-message.HeaderLen)}
	conns := make(chan *stream.Conn, 200)
	handle := func(c *stream.Conn) error {
		conns <- c
		_, err := c.ReadMessage()
		return err
	}
	onServer(t, stream.Config{}, handle, func(t *testing.T, s *pipeServer) {
		// The honest peer reads a megabyte a second, and has more waiting than anyone else.
		honest := s.dial()
		received := later(func() (total int64) {
			for total < 3<<20 {
				n, err := io.CopyN(io.Discard, honest, 16<<10)
				total += n
				if err != nil {
					break
				}
				time.Sleep(16 * time.Millisecond)
			}
			return total
		})
		all := []*stream.Conn{<-conns}
		for range 3 {
			wiretest.NoError(t, all[0].Send(megabyte))
		}
		for range 150 {
			s.dial()
			c := <-conns
			all = append(all, c)
			c.Send(megabyte)
			c.Send(megabyte)
			time.Sleep(2 * time.Millisecond)
		}
		queued := 0
		for _, c := range all {
			queued += c.Queued()
		}
		if queued > 256<<20 || queued < 200<<20 {
			t.Errorf("%d MiB are queued, want nearly 256", queued>>20)
		}
		wiretest.Equal(t, 3<<20, received())
		wiretest.ErrorIs(t, all[1].Send(megabyte), stream.ErrSlowPeer)
	})
}

func TestUnfinishedMessagesCountAgainstTheServersMemory(t *testing.T) {
	for name, f := range framings(t) {
		var open atomic.Int32
		handle := func(c *stream.Conn) (err error) {
			open.Add(1)
			defer open.Add(-1)
			for read := f.reader(c); err == nil; {
				err = read()
			}
			return err
		}
		t.Run(name, func(t *testing.T) {
			onServer(t, stream.Config{MaxMemory: 1 << 20}, handle, func(t *testing.T, s *pipeServer) {
				honest := s.dial()
				unfinished := wiretest.Stream(sized(60_000)...)[:50_000]
				if name == "batches" {
					unfinished = append([]byte{0, 0x60, 0xea}, make([]byte, 50_000)...) // a total length of 60,000
				}
				var last net.Conn
				for range 40 {
					last = s.dial()
					last.Write(unfinished)
					_, err := honest.Write(f.unit)
					wiretest.NoError(t, err)
					time.Sleep(10 * time.Millisecond)
				}
				synctest.Wait()
				if n := open.Load(); n > 1+16 || n < 10 {
					t.Errorf("%d peers are left, and all but one have a buffer of 64 KiB", n)
				}
			})
		})
	}
}

func TestBadBytesCannotFloodTheLog(t *testing.T) {
	onServer(t, stream.Config{}, echo, func(t *testing.T, s *pipeServer) {
		for range 500 {
			s.dial().Write([]byte("8 bytes!"))
		}
		time.Sleep(10 * time.Second)
		s.dial().Write([]byte("8 bytes!"))
		const line = "WARN*over the limit"
		s.logs(line, line, line, line, line, line, line, line, line, line+"*muted_for=10s", line+"*omitted=490")
	})
}
