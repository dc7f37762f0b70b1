package stream

import (
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/internal/reassembly"
)

// forever stands for no time limit. Unlike the largest Duration, it can be added to.
const forever = 100 * 365 * 24 * time.Hour

// Conn is a connection that reads like a [Reader] and sends through a queue, so
// that no peer can hold up the game. The peer always gets an unbroken run of
// what was sent: a Conn that cannot deliver a message sends no later one.
//
// One goroutine at a time may read, and any number may send and close. An idle
// Conn has no buffers and no goroutine.
type Conn struct {
	tracked
	paced
	framing reassembly.Tracker

	transport transport
	reader    Reader
	in        input
	out       sendQueue

	closing    atomic.Pointer[closeResult] // set by the first Close
	hangUpErr  error
	hangUpOnce sync.Once

	usesMessages atomic.Bool // so what SendEncoded gets can be checked
}

// tracked lets a PacketReader or a batch reader on a Conn find its framing field.
type tracked = reassembly.Tracked

// paced lets package peer say when the next message is best written.
type paced = pace.Paced

// NewConn returns a Conn that takes over conn. The caller may still set conn's
// read deadline, but must not read, write or close it. A server calls [Serve] instead.
//
// If conn wraps a socket, give it a method NetConn() net.Conn, as *tls.Conn has,
// so that [Conn.Close] can see what the peer has received. If its protocol has a
// way to say goodbye, give it a method CloseWrite() error that does so, and let
// Read return io.EOF on the peer's goodbye.
func NewConn(conn net.Conn) *Conn { return newConn(conn, newTransport(conn)) }

func newConn(conn net.Conn, t transport) *Conn {
	c := &Conn{transport: t}
	c.in.conn = conn
	c.reader.in.SetSource(connSource{c})
	c.tracked = c.reader.in.Track(&c.framing)
	c.out.init(t, &c.in.readActivity, c.sendFailed)
	c.paced = pace.Expose(&c.in.readActivity)
	return c
}

// NetConn returns the connection that NewConn was given, for its addresses and
// its read deadline.
func (c *Conn) NetConn() net.Conn { return c.in.conn }

// SetMaxSize limits the content of a message that is read to n bytes. The default
// is [message.DefaultMaxSize]. Do not call it while another goroutine reads.
//
// A limit above the default applies to sending too, unless [Conn.SetMaxSendSize]
// has set one. A lower limit never does.
func (c *Conn) SetMaxSize(n int) {
	c.reader.SetMaxSize(n)
	c.out.followReadLimit(n)
}

// SetMaxSendSize limits the content of a message that is sent to n bytes. The
// default is [message.DefaultMaxSize]. Set it to what the peer reads, so that a
// larger message is refused here and does not end the connection there.
func (c *Conn) SetMaxSendSize(n int) { c.out.setMaxSize(n) }

// SetMaxQueue limits the bytes that wait to be sent. The default is 4 MiB, and
// an n of zero or less restores it.
func (c *Conn) SetMaxQueue(n int) {
	if n <= 0 {
		n = defaultMaxQueue
	}
	c.out.setMaxQueue(n)
}

// SetSendTimeout sets how long the peer may take no byte while data waits, and
// how long [Conn.Close] tries to deliver. The default is 10 seconds, and a d of
// zero or less restores it.
func (c *Conn) SetSendTimeout(d time.Duration) {
	if d <= 0 {
		d = defaultSendTimeout
	}
	c.out.setTimeout(d)
}

// Queued returns how many bytes, headers included, wait in the send queue. A game
// can use it to skip updates for a player who is falling behind. Bytes that the
// system has taken no longer count, though they may not have arrived.
func (c *Conn) Queued() int { return c.out.queued() }
