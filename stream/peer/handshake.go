package peer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/fingerprint"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
)

const (
	handshakeTimeout   = 10 * time.Second
	maxCredentialsSize = 8 << 10
	maxHelloSize       = maxCredentialsSize + 1<<10
)

// maxFingerprintSize bounds what a stranger can make the server hold and compare. It
// leaves room for a client whose protocol has grown far past ours.
func maxFingerprintSize(ours string) int { return 256<<10 + 4*len(ours) }

// shakeHands reads a client's first message, which is a Hello or a Resume. After a Hello it checks
// the client's version. If it reports false, the connection has ended.
func (c *Conn) shakeHands() (first control.Message, ok bool) {
	first, err := c.readFirst()
	if err == nil && first.Flag == control.Hello {
		c.version = min(first.Version, control.Version)
		err = c.checkVersion(first)
	}
	switch {
	case err == nil:
		return first, true
	case errors.Is(err, message.ErrIncompatible):
		// The client's error names the kind of reason by itself.
		c.log(slog.LevelInfo, "peer: refused a client of another version", "error", err.Error())
		c.expel(err, control.Incompatible, strings.TrimPrefix(err.Error(), "message: "+message.ErrIncompatible.Error()+": "))
	case errors.Is(err, message.ErrMalformed):
		c.end(err, control.BadMessage, err.Error())
	default:
		c.endAfterRead(err)
	}
	return first, false
}

func (c *Conn) readFirst() (control.Message, error) {
	c.conn.SetMaxSize(maxHelloSize)
	first, err := asControl(c.conn.ReadMessage())
	if err == nil && first.Flag != control.Hello && first.Flag != control.Resume {
		err = outOfTurn(control.Class, first.Flag)
	}
	if err != nil {
		return first, fmt.Errorf("peer: the client did not start with Hello; is it speaking HTTP, TLS or plain messages? %w", err)
	}
	return first, nil
}

func (c *Conn) checkVersion(hello control.Message) error {
	c.theirVersion = c.host.versions.known(hello.Digest)
	if hello.Digest == c.host.digest || c.theirVersion != nil {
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
		c.theirVersion = versions.known(claimed)
		if c.theirVersion != nil {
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
	c.theirVersion = fingerprint.Summarize(c.host.protocol.Fingerprint, answer.Fingerprint)
	versions.addCompatible(control.Digest(answer.Fingerprint), c.theirVersion)
	return nil
}

// asControl takes the result of reading a message in the handshake, which must be a control message.
func asControl(m message.Message, err error) (control.Message, error) {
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
