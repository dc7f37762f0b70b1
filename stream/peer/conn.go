package peer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/netip"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/hosts"
	"github.com/gamewire/gamewire/internal/ledger"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/stream"
)

// Conn is a server's connection to one player. Pass it to [Send] or [Broadcast].
// Any goroutine may use it, also after the player has left. A zero Conn suits a test of
// game logic: sends to it go nowhere, and its methods do no harm.
type Conn struct {
	link
	host        *host
	network     netip.Prefix // that its address counts against, or the zero Prefix if it is exempt
	account     *ledger.Account
	features    uint32    // that the client has asked for
	path        *path     // or nil, if it has no datagrams
	credentials []byte    // until join has returned
	epoch       time.Time // a Ping's stamp counts from here

	clientClock clockEstimate
	toldNewsAt  time.Duration // the age at the last Ping out of turn; for the reader alone
	lastInput   atomic.Uint64 // 1<<32 plus what SetLastInput was given, or 0

	// expelled means that the server has chosen to end the connection, so messages that
	// are still buffered must not be handled. After any other end they are.
	expelled atomic.Bool
	// unsent counts the calls that have a Reply whose answer is not queued yet.
	unsent atomic.Int32

	mu         sync.Mutex
	ended      bool
	endReason  control.Reason // of the Goodbye that ended it, if any
	endText    string
	session    *session                      // or nil, if it cannot resume
	timer      *time.Timer                   // for the handshake's deadline, and then for each Ping
	unanswered map[uint32]context.CancelFunc // calls that have a Reply, by ID
}

func (c *Conn) init(values context.Context, conn *stream.Conn, h *host) {
	c.conn = conn
	c.protocol = h.protocol
	c.host = h
	c.account = pace.Of(conn).Account()
	c.outbox = &outbox{conn: c}
	c.network = hosts.Of(conn.NetConn().RemoteAddr())
	c.epoch = time.Now()
	c.ctx, c.cancel = context.WithCancelCause(values)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer = time.AfterFunc(handshakeTimeout, c.onTimer)
}

// moveTo makes conn, which lies on a session, the player's connection. It reports false if the
// player's has ended meanwhile.
func (c *Conn) moveTo(conn *stream.Conn, s *session) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return false
	}
	c.conn = conn
	c.account = pace.Of(conn).Account()
	c.session = s
	c.relay = s.Conn
	s.ReportTo(c.account)
	return true
}

// abandon ends a Conn whose socket is about to serve another.
func (c *Conn) abandon() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
	c.timer.Stop()
	c.cancel(net.ErrClosed)
}

// Credentials returns the client's [Client.Credentials] for join to check, or nil if it has none.
// The server forgets them when join returns. They are not encrypted, so serve over TLS.
func (c *Conn) Credentials() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.credentials
}

// NetConn returns the underlying connection, for its addresses or its TLS state. It changes when
// a session resumes. Do not read, write or close it. For a zero Conn it is a closed [net.Pipe].
func (c *Conn) NetConn() net.Conn {
	if c.conn == nil {
		closed, _ := net.Pipe()
		closed.Close()
		return closed
	}
	if c.relay != nil {
		return c.relay.Socket()
	}
	return c.conn.NetConn()
}

// SetLastInput records the last of the player's inputs that the game has processed, by a number of
// your own. Call it before a broadcast. The snapshot then carries the number to [Client.LastInput],
// so that a client which predicts can replay its newer inputs on that state.
//
// From the first call on, each of the player's snapshots costs six more bytes. Clients generated
// by commit d6cb0cb do not get the number.
func (c *Conn) SetLastInput(n uint32) { c.lastInput.Store(1<<32 | uint64(n)) }

// Queued returns how many bytes wait to be sent, as [stream.Conn.Queued] does.
func (c *Conn) Queued() int {
	if c.conn == nil {
		return 0
	}
	return c.conn.Queued()
}

// Kick ends the connection, and returns at once. The client gets what was sent before,
// and then the reason. No further message of this player is handled.
func (c *Conn) Kick(reason string) {
	c.expel(remoteError(control.Kicked, reason), control.Kicked, reason)
}

// expel is end, and also drops the messages that have not been handled yet.
func (c *Conn) expel(cause error, why control.Reason, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.expelled.Store(true)
	c.endLocked(cause, why, text)
}

// end says goodbye and starts to close the connection, which stops its reader. Only
// the first call counts.
func (c *Conn) end(cause error, why control.Reason, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endLocked(cause, why, text)
}

