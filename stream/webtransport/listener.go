package webtransport

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	wt "github.com/quic-go/webtransport-go"
)

const (
	// defaultPatience is how long a session may stay without a datagram from the server. Anyone can
	// open one, but the server answers only its players, and those several times a second.
	defaultPatience = 10 * time.Second
	// maxStreamBytes bounds what a browser's streams can make us hold. It needs them only for its one request.
	maxStreamBytes = 16 << 10
)

// Listener is a net.PacketConn whose datagrams travel in browsers' WebTransport sessions. It
// implements peer.WebDatagrams, and a server that is given it closes it when it stops.
//
// A session is closed once nothing has been written to it for 10 seconds.
type Listener struct {
	url        string
	selfSigned *selfSigned // or nil
	patience   time.Duration
	places     places

	socket    net.PacketConn
	transport *quic.Transport
	server    *wt.Server

	// arrivals has no buffer, so the sessions that have a datagram take turns.
	arrivals chan arrival
	closed   context.Context
	close    context.CancelFunc
	running  sync.WaitGroup
}

type arrival struct {
	datagram []byte
	from     *session
}

// Listen serves WebTransport on a UDP address, such as ":4433". It cannot share a port with a
// server's Datagrams.
func Listen(address string, config Config) (*Listener, error) {
	socket, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, fmt.Errorf("webtransport: %w", err)
	}
	l, err := listenOn(socket, config, defaultPatience)
	if err != nil {
		socket.Close()
	}
	return l, err
}

func listenOn(socket net.PacketConn, config Config, patience time.Duration) (*Listener, error) {
	url, err := config.publicURL(socket.LocalAddr())
	if err != nil {
		return nil, err
	}
	l := &Listener{url: url, patience: patience, socket: socket, arrivals: make(chan arrival)}
	l.places.max = cmp.Or(config.MaxSessions, 10_000)
	l.places.maxPerNetwork = cmp.Or(config.MaxSessionsPerAddress, 256)
	l.places.perNetwork = map[netip.Prefix]int{}

	secure := config.TLS
	if secure == nil {
		l.selfSigned = new(selfSigned)
		secure = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return l.selfSigned.get() }}
	}
	if len(secure.Certificates) == 0 && secure.GetCertificate == nil && secure.GetConfigForClient == nil {
		return nil, errors.New("webtransport: Config.TLS has no certificate")
	}
	l.server = &wt.Server{
		H3:          &http3.Server{Handler: http.HandlerFunc(l.serveSession), MaxHeaderBytes: maxStreamBytes},
		CheckOrigin: func(*http.Request) bool { return true },
	}
	l.transport = &quic.Transport{
		Conn:        socket,
		ConnContext: l.admit,
		// This costs a round trip. Without it, packets with forged addresses could take every place.
		VerifySourceAddress: func(net.Addr) bool { return true },
	}
	conns, err := l.transport.Listen(http3.ConfigureTLSConfig(secure), &quic.Config{
		EnableDatagrams:                  true,
		EnableStreamResetPartialDelivery: true,
		RequireStreamCreditRelease:       true,
		MaxIncomingStreams:               1, // the request that opens the session
		MaxIncomingUniStreams:            3, // HTTP/3's own
		InitialStreamReceiveWindow:       maxStreamBytes,
		MaxStreamReceiveWindow:           maxStreamBytes,
		InitialConnectionReceiveWindow:   maxStreamBytes,
		MaxConnectionReceiveWindow:       maxStreamBytes,
	})
	if err != nil {
		return nil, fmt.Errorf("webtransport: %w", err)
	}
	l.closed, l.close = context.WithCancel(context.Background())
	l.running.Go(func() { l.accept(conns) })
	return l, nil
}

// admit gives a new connection a place and a session, before its handshake costs anything.
func (l *Listener) admit(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	free, ok := l.places.take(client.RemoteAddr)
	if !ok {
		return nil, errors.New("webtransport: too many sessions")
	}
	context.AfterFunc(ctx, free)
	return context.WithValue(ctx, sessionKey{}, newSession(client.RemoteAddr)), nil
}

func (l *Listener) accept(conns *quic.Listener) {
	for {
		conn, err := conns.Accept(l.closed)
		if err != nil {
			return
		}
		l.running.Go(func() { l.serveConn(conn) })
	}
}

func (l *Listener) serveConn(conn *quic.Conn) {
	s := sessionOf(conn.Context())
	s.hangUp = func() { conn.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "") }
	defer s.hangUp()
	s.expiry = time.AfterFunc(l.patience, s.hangUp)
	defer s.expiry.Stop()
	l.server.ServeQUICConn(conn) // an error concerns only this browser, which stays on its WebSocket
}

// serveSession answers a connection's one request, and returns when its session ends.
func (l *Listener) serveSession(w http.ResponseWriter, r *http.Request) {
	s := sessionOf(r.Context())
	defer s.hangUp()
	web, err := l.server.Upgrade(w, r)
	if err != nil {
		return
	}
	ctx := web.Context()
	l.running.Go(func() {
		s.drain(ctx, func(datagram []byte) {
			s.expiry.Reset(l.patience)
			web.SendDatagram(datagram) // it may be lost in any case
		})
	})
	for {
		datagram, err := web.ReceiveDatagram(ctx)
		if err != nil {
			return
		}
		select {
		case l.arrivals <- arrival{datagram, s}:
		case <-ctx.Done():
			return
		}
	}
}

// Endpoint returns the URL that browsers connect to, and the SHA-256 of the certificate if that is self-signed.
func (l *Listener) Endpoint() (url string, certificateHash []byte) {
	if l.selfSigned == nil {
		return l.url, nil
	}
	certificate, err := l.selfSigned.get()
	if err != nil {
		return l.url, nil // the handshake fails too, so the player stays on the WebSocket
	}
	hash := sha256.Sum256(certificate.Certificate[0])
	return l.url, hash[:]
}

// ReadFrom waits for a datagram from any session, and copies as much of it as fits p. The
// addresses of two datagrams are equal, by ==, if they came in the same session.
func (l *Listener) ReadFrom(p []byte) (n int, from net.Addr, err error) {
	select {
	case next := <-l.arrivals:
		return copy(p, next.datagram), next.from, nil
	case <-l.closed.Done():
		return 0, nil, net.ErrClosed
	}
}

// WriteTo sends a datagram of up to 1,200 bytes to an address that ReadFrom has returned. It never
// blocks. If the session has ended or cannot keep up, datagrams are lost.
func (l *Listener) WriteTo(p []byte, to net.Addr) (n int, err error) {
	s, ok := to.(*session)
	if !ok {
		return 0, fmt.Errorf("webtransport: %v is not the address of a session", to)
	}
	if l.closed.Err() != nil {
		return 0, net.ErrClosed
	}
	s.enqueue(p)
	return len(p), nil
}

// Close ends every session, and closes the socket.
func (l *Listener) Close() error {
	l.close()
	l.server.Close()
	l.running.Wait()
	l.transport.Close()
	return l.socket.Close()
}

// LocalAddr returns the address of the UDP socket.
func (l *Listener) LocalAddr() net.Addr { return l.socket.LocalAddr() }

// SetDeadline returns [errors.ErrUnsupported]. Close ends a read.
func (l *Listener) SetDeadline(time.Time) error { return errors.ErrUnsupported }

// SetReadDeadline returns [errors.ErrUnsupported].
func (l *Listener) SetReadDeadline(time.Time) error { return errors.ErrUnsupported }

// SetWriteDeadline does nothing, since a write never blocks.
func (l *Listener) SetWriteDeadline(time.Time) error { return nil }
