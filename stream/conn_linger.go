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
	// A client that is busy loading may still send heartbeats without reading. If we
	// closed, its next one would cause a reset, which destroys our last messages in its
	// receive buffer. So even when a peer has acknowledged everything, we wait until it
	// closes or has been silent for quietTime.
	quietTime = 500 * time.Millisecond
	// lingerTime is the longest that we wait for such a peer.
	lingerTime = 1750 * time.Millisecond
	// silenceTime replaces both where acknowledgements cannot be seen. There, a peer that
	// keeps sending gets the whole send timeout.
	silenceTime = time.Second
	// settleTime is a short wait for a write or a reset that is already in progress.
	settleTime = 50 * time.Millisecond

	// The system does not signal an acknowledgement, so we poll, at growing intervals.
	firstPollInterval   = 200 * time.Microsecond
	longestPollInterval = 25 * time.Millisecond
)

// lingering is the last stage of Close, after everything is written. It half-closes the
// connection, finds out whether the output arrived, and waits until a full close can no
// longer destroy it.
//
// The evidence depends on the system. If it shows acknowledgements, see decideByAcks;
// otherwise see decideByPeer. A layer such as TLS or WebSocket adds a closing message of
// its own, which is a write like any other, and so can cause a reset.
type lingering struct {
	c          *Conn
	inputEnded <-chan error
	silence    time.Duration // how long decideByPeer waits for a peer that sends nothing
	pause      time.Duration

	// What the last poll found.
	status  socket.Status
	end     error     // how the input ended: io.EOF, a failure, or nil if it has not
	heardAt time.Time // when input last arrived

	ackedAt     time.Time // when everything was first seen to be acknowledged
	ackedBefore bool      // every message was acknowledged before we sent a layer's closing message
}

// run returns Close's result. writing limits the half-close, and awaitingPeer the wait after it.
func (l *lingering) run(writing, awaitingPeer context.Context) error {
	l.heardAt = time.Now()
	if err := l.poll(writing); err != nil {
		return err
	}
	sawAcks := l.status.Known
	// Without acknowledgements, the peer's close is the only evidence. If we already have
	// it, sending a closing message would only cause a reset, which looks like lost data.
	if sawAcks || !l.peerClosedLast() {
		if err := l.endOutput(writing); err != nil {
			return err
		}
	}
	l.pause = 0
	for {
		if err := l.poll(awaitingPeer); err != nil {
			return err
		}
		decide := l.decideByPeer
		if sawAcks {
			decide = l.decideByAcks
		}
		if done, err := decide(awaitingPeer.Err() != nil); done {
			return err
		}
	}
}

// poll waits for l.pause, lengthens the pause for next time, and updates l. It fails if
// the Conn was aborted.
func (l *lingering) poll(ctx context.Context) error {
	select {
	case l.end = <-l.inputEnded:
	case <-ctx.Done():
	case <-time.After(l.pause):
	}
	l.pause = min(max(2*l.pause, firstPollInterval), longestPollInterval)
	if l.c.in.Heard.Swap(false) {
		l.heardAt = time.Now()
	}
	l.status = l.c.out.transport.status()
	return l.c.out.failed()
}

// endOutput tells the peer that no more will come.
//
// A peer that has already closed answers a layer's closing message with a reset, whether
// or not it got all our messages. To keep that reset from looking like lost data, the
// closing message is sent only once the messages are acknowledged.
func (l *lingering) endOutput(ctx context.Context) error {
	layered := l.c.out.transport.traits().layered
	for layered && l.status.Unacked > 0 && !l.status.Ended {
		if err := l.failure(); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return errUnacknowledged
		}
		if err := l.poll(ctx); err != nil {
			return err
		}
	}
	if l.status.Ended { // we have not half-closed yet, so this was a reset or a timeout
		return l.causeOfEnd(ctx)
	}
	if layered && l.status.Known {
		l.ackedBefore = true
		l.ackedAt = time.Now()
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, lingerTime)
		defer cancel()
	}
	defer context.AfterFunc(ctx, func() { l.c.hangUp() })() // closeWrite can block, and closing interrupts it
	// The system reports a reset only once, and this write may be the call that gets it.
	// Other errors can be ignored here: they show in the status, or the peer never closes.
	err := l.c.out.transport.closeWrite()
	if !l.status.Known && socket.IsDisconnect(err) {
		return maybeLost(err)
	}
	return nil
}

