package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"

	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/internal/socket"
)

const (
	// quietTime is how long a peer that has acknowledged everything must be silent
	// before we close without waiting for it. A client that is busy loading still
	// sends heartbeats, and would get a reset before it has read our last message.
	quietTime = 500 * time.Millisecond
	// lingerTime is the longest that we wait for such a peer.
	lingerTime = 1750 * time.Millisecond
	// silenceTime takes the place of both where acknowledgements cannot be seen.
	// There a peer that keeps sending gets the whole send timeout.
	silenceTime = time.Second
	// settleTime is a short wait for something that is already under way.
	settleTime = 50 * time.Millisecond

	// No event tells of an acknowledgement, so we poll, at growing intervals.
	firstPause   = 200 * time.Microsecond
	longestPause = 25 * time.Millisecond
)

// lingering is the last stage of Close. Everything is written, and it remains to
// end the output, find out whether it arrived, and wait until closing is harmless.
type lingering struct {
	c          *Conn
	inputEnded <-chan error
	pause      time.Duration

	// What the last poll found.
	status  socket.Status
	end     error     // how the input ended: io.EOF, a failure, or nil if it has not
	heardAt time.Time // when input last arrived

	ackedAt     time.Time // when everything was first seen to be acknowledged
	ackedBefore bool      // every message was acknowledged before a layer's goodbye
}

func (l *lingering) run(ctx context.Context) error {
	l.heardAt = time.Now()
	if err := l.poll(ctx); err != nil {
		return err
	}
	sawAcks := l.status.Known
	// If the peer's own end is all the evidence there will be, and it has come, a
	// goodbye would only draw a reset that casts doubt on it.
	if sawAcks || !l.peerEndedLast() {
		if err := l.endOutput(ctx); err != nil {
			return err
		}
	}
	for l.pause = 0; ; {
		if err := l.poll(ctx); err != nil {
			return err
		}
		judge := l.judgeByPeer
		if sawAcks {
			judge = l.judgeByAcks
		}
		if done, err := judge(ctx.Err() != nil); done {
			return err
		}
	}
}

// poll pauses, unless it is the first, and updates l. It fails if the Conn was aborted.
func (l *lingering) poll(ctx context.Context) error {
	select {
	case l.end = <-l.inputEnded:
	case <-ctx.Done():
	case <-time.After(l.pause):
	}
	l.pause = min(max(2*l.pause, firstPause), longestPause)
	if l.c.in.Heard.Swap(false) {
		l.heardAt = time.Now()
	}
	l.status = l.c.transport.status()
	return l.c.out.failed()
}

// endOutput tells the peer that no more will come.
//
// A peer that has read every message and closes answers a layer's goodbye with a
// reset, just as one does that has left messages unread. To tell them apart, the
// goodbye is held back until the messages are acknowledged.
func (l *lingering) endOutput(ctx context.Context) error {
	layered := l.c.transport.traits().layered
	for layered && l.status.Unacked > 0 && !l.status.Ended {
		if err := l.failure(); err != nil {
			return err
		} else if ctx.Err() != nil {
			return errUnacknowledged
		} else if err := l.poll(ctx); err != nil {
			return err
		}
	}
	if l.status.Ended { // only a reset or a timeout ends a connection whose output is open
		return l.causeOfEnd(ctx)
	}
	if layered && l.status.Known {
		l.ackedBefore, l.ackedAt = true, time.Now()
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, lingerTime)
		defer cancel()
	}
	defer context.AfterFunc(ctx, func() { l.c.hangUp() })() // a goodbye can block
	// A goodbye is a write, and so may be the one call that is told of a reset. Any
	// other failure shows in the status, or as a peer that does not answer.
	if err := l.c.transport.closeWrite(); !l.status.Known && socket.IsDisconnect(err) {
		return inDoubt(err)
	}
	return nil
}

// causeOfEnd returns the error for a connection that the system has given up.
func (l *lingering) causeOfEnd(ctx context.Context) error {
	for l.end == nil && ctx.Err() == nil { // the read that gets the cause is about to return
		if err := l.poll(ctx); err != nil {
			return err
		}
	}
	if err := l.failure(); err != nil {
		return err
	}
	return inDoubt(syscall.ECONNRESET)
}

// failure returns the error for a connection whose input has shown it to be broken.
func (l *lingering) failure() error {
	err := l.end
	if err == io.EOF {
		err = l.c.transport.lateError(l.status)
	}
	if err == nil {
		return nil
	}
	return inDoubt(err)
}

// judgeByAcks decides where the system shows acknowledgements.
func (l *lingering) judgeByAcks(expired bool) (done bool, err error) {
	if l.status.Uncounted { // so the count of zero before the goodbye meant nothing
		l.ackedBefore, l.ackedAt = false, time.Time{}
	}
	// A layer's goodbye may close the socket, and the peer may answer it with a reset.
	if l.ackedBefore && (!l.status.Known || errors.Is(l.end, net.ErrClosed)) {
		return true, nil
	}
	if err := l.failure(); l.ackedBefore && l.end == io.EOF && (err != nil || l.status.Ended) {
		return true, nil
	} else if err != nil {
		return true, err
	}
	switch {
	case !l.status.Known:
		return true, inDoubt(net.ErrClosed)
	case l.status.Ended && l.end == nil: // whether by a reset, the read is about to tell
		return expired, ErrUnconfirmed
	case l.status.Ended && l.status.Unacked > 0:
		return true, inDoubt(syscall.ECONNRESET)
	case l.status.Unacked > 0 && !l.ackedBefore:
		return expired, errUnacknowledged
	}
	if l.ackedAt.IsZero() {
		l.ackedAt = time.Now()
	}
	quiet := min(time.Since(l.heardAt), time.Since(l.ackedAt)) >= quietTime
	return l.end == io.EOF || quiet || expired || time.Since(l.ackedAt) >= lingerTime, nil
}

// judgeByPeer decides where the only evidence is how the peer ends its own output.
func (l *lingering) judgeByPeer(expired bool) (done bool, err error) {
	if err := l.failure(); err != nil {
		if expired && errors.Is(err, net.ErrClosed) { // we cut a goodbye short ourselves
			return true, ErrUnconfirmed
		}
		return true, err
	}
	if l.end == io.EOF && l.peerEndedLast() {
		return true, nil
	}
	return expired || time.Since(l.heardAt) >= silenceTime, ErrUnconfirmed
}

// peerEndedLast reports whether the peer's output has ended, and did so after our
// last message. An end that came before a message says nothing about it.
func (l *lingering) peerEndedLast() bool {
	sent := l.c.in.sentAtEOF.Load()
	return sent != nil && *sent == l.c.out.total()
}

var errUnacknowledged = fmt.Errorf("%w: closed before it acknowledged the last bytes", ErrSlowPeer)

func inDoubt(cause error) error {
	return fmt.Errorf("stream: close: the last bytes may not have arrived: %w", reassembly.Permanent(cause))
}
