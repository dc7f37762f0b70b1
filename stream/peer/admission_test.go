package peer

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

// These tests are about the limits that apply before a player has joined.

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
