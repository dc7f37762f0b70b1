package stream

import (
	"cmp"
	"errors"
	"io"
	"net"
	"time"

	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/internal/socket"
)

// A transport hides the differences between kinds of connection from a Conn. There are
// five: a socket; a layer over another connection, such as TLS; an in-memory pipe; a relay; and
// an opaque connection, of which only the net.Conn methods are known.
type transport interface {
	traits() traits

	// read is the connection's Read.
	read(p []byte) (int, error)
	// tryWrite writes what the connection takes without blocking, perhaps nothing.
	tryWrite(p []byte) (int, error)
	// write writes some of p, and may block. It fails with ErrSlowPeer if the peer takes
	// no byte within timeout. Some connections' Write cannot be interrupted by a deadline.
	// For those, write reports the stall to owner, which unblocks it by closing the
	// transport.
	write(p []byte, timeout time.Duration, owner failer) (int, error)

	// status tells how much of the output the peer has acknowledged.
	status() socket.Status
	// lateError returns an error, such as a reset, that arrived after a read gave end of
	// file. Its argument is the latest result of status.
	lateError(socket.Status) error

	// closeWrite tells the peer that no more will come, if there is a way to.
	closeWrite() error
	close() error
}

// failer is the part of a sendQueue that a transport reports a stall to.
type failer interface{ fail(cause error) }

// traits are the facts about a transport that change what a Conn does.
type traits struct {
	// onSocket: the lowest layer is a socket, so reads end by themselves once a write has
	// found the peer gone.
	onSocket bool
	// interruptible: a read can be interrupted with a deadline without harming writes.
	// Some opaque connections, such as websocket.NetConn's, close when a deadline expires.
	interruptible bool
	// unbuffered: a write returns only when the peer has read it.
	unbuffered bool
	// layered: closeWrite writes a closing message, such as TLS's close_notify.
	layered bool
	// canTryWrite: tryWrite is supported. Otherwise it never writes anything.
	canTryWrite bool
}

func newTransport(conn net.Conn) transport {
	if relay, ok := conn.(socket.Relay); ok {
		return &relayTransport{opaqueTransport{conn}, relay}
	}
	if lower := lowerConn(conn); lower != nil {
		layer := layeredTransport{opaqueTransport{conn}, newTransport(lower)}
		if framed, ok := conn.(socket.FramedLayer); ok && layer.lower.traits().canTryWrite && lowerConn(lower) == nil {
			return &directLayerTransport{layer, framed}
		}
		return &layer
	}
	if s := socket.Of(conn); s != nil {
		return &socketTransport{opaqueTransport{conn}, s}
	}
	// net.Pipe's type is not exported, but its address identifies it.
	if addr := conn.LocalAddr(); addr != nil && addr.Network() == "pipe" && addr.String() == "pipe" {
		return &pipeTransport{opaqueTransport{conn}}
	}
	return &opaqueTransport{conn}
}

// lowerConn returns the connection that conn says it runs over, or nil.
func lowerConn(conn net.Conn) net.Conn {
	if layer, ok := conn.(interface{ NetConn() net.Conn }); ok {
		return layer.NetConn()
	}
	return nil
}

// opaqueTransport works on any net.Conn. The other transports embed it, and override the
// methods that they can do better.
type opaqueTransport struct{ conn net.Conn }

func (*opaqueTransport) traits() traits                { return traits{} }
func (*opaqueTransport) tryWrite([]byte) (int, error)  { return 0, nil }
func (*opaqueTransport) status() socket.Status         { return socket.Status{} }
func (*opaqueTransport) lateError(socket.Status) error { return nil }
func (t *opaqueTransport) read(p []byte) (int, error)  { return t.conn.Read(p) }
func (t *opaqueTransport) close() error                { return t.conn.Close() }

func (t *opaqueTransport) write(p []byte, timeout time.Duration, owner failer) (int, error) {
	return writeWithOneDeadline(t.conn, p[:min(len(p), maxOpaqueWrite)], timeout, owner)
}

