package peer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

func atMost[T int | int32 | int64 | time.Duration](t *testing.T, what string, got, most T) {
	t.Helper()
	if got > most {
		t.Errorf("%s: %v, want at most %v", what, got, most)
	}
}

func TestCallsAndMessagesWaitWhileOutputDoes(t *testing.T) {
	const size = 20_000
	notes := slices.Repeat(wiretest.Stream(message.Message{Class: 1, Flag: 1, Content: []byte{0}}), 200)
	for _, wire := range [][]byte{helloAndCalls(200), append(wireOf(v1Hello), notes...)} {
		inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
			HandleCall(s.Server, replyWith(size))
			Handle(s.Server, func(c *Conn, _ v1.Note) error { return Send(c, v1.Note{Text: strings.Repeat("x", size)}) })
			s.runInMode(ticks)
			go s.dialFrom(loopback).Write(wire)
			time.Sleep(5 * time.Second)
			atMost(t, "bytes queued", (<-s.joins).Queued(), 256<<10+size+100)
			wiretest.ErrorIs(t, <-s.leaves, stream.ErrSlowPeer)
		})
	}
}

func TestASlowReaderGetsEveryReplyInOrder(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		HandleCall(s.Server, replyWith(20_000))
		s.runInMode(ticks)
		var answered uint32
		for _, c := range talk(readSlowly{s.pipes.Dial()}, helloAndCalls(600)) {
			if c.Flag == control.Reply && c.ID == answered {
				answered++
			}
		}
		wiretest.Equal(t, 600, answered)
		wiretest.ErrorIs(t, <-s.leaves, stream.ErrIdle)
	})
}

func TestAPlayerIsHeardDuringADownload(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		var heard atomic.Int32
		Handle(s.Server, func(*Conn, v1.Score) error {
			heard.Add(1)
			return nil
		})
		s.runInMode(ticks)
		client := NewClient(v1.Protocol)
		wiretest.NoError(t, client.Connect(t.Context(), readSlowly{s.pipes.Dial()}))
		defer client.Close()
		c := <-s.joins
		for range 250 {
			for c.Queued() < 1<<20 {
				wiretest.NoError(t, Send(c, v1.Note{Text: strings.Repeat("x", 10_000)}))
			}
			wiretest.NoError(t, Send(client, v1.Score{}))
			time.Sleep(20 * time.Millisecond)
		}
		atMost(t, "messages not handled yet", 250-heard.Load(), 100)
	})
}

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

func TestChurnCannotPileUpCalls(t *testing.T) {
	for _, c := range []struct {
		from         string
		conns, calls int
		most         int32
	}{{carrier, 40, 256, 2048}, {carrier, 2500, 1, 2048}, {loopback, 100, 256, 16_384}} {
		inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
			s.admitCrowds()
			var running atomic.Int32
			finish := make(chan struct{})
			HandleCallLater(s.Server, func(_ *Conn, echo v1.Echo, reply *Reply[v1.Echoed]) {
				if echo.Text == "quick" {
					reply.Send(v1.Echoed{})
					return
				}
				running.Add(1)
				go func() {
					<-finish
					reply.Send(v1.Echoed{})
				}()
			})
			s.runInMode(ticks)
			neighbour, err := s.clientFrom(c.from, v1.Protocol)
			wiretest.NoError(t, err)
			wire := helloAndCalls(c.calls)
			churn := func(conns int) {
				for i := range conns {
					conn := s.sendAndIgnore(c.from, wire)
					time.AfterFunc(100*time.Millisecond, func() { conn.Close() })
					if i%100 == 99 {
						time.Sleep(300 * time.Millisecond)
					}
				}
				time.Sleep(time.Second)
			}
			churn(c.conns)
			atMost(t, "calls at once", running.Load(), c.most)

			_, err = Call(t.Context(), neighbour, v1.Echo{Text: "quick"})
			wiretest.NoError(t, err)
			newcomer, err := s.clientFrom("127.0.0.2", v1.Protocol)
			wiretest.NoError(t, err)
			_, err = Call(t.Context(), newcomer, v1.Echo{Text: "quick"})
			wiretest.NoError(t, err)

			close(finish) // which gives the places back
			synctest.Wait()
			running.Store(0)
			churn(1)
			wiretest.Equal(t, c.calls, int(running.Load()))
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

func TestTheInboxIsBoundedForAllPlayersTogether(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.admitCrowds()
		notes, scores := 0, 0
		Handle(s.Server, func(*Conn, v1.Note) error {
			notes++
			return nil
		})
		Handle(s.Server, func(*Conn, v1.Score) error {
			scores++
			return nil
		})
		loop := s.start()
		for range 300 {
			wiretest.NoError(t, Send(s.client(), v1.Note{Text: strings.Repeat("x", 60_000)}))
		}
		time.Sleep(time.Second)
		wiretest.NoError(t, Send(s.client(), v1.Score{}))
		synctest.Wait()
		wiretest.NoError(t, loop.Drain())
		atMost(t, "bytes in a tick", notes*60_000, 8<<20+60_000)
		wiretest.Equal(t, 1, scores)
		for range 2 {
			synctest.Wait()
			wiretest.NoError(t, loop.Drain())
		}
		wiretest.Equal(t, 300, notes)
	})
}

