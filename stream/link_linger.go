package stream

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// quietTime is how long the peer must be silent for a close to be safe.
	quietTime = 50 * time.Millisecond
	// blindTime is how long a peer gets to close in turn, when the system does
	// not tell whether it has everything.
	blindTime = time.Second
)

var errReset = fmt.Errorf("stream: close: the last bytes may not have arrived: %w", syscall.ECONNRESET)

// discarded is what becomes of the peer's input during Close.
type discarded struct {
	heard atomic.Bool
	ended chan error
}

// linger ends the output, and waits until closing can no longer destroy it.
func (l *link) linger(ctx context.Context, input *discarded) error {
	switch {
	case l.pipe:
		return nil // a write to a pipe returns when it has been read
	case stateOf(l.bottom) == tcpClosed:
		return errReset // nothing else closes a socket whose output is open
	case l.layered:
		stop := context.AfterFunc(ctx, func() { l.bottom.Close() })
		closeWrite(l.conn)
		stop()
	}
	halfClosed := closeWrite(l.bottom)

	var end error
	start := time.Now()
	for heard, pause := start, quietTime/256; ; pause = min(2*pause, quietTime/2) {
		select {
		case end = <-input.ended:
		case <-time.After(pause):
		}
		if input.heard.Swap(false) {
			heard = time.Now()
		}
		state := tcpUnknown
		if halfClosed {
			state = stateOf(l.bottom)
		}
		settled := state == tcpAcknowledged || state == tcpUnknown && time.Since(start) >= blindTime
		switch {
		case state == tcpInFlight && ctx.Err() != nil:
			return fmt.Errorf("%w: closed before it acknowledged the last bytes", ErrSlowPeer)
		case state == tcpInFlight:
		case end != nil:
			return l.verdict(end)
		case ctx.Err() != nil, settled && time.Since(heard) >= quietTime:
			return nil
		}
	}
}

// verdict says whether the output is in doubt, given how the input ended.
func (l *link) verdict(end error) error {
	switch {
	case errors.Is(end, net.ErrClosed):
		return errClosed
	// A peer that has all the data still resets TLS's own goodbye.
	case errors.Is(end, syscall.ECONNRESET), !l.layered && hasFailed(l.bottom):
		return errReset
	}
	return nil
}
