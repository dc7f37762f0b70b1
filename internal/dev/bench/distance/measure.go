package main

import (
	"math/rand/v2"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/message"
)

// A result is what one game cost, and how fresh the client's world was.
type result struct {
	down, up   cost
	acksPerSec float64 // the client's writes that held nothing but an Ack
	skipped    int     // ticks whose world the client never saw
	age        age
	longestGap time.Duration // between two worlds
	// These are the shares of the link's rate that reached the client, if it had a download too.
	gameShare, downloadShare float64
	stalled                  bool // beside a download, so that the shares are all that is known
}

// cost is the mean of one direction for a tick. stream and ip are in bytes.
type cost struct{ stream, ip, packets float64 }

// A meter counts what passes through the client's socket. The server's is left bare, since
// stream/peer asks the system about it.
type meter struct {
	net.Conn
	down, up, acks atomic.Int64
}

func (m *meter) Read(b []byte) (int, error) {
	n, err := m.Conn.Read(b)
	m.down.Add(int64(n))
	return n, err
}

func (m *meter) Write(b []byte) (int, error) {
	const ackSize = message.HeaderLen + 6
	if len(b) == ackSize && b[0] == control.Class && b[1] == byte(control.Ack) {
		m.acks.Add(1)
	}
	m.up.Add(int64(len(b)))
	return m.Conn.Write(b)
}

// A reading is all the counters at one moment.
type reading struct {
	streamDown, streamUp, acks int64
	ipDown, ipUp               netpath.Traffic
}

func (m *meter) read(l link) reading {
	down, up := l.traffic()
	return reading{m.down.Load(), m.up.Load(), m.acks.Load(), down, up}
}

func (r reading) since(before reading, ticks int, elapsed time.Duration) result {
	perTick := func(stream int64, ip, ipBefore netpath.Traffic) cost {
		n := float64(ticks)
		return cost{float64(stream) / n, float64(ip.Bytes-ipBefore.Bytes) / n, float64(ip.Packets-ipBefore.Packets) / n}
	}
	return result{
		down:       perTick(r.streamDown-before.streamDown, r.ipDown, before.ipDown),
		up:         perTick(r.streamUp-before.streamUp, r.ipUp, before.ipUp),
		acksPerSec: float64(r.acks-before.acks) / elapsed.Seconds(),
	}
}

type arrival struct {
	tick int
	at   time.Time
}

func longestGap(arrivals []arrival) (longest time.Duration) {
	for i := 1; i < len(arrivals); i++ {
		longest = max(longest, arrivals[i].at.Sub(arrivals[i-1].at))
	}
	return longest
}

// age is how long ago the server sent the world that a frame shows.
type age struct{ median, p99, longest time.Duration }

const frameTime = time.Second / 60

// ageOf samples the age of the newest world in each frame, from the first arrival to the last.
// The moment within a frame is random, or the frames would keep step with the ticks.
func ageOf(sentAt []time.Time, arrivals []arrival) age {
	random := rand.New(rand.NewPCG(1, 1))
	var ages []time.Duration
	newest := 0
	for frame := arrivals[0].at; newest < len(arrivals)-1 || len(ages) == 0; frame = frame.Add(frameTime) {
		moment := frame.Add(time.Duration(random.Int64N(int64(frameTime))))
		for newest+1 < len(arrivals) && !arrivals[newest+1].at.After(moment) {
			newest++
		}
		ages = append(ages, moment.Sub(sentAt[arrivals[newest].tick]))
	}
	slices.Sort(ages)
	return age{ages[len(ages)/2], ages[len(ages)*99/100], ages[len(ages)-1]}
}
