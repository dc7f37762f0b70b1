package peer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"strings"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

const (
	handshakeTimeout = 10 * time.Second
	maxHelloSize     = 4 << 10
)

// maxFingerprintSize bounds what a stranger can make the server hold and compare. It
// leaves room for a client whose protocol has grown far past ours.
func maxFingerprintSize(ours string) int { return 256<<10 + 4*len(ours) }

// shakeHands is the server's side of the handshake. If it fails, the connection has ended.
func (c *Conn) shakeHands() bool {
	err := c.checkVersion()
	switch {
	case err == nil:
		c.conn.SetMaxSize(int(c.host.welcome.SizeLimit))
		return c.welcome()
	case errors.Is(err, message.ErrIncompatible):
		// The client's error names the kind of reason by itself.
		c.log(slog.LevelInfo, "peer: refused a client of another version", "error", err.Error())
		c.expel(err, control.Incompatible, strings.TrimPrefix(err.Error(), "message: "+message.ErrIncompatible.Error()+": "))
	case errors.Is(err, message.ErrMalformed):
		c.end(err, control.BadMessage, err.Error())
	default:
		c.endAfterRead(err)
	}
	return false
}

func (c *Conn) checkVersion() error {
	c.conn.SetMaxSize(maxHelloSize)
	hello, err := readHandshake(c.conn)
	if err == nil && hello.Flag != control.Hello {
		err = outOfTurn(control.Class, hello.Flag)
	}
	if err != nil {
		return fmt.Errorf("peer: the client did not start with Hello; is it speaking HTTP, TLS or plain messages? %w", err)
	}
	c.version = min(hello.Version, control.Version)
	if hello.Digest == c.host.digest || c.host.versions.isCompatible(hello.Digest) {
		return nil
	}

	c.conn.SetMaxSize(maxFingerprintSize(c.host.protocol.Fingerprint))
	c.sendControl(control.Message{Flag: control.Query})
	for m, err := range c.conn.Views() { // a view, since the server's ledger would not count a copy
		switch {
		case err != nil:
			return fmt.Errorf("peer: reading the client's fingerprint: %w", err)
		case m.Class == control.Class && m.Flag == control.Fingerprint:
			return c.checkFingerprint(m, hello.Digest)
		case m.Class != control.Class || isKnownFlag(m.Flag):
			return outOfTurn(m.Class, m.Flag)
		}
		c.skipped.Add(1)
	}
	return io.EOF
}

// checkFingerprint compares the fingerprint in m with ours, once the rations allow it.
// claimed is the digest that the client said it has.
func (c *Conn) checkFingerprint(m message.Message, claimed [16]byte) error {
	versions := c.host.versions
	var pause backoff
	for !versions.mayCompare(c.network, len(m.Content)) {
		pause.sleep()
		if versions.isCompatible(claimed) {
			return nil // another player of the same release has passed meanwhile
		}
		if err := cmp.Or(context.Cause(c.ctx), pace.Of(c.conn).Output().Failure); err != nil {
			return err
		}
	}
	answer, err := control.Parse(m.Flag, m.Content)
	if err != nil {
		return fmt.Errorf("peer: reading the client's fingerprint: %w", err)
	}
	if err := c.host.protocol.Check(answer.Fingerprint); err != nil {
		return err
	}
	versions.addCompatible(control.Digest(answer.Fingerprint))
	return nil
}

// shakeHands is the client's side of the handshake. It returns the server's Welcome.
func (c *Client) shakeHands() (control.Message, error) {
	c.conn.SetMaxQueue(max(clientQueueSize, 2*len(c.protocol.Fingerprint)))
	c.sendControl(control.Message{Flag: control.Hello, Version: control.Version, Digest: control.Digest(c.protocol.Fingerprint)})
	for queried := false; ; {
		switch m, err := readHandshake(c.conn); {
		case err != nil:
			return m, fmt.Errorf("peer: handshake: %w", readError(err))
		case m.Flag == control.Goodbye:
			return m, remoteError(m.Reason, m.Text)
		case m.Flag == control.Query && !queried:
			queried = true
			c.sendControl(control.Message{Flag: control.Fingerprint, Fingerprint: c.protocol.Fingerprint})
		case m.Flag == control.Welcome && m.Version > control.Version:
			return m, fmt.Errorf("peer: %w: the server chose version %d of the control messages", message.ErrIncompatible, m.Version)
		case m.Flag == control.Welcome:
			if m.Version >= 2 {
				c.acks.interval = ackInterval
			}
			c.conn.SetMaxSendSize(int(min(m.SizeLimit, math.MaxInt32)))
			if c.MaxReadSize == 0 && m.SendLimit != 0 {
				c.conn.SetMaxSize(int(min(m.SendLimit, math.MaxInt32)))
			}
			return m, nil
		case isKnownFlag(m.Flag):
			return m, outOfTurn(control.Class, m.Flag)
		default:
			c.skipped.Add(1)
		}
	}
}

// readHandshake reads the next message, which must be a control message.
func readHandshake(conn *stream.Conn) (control.Message, error) {
	m, err := conn.ReadMessage()
	if err != nil {
		return control.Message{}, err
	}
	if m.Class != control.Class {
		return control.Message{}, outOfTurn(m.Class, m.Flag)
	}
	return control.Parse(m.Flag, m.Content)
}

func isKnownFlag(flag uint8) bool { return control.Hello <= flag && flag <= control.Cancel }

func outOfTurn(class, flag uint8) error {
	return fmt.Errorf("%w: a message of class %d, flag %d is out of turn in the handshake", message.ErrMalformed, class, flag)
}
