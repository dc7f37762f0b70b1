package ws

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/internal/socket"
)

// closeTimeout is how long Close waits for room to write the close frame.
const closeTimeout = 250 * time.Millisecond

// conn is a WebSocket as a net.Conn.
//
// A websocket.Conn that is blocked on its socket can be interrupted only by
// closing it, and it gives up on a slow peer after five seconds. So here it is
// only a codec, which works on buffers and never blocks. conn moves the bytes
// between those buffers and the socket, whose own deadlines then work as usual.
type conn struct {
	socket net.Conn // TCP or TLS
	remote net.Addr
	client bool

	readMu sync.Mutex // held for a whole Read
	in     input
	// readDeadline is a copy of the socket's, for a Read
	// that is pausing and so would not notice it.
	readDeadline atomic.Pointer[time.Time]
	closed       atomic.Bool

	writeMu  sync.Mutex // held while the socket is written; taken before codecMu
	writeErr error      // a failed write may have cut a frame, so it is final
	direct   directWriter
	// writeDeadline is a copy of the socket's, so that no pong is written after it.
	writeDeadline atomic.Pointer[time.Time]

	codecMu sync.Mutex // never held while blocked
	codec   *websocket.Conn
	out     output
}

var _ socket.FramedLayer = (*conn)(nil)

// start completes a conn whose opening handshake is done.
func (c *conn) start(codec *websocket.Conn, remote net.Addr) {
	codec.SetReadLimit(-1) // a message is read piece by piece, so its size costs nothing
	c.codec, c.remote, c.direct.socket = codec, remote, socket.Of(c.socket)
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
func (c *conn) CloseWrite() error { return c.sendClose(websocket.StatusNormalClosure) }

// Close sends the close frame if it can do so soon, and closes the socket.
func (c *conn) Close() error { return c.closeWith(websocket.StatusNormalClosure) }

func (c *conn) closeWith(code websocket.StatusCode) error {
	if c.closed.Swap(true) {
		return net.ErrClosed
	}
	c.socket.SetWriteDeadline(time.Now().Add(closeTimeout)) // which also ends a blocked Write
	c.sendClose(code)                                       // the peer may have gone, and no data depends on it

	c.codecMu.Lock()
	c.codec.CloseNow() // until then a finalizer keeps its memory alive
	c.codecMu.Unlock()
	return c.socket.Close()
}

// errNeedInput tells the codec that it has read all that it was offered. It gets
// this only between frames, where it has no partial state to lose.
var errNeedInput = errors.New("ws: the next frame has not arrived")

// codecPort is what the codec takes for its socket. It is used under codecMu.
type codecPort struct {
	net.Conn // for the methods that the codec does not call
	c        *conn
}

func (p codecPort) Read(b []byte) (int, error) {
	in := &p.c.in
	if len(in.offered) == 0 {
		return 0, errNeedInput
	}
	n := copy(b, in.offered)
	in.offered = in.offered[n:]
	return n, nil
}

func (p codecPort) Write(b []byte) (int, error) {
	return copy(p.c.out.frames.Extend(len(b)), b), nil
}

func (codecPort) Close() error { return nil }
