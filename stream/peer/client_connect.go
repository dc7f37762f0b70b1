package peer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/resume"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

var errHandshakeTimeout = fmt.Errorf("no answer in %v: %w", handshakeTimeout, context.DeadlineExceeded)

// connect shakes hands on socket, and opens the connection. If it fails, the client has ended.
func (c *Client) connect(ctx context.Context, socket net.Conn) error {
	if c.started.Swap(true) {
		socket.Close()
		return errors.New("peer: a Client connects only once, and not after Close; make a new one")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, handshakeTimeout, errHandshakeTimeout)
	defer cancel()
	keepWaiting := context.AfterFunc(ctx, func() { c.end(fmt.Errorf("peer: handshake: %w", context.Cause(ctx))) })
	keepOpen := context.AfterFunc(c.ctx, func() { socket.Close() })

	talk := newHandshake(socket)
	welcome, err := c.shakeHands(talk)
	if !keepWaiting() {
		<-c.ctx.Done()
	}
	if err == nil && keepOpen() {
		err = c.openOn(talk, welcome)
	}
	if err != nil || !c.open.Load() {
		c.end(err)
		go socket.Close() // closing TLS or a WebSocket can block
		close(c.stopped)
		return context.Cause(c.ctx)
	}
	go c.keepAlive(time.Duration(welcome.IntervalMillis)*time.Millisecond, welcome.Patience)
	return nil
}

// shakeHands is the client's side of the handshake. It returns the server's Welcome.
func (c *Client) shakeHands(talk *handshake) (control.Message, error) {
	hello := control.Message{Flag: control.Hello, Version: control.Version, Digest: control.Digest(c.protocol.Fingerprint)}
	if len(c.Credentials) > maxCredentialsSize {
		return hello, fmt.Errorf("peer: %w: the Credentials have %d bytes, and may have %d", message.ErrTooLarge, len(c.Credentials), maxCredentialsSize)
	}
	hello.Credentials = string(c.Credentials)
	if c.Redial != nil {
		hello.Features = control.CanResume
	}
	if _, hasHost := hostOf(talk.socket); hasHost {
		hello.Features |= control.CanUDP
	}
	talk.send(hello)
	for queried := false; ; {
		m, err := talk.receive()
		switch {
		case err != nil:
			return m, fmt.Errorf("peer: handshake: %w", readError(err))
		case m.Flag == control.Goodbye:
			return m, remoteError(m.Reason, m.Text)
		case m.Flag == control.Query && !queried:
			queried = true
			talk.send(control.Message{Flag: control.Fingerprint, Fingerprint: c.protocol.Fingerprint})
		case m.Flag == control.Welcome && m.Version > control.Version:
			return m, fmt.Errorf("peer: %w: the server chose version %d of the control messages", message.ErrIncompatible, m.Version)
		case m.Flag == control.Welcome:
			return m, nil
		case m.Flag == control.Datagrams:
			talk.offer = m
		case isKnownFlag(m.Flag):
			return m, outOfTurn(control.Class, m.Flag)
		default:
			c.skipped.Add(1)
		}
	}
}

// openOn sets up the connection on the terms of the Welcome, unless the client has ended meanwhile.
func (c *Client) openOn(talk *handshake, welcome control.Message) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	socket := talk.socket
	if c.Redial != nil && welcome.WindowMillis != 0 {
		c.relay = resume.New(socket, talk.sent, talk.received)
		c.relay.Enable(func() { c.resumeSession(welcome) })
		socket = c.relay
	}
	c.conn = stream.NewConn(socket)
	c.conn.SetMaxSize(limit(c.MaxReadSize, max(int(min(welcome.SendLimit, math.MaxInt32)), message.DefaultMaxSize)))
	c.conn.SetMaxSendSize(int(min(welcome.SizeLimit, math.MaxInt32)))
	c.version = welcome.Version
	c.path = newClientPath(c, talk.offer, welcome)
	if c.path != nil {
		c.datagrams = c.path
		c.acks.path = c.path
	}
	if welcome.Version >= 2 {
		c.acks.interval = ackInterval
	}
	c.open.Store(true)
	return nil
}

// handshake is a client's socket before it carries the connection. What lies on it afterwards
// depends on the server's answer, so this must not read past that, and reads a byte at a time.
type handshake struct {
	socket         net.Conn
	reader         *stream.Reader
	sent, received uint32
	offer          control.Message // of datagrams, if one has come
}

func newHandshake(socket net.Conn) *handshake {
	h := &handshake{socket: socket}
	h.reader = stream.NewReader(h)
	return h
}

// Read is for h.reader.
func (h *handshake) Read(p []byte) (int, error) {
	n, err := h.socket.Read(p[:1])
	h.received += uint32(n)
	return n, err
}

// send does not wait, since a full server says Goodbye without reading. A failure shows in receive.
func (h *handshake) send(m control.Message) {
	wire := m.Append(nil)
	h.sent += uint32(len(wire))
	go h.socket.Write(wire)
}

func (h *handshake) receive() (control.Message, error) { return asControl(h.reader.ReadMessage()) }
