package peer

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
)

func TestAFloodIsBoundedEachTickAndLosesNothing(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		var got []int32
		notes := 0
		Handle(s.Server, func(_ *Conn, score v1.Score) error {
			got = append(got, score.Points)
			return nil
		})
		Handle(s.Server, func(*Conn, v1.Note) error {
			notes++
			return nil
		})
		loop := s.start()
		flooder, other := s.client(), s.client()
		var want []int32
		for i := range int32(1000) {
			wiretest.NoError(t, Send(flooder, v1.Score{Points: i}))
			want = append(want, i)
		}
		time.Sleep(time.Second)
		for range 2 {
			wiretest.NoError(t, Send(other, v1.Note{Text: strings.Repeat("x", 40<<10)}))
		}
		time.Sleep(time.Second)
		wiretest.Equal(t, 0, len(s.joins))
		wiretest.NoError(t, loop.Drain())
		wiretest.Equal(t, [2]int{256, 1}, [2]int{len(got), notes})
		for range 3 {
			synctest.Wait()
			wiretest.NoError(t, loop.Drain())
		}
		wiretest.Equal(t, want, got)
		wiretest.Equal(t, 2, notes)
	})
}

func TestAStalledGameLoopKeepsItsPlayersAndTheirLastWords(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.Config.MaxConns = 2
		var loop *Loop
		var got []string
		Handle(s.Server, func(_ *Conn, note v1.Note) error {
			got = append(got, note.Text)
			return loop.Drain() // which does nothing here
		})
		loop = s.start()
		stays, leaves := s.client(), s.client()
		for i, c := range []*Client{stays, leaves, stays} {
			wiretest.NoError(t, Send(c, v1.Note{Text: fmt.Sprint(i)}))
			synctest.Wait()
		}
		leaves.Close()
		time.Sleep(10 * time.Minute)
		// A player who has gone keeps its place until its leave has run.
		wiretest.ErrorIs(t, NewClient(v1.Protocol).Connect(t.Context(), s.pipes.Dial()), Refusal("the server is full"))
		wiretest.NoError(t, loop.Drain())
		wiretest.Equal(t, []string{"0", "1", "2"}, got)
		wiretest.ErrorIs(t, <-s.leaves, io.EOF)
		wiretest.NoError(t, stays.Context().Err())

		loop.Close()
		wiretest.ErrorIs(t, <-s.leaves, stream.ErrShutdown)
		wiretest.ErrorIs(t, loop.Drain(), stream.ErrShutdown)
		wiretest.ErrorIs(t, stays.Wait(), stream.ErrShutdown)
	})
}

func TestAShutdownAnswersTheCallsThatAreQueued(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		HandleCall(s.Server, echoBack)
		loop := s.start()
		client := s.client()
		result := make(chan error)
		go func() {
			_, err := Call(t.Context(), client, v1.Echo{})
			result <- err
		}()
		synctest.Wait()
		s.stop()
		synctest.Wait()
		loop.Close()
		wiretest.NoError(t, <-result)
	})
}

func TestAShutdownReachesAPlayerWhoWaitsForADrain(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.MaxBacklog = 1
		loop := s.start()
		client := s.client()
		Send(client, v1.Note{})
		Send(client, v1.Note{})
		synctest.Wait()
		s.stop()
		wiretest.ErrorIs(t, client.Wait(), stream.ErrShutdown)
		loop.Close()
		wiretest.Equal(t, [2]int{1, 1}, [2]int{len(s.joins), len(s.leaves)})
	})
}

func TestAClientThatDoesNotDrainStaysAndLosesNothing(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		const count = 50
		s.Config.SendTimeout = -1
		s.run()
		got := 0
		client := NewClient(v1.Protocol)
		On(client, func(v1.Note) {
			if got++; got == 2 {
				panic("in a handler")
			}
		})
		loop, err := client.Start(t.Context(), s.pipes.Dial())
		wiretest.NoError(t, err)
		defer loop.Close()
		c := <-s.joins
		for range count {
			wiretest.NoError(t, Send(c, v1.Note{Text: strings.Repeat("x", 100<<10)}))
			synctest.Wait()
		}
		time.Sleep(10 * time.Minute)
		wiretest.Equal(t, true, c.Queued() > 0)
		func() {
			defer func() { wiretest.Equal(t, "in a handler", fmt.Sprint(recover())) }()
			loop.Drain()
		}()
		for range 10 {
			wiretest.NoError(t, loop.Drain())
			synctest.Wait()
		}
		wiretest.Equal(t, count, got)
	})
}
