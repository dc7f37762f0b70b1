package netpath

import (
	"net"
	"sync"
	"time"
)

const (
	segmentSize = 1448
	// HeaderSize is what IPv4 and TCP, with timestamps, add to each packet.
	HeaderSize = 52
	// window is how many segments may be unread, which stands for both systems' socket buffers.
	window = 1024
)

// Stream is a reliable stream over a Path, which acts much as TCP does. A segment that is lost
// is sent again a round trip and a half later, and holds up those after it. The sender fills the
// queue but does not overflow it. It has no congestion window, and sends no acknowledgements.
type Stream struct {
	// Client is the end that the player uses.
	Client net.Conn

	mu         sync.Mutex
	down, up   *Lane
	stallUntil time.Time
}

// Pipe returns a stream from a new client's end to server, which is usually one end of a
// [net.Pipe]. Closing either end closes the other, once what it sent has arrived.
func Pipe(server net.Conn, p Path) *Stream {
	near, far := net.Pipe()
	s := &Stream{Client: near, down: p.NewLane(0), up: p.NewLane(1)}
	go s.carry(far, server, s.down)
	go s.carry(server, far, s.up)
	return s
}

// Stall delivers nothing in either direction for that long, as in a tunnel.
func (s *Stream) Stall(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stallUntil = time.Now().Add(d)
}

// SetRoundTrip changes the delay of what is sent from now on.
func (s *Stream) SetRoundTrip(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down.path.RoundTrip = d
	s.up.path.RoundTrip = d
}

// Traffic returns what has been sent to the client, and by it. The bytes leave out the
// headers of IP and TCP.
func (s *Stream) Traffic() (down, up Traffic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	of := func(l *Lane) Traffic { return Traffic{l.Packets, l.Bytes - HeaderSize*l.Packets} }
	return of(s.down), of(s.up)
}

type segment struct {
	data    []byte
	arrival time.Time
}

func (s *Stream) carry(to, from net.Conn, lane *Lane) {
	segments := make(chan segment, window)
	defer close(segments)
	go s.deliver(to, segments)
	for buffer := make([]byte, segmentSize); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		arrival, pause := s.transmit(lane, n)
		segments <- segment{append([]byte(nil), buffer[:n]...), arrival}
		time.Sleep(pause)
	}
}

// transmit returns when a segment arrives, and how long the sender must wait for room in the queue.
func (s *Stream) transmit(lane *Lane, size int) (arrival time.Time, pause time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	var retries time.Duration
	for {
		// A copy that is sent again takes the lane now, and its wait is added afterwards.
		arrival, ok := lane.Carry(HeaderSize+size, now)
		if ok {
			return arrival.Add(retries), lane.Backlog(now) - lane.path.Queue/2
		}
		retries += lane.path.RoundTrip * 3 / 2
		now = now.Add(max(lane.Backlog(now)-lane.path.Queue, 0))
	}
}

func (s *Stream) deliver(to net.Conn, segments <-chan segment) {
	defer to.Close()
	for next := range segments {
		time.Sleep(time.Until(next.arrival))
		for left := s.stallLeft(); left > 0; left = s.stallLeft() {
			time.Sleep(left)
		}
		to.Write(next.data) // after an error, the rest is dropped so that the sender does not block
	}
}

func (s *Stream) stallLeft() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Until(s.stallUntil)
}
