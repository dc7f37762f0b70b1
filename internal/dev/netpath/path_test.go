package netpath

import (
	"bytes"
	"io"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestALaneDelaysQueuesAndDrops(t *testing.T) {
	lane := Path{RoundTrip: 100 * time.Millisecond, Rate: 80_000, Queue: 250 * time.Millisecond}.NewLane(0)
	start := time.Now()
	var arrivals []time.Duration
	for range 5 {
		if at, ok := lane.Carry(1000, start); ok {
			arrivals = append(arrivals, at.Sub(start)/time.Millisecond)
		}
	}
	wiretest.Equal(t, []time.Duration{150, 250, 350}, arrivals)
}

func TestALaneLosesItsShare(t *testing.T) {
	lane, lost := Path{Loss: 0.05}.NewLane(0), 0
	for range 10_000 {
		if _, ok := lane.Carry(100, time.Time{}); !ok {
			lost++
		}
	}
	if lost < 430 || lost > 570 {
		t.Errorf("%d of 10,000 were lost", lost)
	}
}

func TestDatagramsPassEachOtherOnlyIfThePathReorders(t *testing.T) {
	for _, reorders := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			udp := NewUDP(Path{Jitter: time.Millisecond, Reorders: reorders})
			client, sent, got := udp.Dial(), []byte("abcdefghij"), make([]byte, 10)
			for i := range sent {
				client.Write(sent[i : i+1])
			}
			for i := range got {
				udp.Server.ReadFrom(got[i:])
			}
			wiretest.Equal(t, !reorders, slices.IsSorted(got))
			slices.Sort(got)
			wiretest.Equal(t, sent, got)
		})
	}
}

func TestAStreamLosesNothingAndKeepsToTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, end := net.Pipe()
		stream := Pipe(end, Path{RoundTrip: 100 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.05, Rate: 800_000})
		sent := bytes.Repeat([]byte("0123456"), 100_000)
		go func() {
			server.Write(sent)
			server.Close()
		}()
		start := time.Now()
		got, err := io.ReadAll(stream.Client)
		wiretest.NoError(t, err)
		wiretest.Equal(t, true, bytes.Equal(sent, got))
		if took := time.Since(start); took < 7*time.Second || took > 9*time.Second {
			t.Errorf("700 KB at 100 KB a second took %v", took)
		}
		stream.Client.Close()
	})
}