// causeOfEnd returns the error for a connection that the system has ended.
func (l *lingering) causeOfEnd(ctx context.Context) error {
	for l.end == nil && ctx.Err() == nil { // discardInput's read is about to return the cause
		if err := l.poll(ctx); err != nil {
			return err
		}
	}
	if err := l.failure(); err != nil {
		return err
	}
	return maybeLost(syscall.ECONNRESET)
}

// failure returns an error if the input ended with one, or if a reset followed its end.
func (l *lingering) failure() error {
	err := l.end
	if err == io.EOF {
		err = l.c.out.transport.lateError(l.status)
	}
	if err == nil {
		return nil
	}
	return maybeLost(err)
}

// decideByAcks reports whether Close can finish, and with what result, on a system that
// shows acknowledgements. expired says that the send timeout has passed. If done is
// false, err means nothing.
func (l *lingering) decideByAcks(expired bool) (done bool, err error) {
	if l.status.Uncounted { // this system always reports zero, so the earlier zero proved nothing
		l.ackedBefore = false
		l.ackedAt = time.Time{}
	}
	// Sending a layer's closing message may close the socket, or make the peer reset it.
	// Neither matters if every message was acknowledged before.
	if l.ackedBefore && (!l.status.Known || errors.Is(l.end, net.ErrClosed)) {
		return true, nil
	}
	err = l.failure()
	if l.ackedBefore && l.end == io.EOF && (err != nil || l.status.Ended) {
		return true, nil
	}
	if err != nil {
		return true, err
	}
	switch {
	case !l.status.Known: // the socket was closed before everything was acknowledged
		return true, maybeLost(net.ErrClosed)
	case l.status.Ended && l.end == nil: // wait for the read to say whether it was a reset
		return expired, ErrUnconfirmed
	case l.status.Ended && l.status.Unacked > 0:
		return true, maybeLost(syscall.ECONNRESET)
	case l.status.Unacked > 0 && !l.ackedBefore:
		return expired, errUnacknowledged
	}
	if l.ackedAt.IsZero() {
		l.ackedAt = time.Now()
	}
	quiet := min(time.Since(l.heardAt), time.Since(l.ackedAt)) >= quietTime
	return l.end == io.EOF || quiet || expired || time.Since(l.ackedAt) >= lingerTime, nil
}

// decideByPeer is like decideByAcks for a connection that shows no acknowledgements.
// Delivery is confirmed only if the peer closes cleanly after our last message.
func (l *lingering) decideByPeer(expired bool) (done bool, err error) {
	if err := l.failure(); err != nil {
		if expired && errors.Is(err, net.ErrClosed) { // we closed the connection ourselves, to interrupt closeWrite
			return true, ErrUnconfirmed
		}
		return true, err
	}
	if l.end == io.EOF && l.peerClosedLast() {
		return true, nil
	}
	return expired || time.Since(l.heardAt) >= l.silence, ErrUnconfirmed
}

// peerClosedLast reports whether we read the peer's end of file after our last message
// was queued. If the peer closed earlier, that says nothing about the message.
func (l *lingering) peerClosedLast() bool {
	sent := l.c.in.sentAtEOF.Load()
	return sent != nil && *sent == l.c.out.Total()
}

var errUnacknowledged = fmt.Errorf("%w: closed before it acknowledged the last bytes", ErrSlowPeer)

// maybeLost returns Close's error for a connection that broke before delivery was
// confirmed.
func maybeLost(cause error) error {
	return fmt.Errorf("stream: close: the last bytes may not have arrived: %w", reassembly.Permanent(cause))
}