func TestLargeFingerprintsAreComparedSlowly(t *testing.T) {
	for from, most := range map[string]int{carrier: 6, loopback: 20} {
		onFakeClock(t, func(t *testing.T, s *testServer) {
			s.protocol = protocolOf(1)
			s.admitCrowds()
			s.run()
			wire := wireOf(otherHello, control.Message{Flag: control.Fingerprint, Fingerprint: strings.Repeat("\xff", 258_000)})
			var compared atomic.Int32
			for range 60 {
				conn := s.dialFrom(from)
				go func() {
					if heard := talk(conn, wire); heard[len(heard)-1].Reason == control.BadMessage {
						compared.Add(1)
					}
				}()
			}
			time.Sleep(4 * time.Second)
			atMost(t, "comparisons in 4 seconds", int(compared.Load()), most)

			start := time.Now()
			_, err := s.clientFrom(from, protocolOf(2))
			wiretest.NoError(t, err)
			atMost(t, "an honest client's wait", time.Since(start), 0)
		})
	}
}

func TestACrowdOfAnotherVersionJoinsAtOnce(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.protocol = protocolOf(499)
		s.admitCrowds()
		s.run()
		newer := protocolOf(500)
		start := time.Now()
		var crowd sync.WaitGroup
		for range 50 {
			crowd.Go(func() {
				if _, err := s.clientFrom(carrier, newer); err != nil {
					t.Error(err)
				}
			})
		}
		crowd.Wait()
		atMost(t, "time to join", time.Since(start), 2*time.Second)
	})
}

func TestStrangersCannotFloodTheLog(t *testing.T) {
	for _, wire := range [][]byte{
		[]byte("8 bytes!"),
		nil,
		append(wireOf(v1Hello), 1, 1, 1, 0, 0, 0, 5), // a Note that cannot be decoded
		append(wireOf(v1Hello), 1, 1, 1, 0, 0, 0, 0), // one whose handler panics
		helloAndCalls(1),
	} {
		inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
			s.admitCrowds()
			Handle(s.Server, func(*Conn, v1.Note) error { panic("a bug") })
			HandleCall(s.Server, func(*Conn, v1.Echo) (v1.Echoed, error) { return v1.Echoed{}, fmt.Errorf("broken") })
			s.runInMode(ticks)
			for range 100 {
				s.sendAndIgnore(loopback, wire)
			}
			time.Sleep(15 * time.Second)
			wiretest.Equal(t, 10, strings.Count(s.log.String(), "\n"))
		})
	}
}

