package stream_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
)

// tlsServer is a pipeServer whose connections are TLS, and whose handler reads to the end.
type tlsServer struct {
	*pipeServer
	config *tls.Config
	begun  atomic.Int64 // connections whose bytes the server has taken
}

func onTLSServer(t *testing.T, test func(*testing.T, *tlsServer)) {
	public, private, err := ed25519.GenerateKey(nil)
	wiretest.NoError(t, err)
	der, err := x509.CreateCertificate(rand.Reader, new(x509.Certificate), new(x509.Certificate), public, private)
	wiretest.NoError(t, err)
	config := &tls.Config{
		Certificates:     []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}},
		CurvePreferences: []tls.CurveID{tls.X25519}, SessionTicketsDisabled: true,
	}
	handle := func(c *stream.Conn) error {
		_, err := io.Copy(io.Discard, c)
		return err
	}
	onServer(t, stream.Config{}, handle, func(t *testing.T, s *pipeServer) { test(t, &tlsServer{pipeServer: s, config: config}) })
}

func (s *tlsServer) connect(ip string) net.Conn {
	near, far := net.Pipe()
	s.t.Cleanup(func() { far.Close() })
	remote := net.TCPAddrFromAddrPort(netip.MustParseAddrPort(ip + ":1"))
	s.arrivals <- arrival{conn: tls.Server(addressed{near, remote}, s.config)}
	return far
}

// stall begins a handshake, and never finishes it.
func (s *tlsServer) stall(ip string) {
	conn := s.connect(ip)
	go func() {
		const handshakeRecord = 22
		if _, err := conn.Write([]byte{handshakeRecord, 3, 1, 0x40, 0}); err == nil {
			s.begun.Add(1)
		}
	}()
}

// distant is a connection whose writes take a second.
type distant struct{ net.Conn }

func (d distant) Write(p []byte) (int, error) {
	time.Sleep(time.Second)
	return d.Conn.Write(p)
}

func shakeHands(conn net.Conn) error {
	return tls.Client(conn, &tls.Config{InsecureSkipVerify: true, CurvePreferences: []tls.CurveID{tls.X25519}}).Handshake()
}

func TestUnfinishedHandshakesAreFewAndMakeWay(t *testing.T) {
	onTLSServer(t, func(t *testing.T, s *tlsServer) {
		for i := range 400 {
			s.stall(fmt.Sprintf("203.0.113.%d", i%100))
		}
		synctest.Wait()
		wiretest.Equal(t, 256, s.begun.Load())

		start := time.Now()
		wiretest.NoError(t, shakeHands(s.connect("198.51.100.1")))
		wiretest.Equal(t, 3*time.Second, time.Since(start))
	})
}

func TestOneAddressCannotDelayOtherHandshakes(t *testing.T) {
	onTLSServer(t, func(t *testing.T, s *tlsServer) {
		for range 256 {
			s.stall("203.0.113.1")
		}
		start := time.Now()
		wiretest.NoError(t, shakeHands(s.connect("198.51.100.1")))
		wiretest.Equal(t, 0, time.Since(start))
		synctest.Wait()
		wiretest.Equal(t, 16, s.begun.Load())

		time.Sleep(11 * time.Second) // those have run out of time, and the next have begun
		wiretest.Equal(t, 32, s.begun.Load())
	})
}

func TestARushOfDistantPlayersAllShakeHands(t *testing.T) {
	onTLSServer(t, func(t *testing.T, s *tlsServer) {
		var results []func() error
		for range 600 {
			conn := distant{s.connect("10.0.0.1")}
			results = append(results, later(func() error { return shakeHands(conn) }))
		}
		for _, result := range results {
			wiretest.NoError(t, result())
		}
	})
}
