package stream

import (
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/internal/reassembly"
)

// forever stands for no time limit. The largest Duration would overflow when something
// is added to it.
const forever = 100 * 365 * 24 * time.Hour

// Conn is a connection that reads like a [Reader] and sends through a queue, so that no
// peer can hold up the game. The peer never sees a gap: once a Conn cannot deliver a
// message, it sends no later one.
//
// One goroutine at a time may read, and any number may send and close. An idle Conn has
// no buffers and no goroutine. Outside [Serve], call Close or Abort on every Conn, even
// after an error.
type Conn struct {
	tracked
	paced
	framing reassembly.Tracker

	reader Reader
	in     input
	out    sendQueue

	closing    atomic.Pointer[closeResult] // set by the first Close
	hangUpErr  error
	hangUpOnce sync.Once

	usesMessages atomic.Bool // c carries Class/Flag messages, so SendEncoded checks the framing
}

// tracked lets a PacketReader or a batch reader that reads from a Conn find the Conn's
// framing field, with no exported method.
type tracked = reassembly.Tracked

// paced lets package peer say that messages should share a write, and see the
// send queue, with no exported method.
type paced = pace.Paced

// NewConn returns a Conn that takes over conn. The caller may still set conn's
// read deadline, but must not read, write or close it. A server calls [Serve] instead.
//
// If conn wraps a socket, give it a method NetConn() net.Conn, as *tls.Conn has, so that
// [Conn.Close] can see what the peer has received. If its protocol has a closing
// message, such as TLS's close_notify, give it a method CloseWrite() error that sends
// one, and let Read return io.EOF when the peer's arrives.
func NewConn(conn net.Conn) *Conn { return newConn(conn, newTransport(conn)) }

func newConn(conn net.Conn, t transport) *Conn {
	c := new(Conn)
	c.in.conn = conn
	c.reader.in.SetSource(connSource{c})
	c.tracked = c.reader.in.Track(&c.framing)
	c.out.init(c, t)
	c.paced = pace.Expose(paceView{c})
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

// SetSendTimeout sets how long the peer may take no byte while data waits, and how long
// [Conn.Close] tries to deliver. The default is 10 seconds, and a d of zero or less
// restores it.
//
// A stall is noticed within a twentieth of the timeout on a socket, and under TLS on
// Linux. On other connections it can take twice the timeout, and progress shows only
// when the system accepts more data. So under TLS on other systems, or on gVisor, a peer
// must read enough within the timeout to free part of the socket's send buffer, and at
// least 16 KiB.
func (c *Conn) SetSendTimeout(d time.Duration) {
	if d <= 0 {
		d = defaultSendTimeout
	}
	c.out.setTimeout(d)
}

// Queued returns how many bytes, headers included, wait in the send queue. A game
// can use it to skip updates for a player who is falling behind. Bytes that the
// system has taken no longer count, though they may not have arrived.
func (c *Conn) Queued() int { return c.out.Output().Queued }