func (t *opaqueTransport) closeWrite() error {
	if half, ok := t.conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}

// pipeTransport is a synchronous in-memory connection, such as net.Pipe makes.
type pipeTransport struct{ opaqueTransport }

func (*pipeTransport) traits() traits        { return traits{interruptible: true, unbuffered: true} }
func (*pipeTransport) status() socket.Status { return socket.Status{Known: true} }

// socketTransport is a TCP or Unix socket.
type socketTransport struct {
	opaqueTransport
	socket *socket.Socket
}

func (t *socketTransport) traits() traits {
	return traits{onSocket: true, interruptible: true, canTryWrite: t.socket.CanTryWrite()}
}

func (t *socketTransport) read(p []byte) (int, error)     { return t.socket.Read(p) }
func (t *socketTransport) tryWrite(p []byte) (int, error) { return t.socket.TryWrite(p) }
func (t *socketTransport) status() socket.Status          { return t.socket.Status() }

func (t *socketTransport) write(p []byte, timeout time.Duration, owner failer) (int, error) {
	// Most writes fit in the socket's buffer. Trying first saves setting a deadline.
	if n, err := t.tryWrite(p); n > 0 || err != nil {
		return n, err
	}
	if !t.socket.CanTryWrite() { // conn may be a wrapper whose Write ignores deadlines
		defer failIfStuck(timeout, owner).Stop()
	}
	return writePolling(t.conn, p, timeout)
}

func (t *socketTransport) lateError(status socket.Status) error {
	if status.Known {
		return t.socket.TakeError()
	}
	// On other systems only a read shows a reset. If the end of file was a layer's closing
	// message, the reset may still be on its way, so the read waits a little.
	t.conn.SetReadDeadline(time.Now().Add(settleTime))
	if _, err := io.Copy(io.Discard, t.conn); !reassembly.IsTimeout(err) {
		return err
	}
	return nil
}

// layeredTransport is a connection that runs over another, as TLS does over TCP.
type layeredTransport struct {
	opaqueTransport
	lower transport
}

func (t *layeredTransport) traits() traits {
	traits := t.lower.traits()
	traits.layered = true
	traits.canTryWrite = false
	return traits
}

func (t *layeredTransport) status() socket.Status                { return t.lower.status() }
func (t *layeredTransport) lateError(status socket.Status) error { return t.lower.lateError(status) }

func (t *layeredTransport) write(p []byte, timeout time.Duration, owner failer) (int, error) {
	return writeWatched(t.conn, t.lower, p[:min(len(p), maxLayeredWrite)], timeout, owner)
}

func (t *layeredTransport) closeWrite() error {
	return cmp.Or(t.opaqueTransport.closeWrite(), t.lower.closeWrite())
}

// close closes the layer. If the peer does not read, TLS would block for seconds on its
// closing message, so a timer soon closes the connection below. The closing message may
// then fail, as it does if the peer has left. That loses no data, and is not an error.
func (t *layeredTransport) close() error {
	defer time.AfterFunc(settleTime, func() { t.lower.close() }).Stop()
	if err := t.conn.Close(); !socket.IsDisconnect(err) && !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// directLayerTransport is a layer that can write without blocking, such as a WebSocket
// that runs directly over TCP.
type directLayerTransport struct {
	layeredTransport
	layer socket.FramedLayer
}

func (t *directLayerTransport) traits() traits {
	traits := t.layeredTransport.traits()
	traits.canTryWrite = true
	return traits
}

func (t *directLayerTransport) tryWrite(p []byte) (int, error) { return t.layer.TryWrite(p) }

func (t *directLayerTransport) write(p []byte, timeout time.Duration, owner failer) (int, error) {
	if n, err := t.tryWrite(p); n > 0 || err != nil {
		return n, err
	}
	return t.layeredTransport.write(p, timeout, owner)
}
