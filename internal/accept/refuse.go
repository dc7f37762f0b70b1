package accept

import (
	"context"
	"io"
	"net"
	"net/netip"
	"time"
)

const (
	// Telling a peer why it is refused may take a TLS handshake, and keeps a socket open. So
	// at most maxFarewells peers are told in each farewellTime, and the rest are just closed.
	maxFarewells = 256
	farewellTime = 2 * time.Second
	// maxIgnored is the most that is read from a refused peer.
	maxIgnored = 8 << 10
)

// Farewells is a listener whose peers can be told why they are refused. Package peer gives
// one to stream.Serve, which knows no protocol of its own.
type Farewells struct {
	net.Listener
	// Claim, unless it is nil, reads the start of a connection for which there is no room. If that
	// belongs to a peer who has a place already, it returns a function that takes the connection over.
	Claim func(net.Conn) (take func())

	encode  func(text string) []byte
	places  chan struct{}
	rescues rescues
}

// WithFarewells returns a listener whose refused peers are sent the result of encode.
func WithFarewells(listener net.Listener, encode func(text string) []byte) *Farewells {
	f := &Farewells{Listener: listener, encode: encode, places: make(chan struct{}, maxFarewells)}
	f.rescues.perHost = map[netip.Prefix]int{}
	return f
}

// Refuse closes a connection that came from listener. If that is a [*Farewells], the peer is
// first told text, for which Refuse may wait two seconds, or until ctx ends.
func Refuse(ctx context.Context, listener net.Listener, conn net.Conn, handshakes *Handshakes, text string) {
	defer conn.Close()
	f, ok := listener.(*Farewells)
	if !ok {
		return
	}
	select {
	case f.places <- struct{}{}:
		time.AfterFunc(farewellTime, func() { <-f.places })
	default:
		return
	}
	ctx, cancel := context.WithTimeout(ctx, farewellTime)
	defer cancel()
	keepOpen := context.AfterFunc(ctx, func() { conn.Close() }) // not every conn obeys deadlines
	defer keepOpen()
	handshakes.Finish(ctx, conn, farewellTime)
	if _, err := conn.Write(f.encode(text)); err == nil {
		// Closing with the peer's greeting unread would cause a reset, which can destroy ours.
		io.CopyN(io.Discard, conn, maxIgnored)
	}
}