func (c *Conn) endLocked(cause error, why control.Reason, text string) {
	if c.ended || c.conn == nil {
		return
	}
	c.ended = true
	c.open.Store(false)
	c.timer.Stop()
	c.outbox.withdrawWelcome()
	if why != control.NoReason {
		c.endReason, c.endText = why, text
		c.sendControl(control.Message{Flag: control.Goodbye, Reason: why, Text: text})
	}
	if c.relay != nil && (why == control.NoReason || why == control.Shutdown) {
		c.relay.Disable(cause) // otherwise the player may still come back for the Goodbye
	}
	c.outbox.close()
	if c.path != nil {
		c.path.close()
	}
	c.cancelAll(cause)
	go c.conn.Close() // stream.Serve waits for it, and logs its error
}

// cancelAll ends the contexts of the connection and of its calls. c.mu is locked.
func (c *Conn) cancelAll(cause error) {
	c.cancel(cause)
	for _, cancel := range c.unanswered {
		cancel()
	}
}

// endAfterRead ends the connection because reading from it has failed.
func (c *Conn) endAfterRead(err error) {
	switch {
	case errors.Is(err, stream.ErrIdle):
		c.end(err, control.Idle, "")
	case errors.Is(err, stream.ErrShutdown):
		// The calls that are under way can still get their answers before the goodbye.
		c.host.awaitInGrace(func() bool { return c.unsent.Load() == 0 || !c.open.Load() })
		c.end(err, control.Shutdown, "")
	case isAboutBytes(err):
		c.end(err, control.BadMessage, err.Error())
	default:
		c.end(err, control.NoReason, "")
	}
}

// rejectBytes ends the connection of a client that sent something wrong. The client
// may see err, since it describes only that client's own bytes.
func (c *Conn) rejectBytes(err error) {
	c.log(slog.LevelWarn, "peer: bad message", "error", err.Error())
	c.expel(err, control.BadMessage, err.Error())
}

// handlerFailed ends the connection after an error of join or of a message's handler.
func (c *Conn) handlerFailed(name string, err error) {
	var refusal Refusal
	if errors.As(err, &refusal) {
		c.Kick(string(refusal))
		return
	}
	c.log(slog.LevelError, "peer: handler failed", "handler", name, "error", err.Error())
	c.expel(err, control.InternalError, "")
}

// recoverPanic is deferred around the user's code, so that a panic ends only this connection.
func (c *Conn) recoverPanic() {
	if value := recover(); value != nil {
		text := fmt.Sprint(value)
		c.log(slog.LevelError, "peer: handler panicked", "panic", text, "stack", string(debug.Stack()))
		c.expel(fmt.Errorf("peer: %w: panic: %q", ErrInternal, text), control.InternalError, "")
	}
}

// log writes a line about this player. Whatever may quote the player goes in an
// attribute's string value, which slog's handlers escape.
func (c *Conn) log(level slog.Level, text string, args ...any) {
	c.host.logger.Log(c.ctx, level, text, append([]any{"remote", remoteOf{c}}, args...)...)
}

// remoteOf formats a player's address only if the line is not left out.
type remoteOf struct{ c *Conn }

func (r remoteOf) LogValue() slog.Value {
	return slog.StringValue(fmt.Sprint(r.c.NetConn().RemoteAddr()))
}

// admit opens the connection for sending, unless it has ended meanwhile.
//
// A client that has credentials learns from its Connect whether they are good, so its Welcome waits
// for join. Another's does not, since a program may connect and drain on one goroutine.
func (c *Conn) admit() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return false
	}
	c.conn.SetMaxSize(int(c.host.welcome.SizeLimit))
	welcome := c.host.welcome
	welcome.Version = c.version
	if c.session != nil {
		welcome.IntervalMillis = uint32(sessionInterval.Milliseconds())
		welcome.Patience = sessionPatience
		welcome.WindowMillis = uint32(min(c.host.resumeWindow.Milliseconds()+1, math.MaxInt32))
		welcome.Secret = c.session.secret
	}
	greeting := welcome.Append(nil)
	if endpoint := c.host.endpointFor(c.features); endpoint != nil {
		var offer control.Message
		c.path, offer = endpoint.add(c)
		c.datagrams = c.path
		greeting = welcome.Append(offer.Append(nil))
	}
	c.outbox.owe(greeting)
	if len(c.credentials) == 0 {
		c.outbox.sendAll()
	}
	c.open.Store(true)
	c.timer.Reset(c.interval())
	return true
}
