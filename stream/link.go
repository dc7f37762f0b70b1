package stream

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"syscall"
	"time"
)

// link is the connection under a Conn, and what is known of its kind.
type link struct {
	conn     net.Conn
	bottom   net.Conn         // what conn runs over, as TLS does over TCP; else conn
	tryWrite func([]byte) int // nil where a write might block

	layered      bool // bottom is not conn
	socket, pipe bool // what bottom is; any other kind may not survive a timeout
}

// tcpState is how far a TCP socket has got with closing.
type tcpState uint8

const (
	tcpUnknown      tcpState = iota // the system does not tell
	tcpInFlight                     // the peer has not acknowledged the end of the output
	tcpAcknowledged                 // it has, and has not closed
	tcpClosed                       // both sides have closed, or one has reset
)

func newLink(conn net.Conn) link {
	l := link{conn: conn, bottom: conn, tryWrite: newTryWrite(conn)}
	for {
		upper, ok := l.bottom.(interface{ NetConn() net.Conn })
		if !ok || upper.NetConn() == nil {
			break
		}
		l.bottom, l.layered = upper.NetConn(), true
	}
	if _, l.socket = l.bottom.(syscall.Conn); !l.socket {
		l.pipe = fmt.Sprintf("%T", l.bottom) == "*net.pipe" // net.Pipe's type has no exported name
	}
	if l.layered {
		wakeWritesEarly(l.bottom)
	}
	return l
}

// writeSome writes a part of p, or fails with ErrSlowPeer if the connection takes
// no byte within timeout.
//
// Progress shows only when Write returns. A socket can be interrupted often to
// look. Other connections get the whole time for a smaller piece, and then a last
// look for room that did not wake them. If Write ignores its deadline, as while it
// waits for a handshake, the owner is dropped.
func (l *link) writeSome(p []byte, timeout time.Duration, owner *Conn) (int, error) {
	const looks = 20
	piece, wait, tries := 256<<10, timeout/looks, looks
	if l.tryWrite != nil {
		if n := l.tryWrite(p[:min(len(p), piece)]); n > 0 {
			return n, nil // with no timer set
		}
	} else {
		defer time.AfterFunc(timeout+min(timeout/10, math.MaxInt64-timeout), func() { owner.lockAndDrop(stalled(timeout)) }).Stop()
	}
	if l.layered {
		piece, wait, tries = 16<<10, timeout, 2 // one TLS record, which is one write below in any case
	} else if !l.socket && !l.pipe {
		piece, wait, tries = 64<<10, timeout, 2
	}
	p = p[:min(len(p), piece)]

	defer l.conn.SetWriteDeadline(time.Time{}) // reading TLS can write too
	for try := range tries {
		deadline := time.Now().Add(wait)
		l.conn.SetWriteDeadline(deadline)
		n, err := l.conn.Write(p)
		lastLook := try > 0 && tries < looks // its error may be the first timeout's doing
		switch {
		case err == nil && n < len(p):
			return n, fmt.Errorf("stream: send: %w", io.ErrShortWrite)
		case err == nil:
			return n, nil
		case !lastLook && !errors.Is(err, os.ErrDeadlineExceeded) && time.Now().Before(deadline):
			return n, fmt.Errorf("stream: send: %w", err)
		case n > 0:
			return n, nil
		}
		wait = timeout / looks
	}
	return 0, stalled(timeout)
}

func stalled(timeout time.Duration) error {
	return fmt.Errorf("%w: it took no byte for %v", ErrSlowPeer, timeout)
}

// closeWrite ends conn's output, and reports whether it could.
func closeWrite(conn net.Conn) bool {
	half, ok := conn.(interface{ CloseWrite() error })
	return ok && half.CloseWrite() == nil
}

// close closes the connection. TLS would wait long to say goodbye to a peer that
// does not read, so the connection under it is soon cut.
func (l *link) close() {
	if l.layered {
		defer time.AfterFunc(quietTime, func() { l.bottom.Close() }).Stop()
	}
	l.conn.Close()
}
