package peer

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

// These tests are about messages that decode to much more memory than their bytes.

func TestLastWordsThatWaitComeBeforeLeave(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		var handled atomic.Int32
		Handle(s.Server, func(*Conn, balloon) error {
			handled.Add(1)
			return nil
		})
		s.runInMode(ticks)
		client := s.client()
		wiretest.NoError(t, client.conn.SendEncoded(balloons(2, 8, 1<<20)))
		client.Close()
		<-s.leaves
		wiretest.Equal(t, 2, handled.Load())
	})
}

func TestAPlayerWhoseMessagesWaitStillLeaves(t *testing.T) {
	for name, end := range map[string]func(*testServer, *Client){
		"close":    func(_ *testServer, c *Client) { c.conn.Abort() },
		"kick":     func(s *testServer, _ *Client) { (<-s.joins).Kick("") },
		"shutdown": func(s *testServer, _ *Client) { s.stop() },
	} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
				Handle(s.Server, func(*Conn, balloon) error { return nil })
				s.runInMode(ticks)
				client := s.client()
				wiretest.NoError(t, client.conn.SendEncoded(balloons(100, 8, 4_000_000)))
				time.Sleep(time.Second)
				start := time.Now()
				end(s, client)
				<-s.leaves
				atMost(t, "time to leave", time.Since(start), 15*time.Second)
				time.Sleep(time.Minute)
				wiretest.Equal(t, 0, len(s.leaves))
			})
		})
	}
}

func TestInflatingMessagesCannotFillATick(t *testing.T) {
	for _, reconnect := range []bool{false, true} {
		inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
			s.admitCrowds()
			var honest atomic.Int32
			Handle(s.Server, func(_ *Conn, b balloon) error {
				if b.memory < 4_000_000 {
					honest.Add(1)
				}
				return nil
			})
			s.runInMode(ticks)
			client := s.client()
			wire := append(wireOf(v1Hello), balloons(4, 4000, 4_000_000)...)
			var worst int64
			for tick := range 40 {
				inflated.Store(0)
				if tick == 0 || reconnect && tick%10 == 0 {
					for range 256 {
						conn := s.sendAndIgnore(loopback, wire)
						if reconnect {
							time.AfterFunc(400*time.Millisecond, func() { conn.Close() })
						}
					}
				}
				// Each tick has a small message with a large part, and every tenth has 64 KiB of small structs.
				wiretest.NoError(t, client.conn.SendEncoded(balloons(1, 8, 8<<10)))
				if tick%10 == 5 {
					wiretest.NoError(t, client.conn.SendEncoded(balloons(1, 60<<10, 24*60<<10)))
				}
				time.Sleep(50 * time.Millisecond)
				worst = max(worst, inflated.Load())
			}
			atMost(t, "memory decoded in a tick", worst, 64<<20)
			time.Sleep(100 * time.Millisecond)
			wiretest.Equal(t, 44, honest.Load())
		})
	}
}

func TestDecodedMemoryCountsAgainstTheRate(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		var handled atomic.Int32
		Handle(s.Server, func(*Conn, balloon) error {
			handled.Add(1)
			return nil
		})
		s.runInMode(ticks)
		client := s.client()
		client.conn.SetSendTimeout(time.Hour) // a pipe has no buffer to take the Pongs meanwhile
		wiretest.NoError(t, client.conn.SendEncoded(balloons(10, 8, 4_000_000)))
		time.Sleep(5 * time.Second)
		atMost(t, "messages in 5 seconds", handled.Load(), 2)
		time.Sleep(35 * time.Second)
		wiretest.Equal(t, 10, handled.Load())

		wiretest.NoError(t, client.conn.SendEncoded(balloons(1, 4000, 5<<20)))
		wiretest.ErrorIs(t, client.Wait(), message.ErrMalformed)
	})
}

func TestAClientDecodesWhateverItIsSent(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.run()
		got := make(chan balloon, 1)
		client := NewClient(v1.Protocol)
		On(client, func(b balloon) { got <- b })
		s.connect(client)
		wiretest.NoError(t, (<-s.joins).conn.SendEncoded(balloons(1, 8, 500<<20)))
		wiretest.Equal(t, 500<<20, receive(t, got).memory)
	})
}

// A reader that waits does not see its connection close, so such players would pile up.
func TestFewPlayersMayWaitToInflate(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		s.admitCrowds()
		Handle(s.Server, func(*Conn, balloon) error { return nil })
		s.runInMode(ticks)
		wire := append(wireOf(v1Hello), balloons(1, 8, 4_000_000)...)
		for range 700 {
			s.sendAndIgnore(loopback, wire)
		}
		time.Sleep(500 * time.Millisecond)
		atMost(t, "players", len(s.Conns()), 512+20) // the rest have had their turn
		mentions(t, s.log.String(), "Config.ReadRate")

		time.Sleep(50 * time.Second)
		client := s.client()
		wiretest.NoError(t, client.conn.SendEncoded(balloons(2, 8, 4_000_000)))
		time.Sleep(time.Second)
		wiretest.NoError(t, client.Context().Err())
		wiretest.Equal(t, 0, s.rations.waitingToInflate.Load())
	})
}