func TestARefusedPlayerIsToldWhy(t *testing.T) {
	for setting, text := range map[string]string{"MaxConns": "the server is full", "MaxConnsPerAddress": "from your address"} {
		inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
			s.admitCrowds()
			if setting == "MaxConns" {
				s.Config.MaxConns = 256
			}
			s.runInMode(ticks)
			for range 256 {
				_, err := s.clientFrom(carrier, v1.Protocol)
				wiretest.NoError(t, err)
			}
			_, err := s.clientFrom(carrier, v1.Protocol)
			mentions(t, err.Error(), text)
			synctest.Wait()
			mentions(t, s.log.String(), "over "+setting+`"`)
		})
	}
}

func TestRefusalsAreBounded(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.Config.MaxConns = 1
		s.run()
		s.client()
		told := func(strangers int) (count int) {
			for range strangers {
				if n, _ := s.pipes.Dial().Read(make([]byte, 100)); n > 0 {
					count++
				}
			}
			return count
		}
		wiretest.Equal(t, 256, told(300))
		time.Sleep(3 * time.Second)
		wiretest.Equal(t, 1, told(1))
	})
}

func TestANegativeGracePeriodWaitsForAnyCall(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.Config.GracePeriod = -1
		HandleCallLater(s.Server, func(_ *Conn, _ v1.Echo, reply *Reply[v1.Echoed]) {
			s.stop()
			time.AfterFunc(20*time.Second, func() { reply.Send(v1.Echoed{}) })
		})
		s.run()
		_, err := Call(t.Context(), s.client(), v1.Echo{})
		wiretest.NoError(t, err)
	})
}

func TestTheGracePeriodCoversAnUnansweredCall(t *testing.T) {
	for _, callerLeaves := range []bool{false, true} {
		for _, ticks := range []bool{false, true} {
			onFakeClock(t, func(t *testing.T, s *testServer) {
				var committed atomic.Bool
				HandleCallLater(s.Server, func(_ *Conn, _ v1.Echo, reply *Reply[v1.Echoed]) {
					time.AfterFunc(1500*time.Millisecond, func() {
						committed.Store(true)
						reply.Send(v1.Echoed{})
					})
				})
				ctx, stop := context.WithCancel(t.Context())
				stopped := make(chan bool)
				go func() {
					if !ticks {
						s.Serve(ctx, s.pipes)
					} else {
						for loop := s.Start(ctx, s.pipes); loop.Drain() == nil; {
							time.Sleep(50 * time.Millisecond)
						}
					}
					stopped <- committed.Load()
				}()
				client := s.client()
				time.AfterFunc(100*time.Millisecond, func() {
					if callerLeaves {
						client.Close()
					}
					stop()
				})
				_, err := Call(t.Context(), client, v1.Echo{})
				wiretest.Equal(t, true, <-stopped)
				if !callerLeaves {
					wiretest.NoError(t, err)
					wiretest.ErrorIs(t, client.Wait(), stream.ErrShutdown)
				}
			})
		}
	}
}

// A socket's buffers take megabytes, so a player who reads nothing seems to read at first.
func TestLargeAnswersCannotFillATick(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *testServer, ticks bool) {
		s.admitCrowds()
		var answered atomic.Int64
		large := replyWith(20_000)
		HandleCall(s.Server, func(c *Conn, echo v1.Echo) (v1.Echoed, error) {
			if echo.Text == "small" {
				return v1.Echoed{}, nil
			}
			answered.Add(20_000)
			return large(c, echo)
		})
		s.runInMode(ticks)
		client := s.client()
		wire := helloAndCalls(100)
		for range 256 {
			s.sendAndIgnore(loopback, wire)
		}
		for range 10 {
			start := time.Now()
			_, err := Call(t.Context(), client, v1.Echo{Text: "small"})
			wiretest.NoError(t, err)
			atMost(t, "an honest call's time", time.Since(start), 50*time.Millisecond)
			time.Sleep(50*time.Millisecond - time.Since(start))
			atMost(t, "bytes of answers in a tick", answered.Swap(0), 32<<20)
		}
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
