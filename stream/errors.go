package stream

import (
	"errors"
	"fmt"
	"net"
	"syscall"
)

var (
	// ErrSlowPeer means that a [Conn] was closed because its peer did not keep up:
	// the send queue overflowed, the peer took no byte for the send timeout, or it was the
	// worst when its server reached [Config.MaxMemory].
	ErrSlowPeer = errors.New("stream: slow peer")

	// ErrUnconfirmed comes from [Conn.Close] when everything was written and nothing
	// failed, but there is no way to know whether it all arrived: the connection does not
	// show acknowledgements, and the peer did not close its side.
	ErrUnconfirmed = errors.New("stream: closed without confirmation that everything arrived")

	// ErrIdle ends the reads of a connection under [Serve] whose peer completed no
	// message within the idle timeout. The handler can still send a last message.
	ErrIdle = errors.New("stream: idle peer")

	// ErrShutdown ends the reads of a connection under [Serve] when the server
	// shuts down. The handler can still send a last message.
	ErrShutdown = errors.New("stream: the server is shutting down")
)

var errClosed = fmt.Errorf("stream: %w", net.ErrClosed)

// isSystemError reports whether err comes from the operating system, as a reset does.
func isSystemError(err error) bool { return errors.As(err, new(syscall.Errno)) }
