package stream

import (
	"errors"
	"iter"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

const (
	defaultMaxQueue    = 4 << 20
	defaultSendTimeout = 10 * time.Second
)

// ErrSlowPeer means that a [Conn] was closed because its peer did not keep up:
// the send queue overflowed, or the peer took no byte for the send timeout.
var ErrSlowPeer = errors.New("stream: slow peer")

// Conn is a connection that reads like a [Reader] and sends through a queue, so
// that no peer can hold up the game. The peer always gets an unbroken run of
// what was sent: a Conn that cannot deliver a message sends no later one.
//
// One goroutine at a time may read, and any number may send and close. An idle
// Conn has no buffers and no goroutine.
type Conn struct {
	link link

	reader  Reader
	reading atomic.Bool           // a read of the link is under way
	heard   atomic.Bool           // bytes have been read since the last send
	shut    atomic.Bool           // the caller has closed, so even buffered messages are refused
	readErr atomic.Pointer[error] // why reads fail, once the Conn is closed or dropped

	mu       sync.Mutex
	queue    pool.Buffer
	backlog  int   // bytes in queue or in the write under way
	accepted int64 // bytes ever queued
	maxSize  int
	maxQueue int
	timeout  time.Duration
	draining bool
	sends    int           // since bytes were last read, counted up to 2
	drainer  func()        // c.drain, kept so that starting it does not allocate
	changed  chan struct{} // made by those who wait, closed on any progress
	sendErr  error         // why sends are refused
	lost     error         // why queued bytes were given up

	hangUpOnce sync.Once
	closed     chan struct{} // made by the first Close, and closed when it has set closeErr
	closeErr   error
}

// NewConn returns a Conn that takes over conn. The caller may still set conn's
// read deadline, but must not read, write or close it.
//
// If conn wraps a socket, give it a method NetConn() net.Conn, as *tls.Conn has.
// [Conn.Close] can then see what the peer has received.
func NewConn(conn net.Conn) *Conn {
	c := &Conn{link: newLink(conn), maxSize: message.DefaultMaxSize, maxQueue: defaultMaxQueue, timeout: defaultSendTimeout}
	c.reader.in.Source = connSource{c}
	c.drainer = c.drain
	return c
}

// NetConn returns the connection that NewConn was given, for its addresses and
// its read deadline.
func (c *Conn) NetConn() net.Conn { return c.link.conn }

// SetMaxSize limits content to n bytes in both directions. The default is
// [message.DefaultMaxSize]. Do not call it while another goroutine reads.
func (c *Conn) SetMaxSize(n int) {
	c.reader.SetMaxSize(n)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.maxSize = reassembly.ClampLimit(n)
}

// SetMaxQueue limits the bytes that wait to be sent. The default is 4 MiB, and
// an n of zero or less restores it.
func (c *Conn) SetMaxQueue(n int) {
	if n <= 0 {
		n = defaultMaxQueue
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.maxQueue = reassembly.ClampLimit(n)
	c.wake()
}

// SetSendTimeout sets how long the peer may take no byte while data waits, and
// how long [Conn.Close] tries to deliver. The default is 10 seconds, and a d of
// zero or less restores it.
func (c *Conn) SetSendTimeout(d time.Duration) {
	if d <= 0 {
		d = defaultSendTimeout
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timeout = d
}

// ReadMessage is like [Reader.ReadMessage]. Once the peer is dropped the error
// matches [ErrSlowPeer], and after Close or Abort, [net.ErrClosed].
func (c *Conn) ReadMessage() (message.Message, error) {
	if c.shut.Load() {
		return message.Message{}, *c.readErr.Load()
	}
	return c.reader.ReadMessage()
}

// Views is like [Reader.Views], with the errors of [Conn.ReadMessage].
func (c *Conn) Views() iter.Seq2[message.Message, error] {
	return func(yield func(message.Message, error) bool) {
		for m, err := range c.reader.Views() {
			if c.shut.Load() {
				m, err = message.Message{}, *c.readErr.Load()
			}
			if !yield(m, err) || err != nil {
				return
			}
		}
	}
}

// Read implements [io.Reader] over the bytes not yet read as messages, so that a
// [PacketReader] or a batch reader can frame the connection instead.
func (c *Conn) Read(p []byte) (int, error) {
	if c.shut.Load() {
		return 0, *c.readErr.Load()
	}
	return c.reader.in.Read(p)
}

// connSource reads from the connection, and says why if the Conn has ended it.
type connSource struct{ c *Conn }

func (s connSource) Read(p []byte) (n int, err error) {
	c := s.c
	c.reading.Store(true)
	if c.readErr.Load() == nil {
		n, err = c.link.conn.Read(p)
		c.heard.Store(n > 0)
	}
	c.reading.Store(false)
	if cause := c.readErr.Load(); cause != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.wake() // Close may be waiting to take over
		if err = *cause; c.shut.Load() {
			n = 0
		}
	}
	return n, err
}
