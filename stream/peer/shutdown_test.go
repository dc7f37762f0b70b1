package peer

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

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
