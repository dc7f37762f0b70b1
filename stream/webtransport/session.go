package webtransport

import (
	"bytes"
	"context"
	"net"
	"time"
)

const (
	// maxQueued is how many datagrams may wait for a session. It holds any one tick's.
	maxQueued = 32
	// maxWait is how long one may wait. A later snapshot has replaced it by then.
	maxWait = 100 * time.Millisecond
)

// session is one browser's QUIC connection, with the one WebTransport session that it may have.
// A pointer to it is also that browser's address, which stays the same if its IP address changes.
type session struct {
	remote net.Addr // where it began
	queue  chan outgoing

	// These are set once the handshake is done.
	hangUp func()
	expiry *time.Timer // hangs up, unless the server writes first
}

type outgoing struct {
	datagram []byte
	queuedAt time.Time
}

// sessionKey finds the session in the context of a connection or of its request.
type sessionKey struct{}

func sessionOf(ctx context.Context) *session { return ctx.Value(sessionKey{}).(*session) }

func newSession(remote net.Addr) *session {
	return &session{remote: remote, queue: make(chan outgoing, maxQueued)}
}

// Network implements net.Addr.
func (s *session) Network() string { return "webtransport" }

// String implements net.Addr.
func (s *session) String() string { return s.remote.String() }

// enqueue queues a copy of a datagram. If the queue is full, it drops the oldest.
func (s *session) enqueue(datagram []byte) {
	next := outgoing{bytes.Clone(datagram), time.Now()}
	for {
		select {
		case s.queue <- next:
			return
		default:
		}
		select {
		case <-s.queue:
		default:
		}
	}
}

// drain passes the datagrams that are still fresh to send, until ctx ends. QUIC's send blocks
// while the link is congested, which is why each session has a goroutine and a queue for it.
func (s *session) drain(ctx context.Context, send func([]byte)) {
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-s.queue:
			if time.Since(next.queuedAt) <= maxWait {
				send(next.datagram)
			}
		}
	}
}
