package peer

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/throttle"
	"github.com/gamewire/gamewire/message"
)

// host is the part of a Server that does not depend on P.
type host struct {
	protocol *message.Protocol
	started  atomic.Bool

	unhandled sync.Map // the routes that noteUnhandled has logged

	droppedDatagrams atomic.Int64
	largeSnapshotAt  atomic.Int64 // when one was last queued, in Unix nanoseconds

	// These are set when the server starts.
	digest       [16]byte
	welcome      control.Message
	logger       *throttle.Logger
	pingInterval time.Duration
	resumeWindow time.Duration
	sessions     sessions
	maxCalls     int
	maxSendSize  int
	places       callPlaces
	rations      rations
	versions     *versionChecks
	udp, web     *endpoint // nil if there is no such socket
	inbox        *inbox    // nil unless a Loop runs the handlers

	mu       sync.Mutex
	conns    map[*Conn]stage // every open connection
	retiring bool
	joined   []*Conn       // the result of Conns, or nil if that has changed
	overdue  chan struct{} // closed when a shutdown has waited long enough for handlers
}

// stage is how far a connection has come.
type stage uint8

const (
	inHandshake stage = iota
	isJoining
	hasJoined
)

func (h *host) retireAndCount() (players int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.retiring = true
	for _, stage := range h.conns {
		if stage != inHandshake {
			players++
		}
	}
	return players
}

// takePlayer records that c is about to join, unless the server is retiring.
func (h *host) takePlayer(c *Conn) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.retiring {
		h.conns[c] = isJoining
	}
	return !h.retiring
}

// noteUnhandled logs the first message of each declared type that has no handler. A newer
// client's unknown messages are normal, but a declared one suggests a forgotten Handle.
func (h *host) noteUnhandled(route message.Route) {
	if name, declared := h.protocol.Names[route]; declared {
		if _, logged := h.unhandled.LoadOrStore(route, true); !logged {
			h.logger.Log(context.Background(), slog.LevelWarn, "peer: skipping a message that has no handler", "message", name)
		}
	}
}

// track records how far c has come.
func (h *host) track(c *Conn, now stage) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if now == hasJoined {
		h.joined = nil
	}
	h.conns[c] = now
}

func (h *host) forget(c *Conn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.conns[c] == hasJoined {
		h.joined = nil
	}
	delete(h.conns, c)
}
