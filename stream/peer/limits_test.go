package peer

import (
	"slices"
	"strings"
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

// These tests are about the limits on what waits: output, unanswered calls and the inbox.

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
