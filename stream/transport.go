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

// A transport is what a Conn does differently for each kind of connection: a
// socket, a layer over another connection as TLS is, an in-memory pipe, or an
// opaque connection of which only the net.Conn methods are known.
type transport interface {
	traits() traits

	// tryWrite writes what the connection takes without blocking, perhaps nothing.
	tryWrite(p []byte) (int, error)
	// write writes a part of p, or fails with ErrSlowPeer if the peer takes no
	// byte within timeout. If the connection's Write cannot be interrupted, write
	// reports the stall to owner, which must then close the transport.
	write(p []byte, timeout time.Duration, owner failer) (int, error)

	// status tells how much of the output the peer has acknowledged.
	status() socket.Status
	// lateError returns a failure, such as a reset, that followed the end of the
	// input. It is given the latest status.
	lateError(socket.Status) error

	// closeWrite tells the peer that no more will come, if there is a way to.
	closeWrite() error
	close() error
}

type failer interface{ fail(cause error) }

type traits struct {
	// onSocket: a socket is at the bottom, so when a write fails, reads end too.
	onSocket bool
	// interruptible: an expired read deadline does no harm to writes. On some
	// opaque connections, such as websocket.NetConn's, it closes the connection.
	interruptible bool
	// unbuffered: a write returns only when the peer has read it.
	unbuffered bool
	// layered: closeWrite sends a goodbye of the layer's own, as TLS does.
	layered bool
	// direct: tryWrite can write.
	canTryWrite bool
}

func newTransport(conn net.Conn) transport {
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

// opaqueTransport is any net.Conn. The other kinds embed it, and replace the
// methods for which they know better.
type opaqueTransport struct{ conn net.Conn }

func (*opaqueTransport) traits() traits                { return traits{} }
func (*opaqueTransport) tryWrite([]byte) (int, error)  { return 0, nil }
func (*opaqueTransport) status() socket.Status         { return socket.Status{} }
func (*opaqueTransport) lateError(socket.Status) error { return nil }
func (t *opaqueTransport) close() error                { return t.conn.Close() }

func (t *opaqueTransport) write(p []byte, timeout time.Duration, owner failer) (int, error) {
	return writePatiently(t.conn, p[:min(len(p), opaquePiece)], timeout, owner)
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

func (t *socketTransport) tryWrite(p []byte) (int, error) { return t.socket.TryWrite(p) }
func (t *socketTransport) status() socket.Status          { return t.socket.Status() }

func (t *socketTransport) write(p []byte, timeout time.Duration, owner failer) (int, error) {
	// Most writes fit in the socket's buffer, and this way set no timer.
	if n, err := t.tryWrite(p); n > 0 || err != nil {
		return n, err
	}
	if !t.socket.CanTryWrite() { // conn may be a wrapper that embeds the socket
		defer failIfStuck(timeout, owner).Stop()
	}
	return writePolling(t.conn, p, timeout)
}

func (t *socketTransport) lateError(status socket.Status) error {
	if status.Known {
		return t.socket.TakeError()
	}
	// Elsewhere only a read shows a reset. It may have to wait for one that is
	// close behind the goodbye of a layer above.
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
	traits.layered, traits.canTryWrite = true, false
	return traits
}

func (t *layeredTransport) status() socket.Status                { return t.lower.status() }
func (t *layeredTransport) lateError(status socket.Status) error { return t.lower.lateError(status) }

func (t *layeredTransport) write(p []byte, timeout time.Duration, owner failer) (int, error) {
	return writeWatched(t.conn, t.lower, p[:min(len(p), layeredPiece)], timeout, owner)
}

func (t *layeredTransport) closeWrite() error {
	return cmp.Or(t.opaqueTransport.closeWrite(), t.lower.closeWrite())
}

// close closes the layer. TLS would wait for seconds to say goodbye to a peer
// that does not read, so the connection under it is soon cut. A goodbye that
// fails for that reason, or because the peer has left, loses no message.
func (t *layeredTransport) close() error {
	defer time.AfterFunc(settleTime, func() { t.lower.close() }).Stop()
	if err := t.conn.Close(); !socket.IsDisconnect(err) && !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// directLayerTransport is a layer that can write without blocking, as a WebSocket
// can that runs straight over TCP.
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
