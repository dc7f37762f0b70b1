package accept

import (
	"net"
	"time"
)

// Handover is what a handler of stream.Serve returns to take over its socket. Package peer uses it
// once a handshake has shown that the socket belongs to a session that can resume.
type Handover struct {
	// Take is called when Serve has let go of the socket, with the counts of the bytes that have
	// passed on it. If it returns a connection, Serve handles that in the socket's place. If the
	// connection has ended meanwhile, Take is not called.
	Take func(socket net.Conn, sent, received int64) net.Conn
	// ExtraIdle is added to the idle timeout of the connection that Take returns.
	ExtraIdle time.Duration
}

// Error lets a handler return a Handover.
func (*Handover) Error() string { return "the handler has taken over the socket" }
