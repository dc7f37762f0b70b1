package stream

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"
)

// A slow peer must be kept and a stalled one dropped, but a blocked Write shows
// no progress until it returns, and the system may not wake it until megabytes
// have left. Each function here gets round that in the way its connection allows.

const (
	// polls is how often a blocked write is checked for progress within the timeout.
	polls = 20
	// The most that one Write is given where only its return shows progress.
	opaquePiece  = 64 << 10
	layeredPiece = 16 << 10 // one TLS record, which is one write below in any case
)

// writePolling is for a socket, whose Write can be interrupted and retried at
// will. Each retry takes whatever room the peer has made.
func writePolling(conn net.Conn, p []byte, timeout time.Duration) (int, error) {
	for range polls {
		if n, err := writeWithin(conn, p, timeout/polls); n > 0 || err != nil {
			return n, err
		}
	}
	return 0, stalled(timeout)
}

// writePatiently is for a connection that a write deadline may break. It gets the
// whole timeout, and then one retry for any room that did not wake the write.
func writePatiently(conn net.Conn, p []byte, timeout time.Duration, owner failer) (int, error) {
	defer failIfStuck(timeout, owner).Stop()
	if n, err := writeWithin(conn, p, timeout); n > 0 || err != nil {
		return n, err
	}
	// An error now may be the first deadline's doing, so it counts as the stall.
	if n, _ := writeWithin(conn, p, timeout/polls); n > 0 {
		return n, nil
	}
	return 0, stalled(timeout)
}

// writeWatched is for a layer such as TLS, which a write deadline does break. It
// sets none, and watches the acknowledgements on the connection below instead.
func writeWatched(conn net.Conn, lower transport, p []byte, timeout time.Duration, owner failer) (int, error) {
	done := make(chan struct{})
	watchdog := time.AfterFunc(timeout/polls, func() {
		for unacked, still := lower.status().Unacked, 1; still < polls; {
			select {
			case <-done:
				return
			case <-time.After(timeout / polls):
			}
			still++
			if now := lower.status().Unacked; now != unacked {
				unacked, still = now, 0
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
	defer conn.SetWriteDeadline(time.Time{}) // a read may write too, as under TLS
	n, err := conn.Write(p)
	switch {
	case err == nil && n < len(p):
		return n, io.ErrShortWrite
	case err == nil:
		return n, nil
	// Not every connection reports an expired deadline as one, so the clock counts
	// too. An error of the system never is one, and would not come a second time.
	case errors.Is(err, os.ErrDeadlineExceeded), !isSystemError(err) && !time.Now().Before(deadline):
		return n, nil
	}
	return n, err
}

// failIfStuck reports a stall soon after timeout, for a Write that ignores its
// deadline, as one does that waits for a handshake.
func failIfStuck(timeout time.Duration, owner failer) *time.Timer {
	return time.AfterFunc(timeout+timeout/10, func() { owner.fail(stalled(timeout)) })
}

func stalled(timeout time.Duration) error {
	return fmt.Errorf("%w: it took no byte for %v", ErrSlowPeer, timeout)
}
