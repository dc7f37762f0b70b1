package ws

import (
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/internal/socket"
)

// closeTimeout is how long Close waits for room to write the close frame.
const closeTimeout = 250 * time.Millisecond

// conn is a WebSocket as a net.Conn.
//
// The WebSocket library does only the opening handshake. Its Conn can be interrupted only by
// closing it, gives up on a slow peer after five seconds, and spends a tenth of a game
// server's time on locks. So conn reads and writes the frames, and the socket's own deadlines
// work as usual.
type conn struct {
	socket net.Conn       // TCP or TLS
	direct *socket.Socket // nil under TLS
	remote net.Addr
	client bool
	closed atomic.Bool

	in      input
	out     output
	control controlQueue

	// These are copies of the socket's deadlines, for a Read that is pausing and so would not
	// notice its own, and so that no pong is written too late.
	readDeadline, writeDeadline atomic.Pointer[time.Time]
}

var _ socket.FramedLayer = (*conn)(nil)

// setSocket gives c the socket that the opening handshake has used.
func (c *conn) setSocket(s net.Conn) {
	c.socket = s
	c.direct = socket.Of(s)
	c.in.source = socket.ReaderOf(s)
}

// NetConn lets a stream.Conn see what the peer has acknowledged.
func (c *conn) NetConn() net.Conn    { return c.socket }
func (c *conn) LocalAddr() net.Addr  { return c.socket.LocalAddr() }
func (c *conn) RemoteAddr() net.Addr { return c.remote }

func (c *conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

func (c *conn) SetReadDeadline(t time.Time) error {
	c.readDeadline.Store(&t)
	return c.socket.SetReadDeadline(t)
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	c.writeDeadline.Store(&t)
	return c.socket.SetWriteDeadline(t)
}

// passed reports whether there is a deadline, and it has passed.
func passed(deadline *time.Time) bool {
	return deadline != nil && !deadline.IsZero() && !time.Now().Before(*deadline)
}

// CloseWrite sends the close frame. Reads go on until the peer's own.
func (c *conn) CloseWrite() error {
	c.queueClose(websocket.StatusNormalClosure)
	return c.flush()
}

// Close sends the close frame if it can do so soon, and closes the socket.
func (c *conn) Close() error { return c.closeWith(websocket.StatusNormalClosure) }

func (c *conn) closeWith(code websocket.StatusCode) error {
	if c.closed.Swap(true) {
		return net.ErrClosed
	}
	c.socket.SetWriteDeadline(time.Now().Add(closeTimeout)) // which also ends a blocked Write
	c.queueClose(code)
	c.flush() // the peer may have gone, and no data depends on it
	return c.socket.Close()
}

// keptOpen is what the library takes for its socket, so that closing its Conn after the
// handshake does no harm.
type keptOpen struct{ net.Conn }

func (keptOpen) Close() error { return nil }
