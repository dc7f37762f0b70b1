package stream

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"
)

// A slow peer must be kept and a stalled one dropped, so we need to know whether a
// blocked write is making progress. But Write reports nothing until it returns, and the
// system may not wake it until megabytes of its buffer are free. The three write
// functions below each detect progress in the way that their kind of connection allows.

const (
	// polls is how often a blocked write is checked for progress within the timeout.
	polls = 20
	// Where progress shows only when Write returns, each Write gets at most this much, so
	// that a slow peer can finish it within the timeout.
	maxOpaqueWrite  = 64 << 10
	maxLayeredWrite = 16 << 10 // one TLS record; TLS would split a larger write anyway
)

// writePolling is for a socket, where a deadline interrupts a Write without harm. It
// retries with short deadlines, and each retry uses any room that the peer has freed.
func writePolling(conn net.Conn, p []byte, timeout time.Duration) (int, error) {
	for range polls {
		if n, err := writeWithin(conn, p, timeout/polls); n > 0 || err != nil {
			return n, err
		}
	}
	return 0, stalled(timeout)
}

// writeWithOneDeadline is for an opaque connection, which an expired write deadline
// might break. So the first Write gets the whole timeout. If it writes nothing, one
// short retry checks for room that was too small to wake it.
func writeWithOneDeadline(conn net.Conn, p []byte, timeout time.Duration, owner failer) (int, error) {
	defer failIfStuck(timeout, owner).Stop()
	if n, err := writeWithin(conn, p, timeout); n > 0 || err != nil {
		return n, err
	}
	// An error here may have been caused by the expired deadline, so it counts as a stall.
	if n, _ := writeWithin(conn, p, timeout/polls); n > 0 {
		return n, nil
	}
	return 0, stalled(timeout)
}

// writeWatched is for a layer such as TLS, which an expired write deadline always
// breaks. It sets no deadline. Instead a watchdog polls the unacknowledged bytes of the
// connection below, and reports a stall if their count does not change for the timeout.
func writeWatched(conn net.Conn, lower transport, p []byte, timeout time.Duration, owner failer) (int, error) {
	done := make(chan struct{})
	watchdog := time.AfterFunc(timeout/polls, func() {
		unacked := lower.status().Unacked
		for stalledPolls := 1; stalledPolls < polls; {
			select {
			case <-done:
				return
			case <-time.After(timeout / polls):
			}
			stalledPolls++
			if now := lower.status().Unacked; now != unacked {
				unacked = now
				stalledPolls = 0
			}
		}
		owner.fail(stalled(timeout))
	})
	n, err := conn.Write(p)
	watchdog.Stop()
	close(done)
	if err == nil && n < len(p) {
		err = io.ErrShortWrite
	}
	return n, err
}

// writeWithin writes with a deadline, whose expiry is not an error.
func writeWithin(conn net.Conn, p []byte, wait time.Duration) (int, error) {
	deadline := time.Now().Add(wait)
	conn.SetWriteDeadline(deadline)
	defer conn.SetWriteDeadline(time.Time{}) // under TLS a read can write too, and must not inherit it
	n, err := conn.Write(p)
	switch {
	case err == nil && n < len(p):
		return n, io.ErrShortWrite
	case err == nil:
		return n, nil
	// Not every connection returns os.ErrDeadlineExceeded for an expired deadline, so any
	// error after the deadline counts as one. The exception is an error from the system,
	// such as a reset, which is reported only once and must not be lost.
	case errors.Is(err, os.ErrDeadlineExceeded), !isSystemError(err) && !time.Now().Before(deadline):
		return n, nil
	}
	return n, err
}

// failIfStuck reports a stall soon after timeout, unless the returned timer is stopped.
// It guards against a Write that ignores its deadline, for example while it waits for a
// handshake.
func failIfStuck(timeout time.Duration, owner failer) *time.Timer {
	return time.AfterFunc(timeout+timeout/10, func() { owner.fail(stalled(timeout)) })
}

func stalled(timeout time.Duration) error {
	return fmt.Errorf("%w: it took no byte for %v", ErrSlowPeer, timeout)
}
