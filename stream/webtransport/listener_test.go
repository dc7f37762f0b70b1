package webtransport

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	wt "github.com/quic-go/webtransport-go"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// blockable is a UDP socket that can be made to lose everything to and from one port, or all.
type blockable struct {
	net.PacketConn
	port atomic.Int32
}

const everyPort = -1

func (b *blockable) blocks(address net.Addr) bool {
	port := int(b.port.Load())
	return port == everyPort || port == address.(*net.UDPAddr).Port
}

func (b *blockable) ReadFrom(p []byte) (int, net.Addr, error) {
	for {
		n, from, err := b.PacketConn.ReadFrom(p)
		if err != nil || !b.blocks(from) {
			return n, from, err
		}
	}
}

func (b *blockable) WriteTo(p []byte, to net.Addr) (int, error) {
	if b.blocks(to) {
		return len(p), nil
	}
	return b.PacketConn.WriteTo(p, to)
}

func listen(t *testing.T, config Config, patience time.Duration) (*Listener, *blockable) {
	t.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true")
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	wiretest.NoError(t, err)
	socket := &blockable{PacketConn: udp}
	l, err := listenOn(socket, config, patience)
	wiretest.NoError(t, err)
	t.Cleanup(func() { l.Close() })
	return l, socket
}

// soon ends when something that must happen has taken too long.
func soon(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(cancel)
	return ctx
}

// dial connects as a page of another origin does, and trusts the certificate with that hash.
func dial(t *testing.T, url string, hash []byte) (*wt.Session, error) {
	verify := func(state tls.ConnectionState) error {
		if got := sha256.Sum256(state.PeerCertificates[0].Raw); !bytes.Equal(got[:], hash) {
			return errors.New("the certificate has another hash")
		}
		return nil
	}
	browser := &wt.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true, VerifyConnection: verify}}
	t.Cleanup(func() { browser.Close() })
	_, session, err := browser.Dial(soon(t), url, http.Header{"Origin": {"https://game.test"}})
	return session, err
}

// join opens a session, and returns it with the address that the listener gives it.
func join(t *testing.T, l *Listener) (*wt.Session, net.Addr) {
	t.Helper()
	url, hash := l.Endpoint()
	session, err := dial(t, url, hash)
	wiretest.NoError(t, err)
	wiretest.NoError(t, session.SendDatagram([]byte("hello")))
	return session, readUntil(t, l, "hello")
}

// readUntil returns the address of the next datagram with that text.
func readUntil(t *testing.T, l *Listener, text string) net.Addr {
	t.Helper()
	stop := context.AfterFunc(soon(t), func() { l.Close() })
	defer stop()
	buffer := make([]byte, 1201)
	for {
		n, from, err := l.ReadFrom(buffer)
		wiretest.NoError(t, err)
		if string(buffer[:n]) == text {
			return from
		}
	}
}

func exchange(t *testing.T, l *Listener, session *wt.Session, address net.Addr, text string) {
	t.Helper()
	wiretest.NoError(t, session.SendDatagram([]byte(text)))
	wiretest.Equal(t, true, readUntil(t, l, text) == address)
	_, err := l.WriteTo([]byte(text), address)
	wiretest.NoError(t, err)
	got, err := session.ReceiveDatagram(soon(t))
	wiretest.NoError(t, err)
	wiretest.Equal(t, text, string(got))
}

func awaitEnd(t *testing.T, session *wt.Session) {
	t.Helper()
	select {
	case <-session.Context().Done():
	case <-soon(t).Done():
		t.Fatal("the session stays open")
	}
}

func TestEachSessionHasAnAddress(t *testing.T) {
	l, _ := listen(t, Config{}, time.Minute)
	first, firstAddress := join(t, l)
	second, secondAddress := join(t, l)
	wiretest.Equal(t, false, firstAddress == secondAddress)
	exchange(t, l, first, firstAddress, strings.Repeat("1", 1200))
	exchange(t, l, second, secondAddress, "2")
}

func TestCloseEndsSessionsAndReads(t *testing.T) {
	l, _ := listen(t, Config{}, time.Minute)
	session, address := join(t, l)
	wiretest.NoError(t, l.Close())
	awaitEnd(t, session)
	_, _, err := l.ReadFrom(nil)
	wiretest.ErrorIs(t, err, net.ErrClosed)
	_, err = l.WriteTo(nil, address)
	wiretest.ErrorIs(t, err, net.ErrClosed)
}

func TestAStuckSessionHoldsUpNobody(t *testing.T) {
	l, socket := listen(t, Config{}, time.Minute)
	stuck, stuckAddress := join(t, l)
	honest, honestAddress := join(t, l)
	for range 100 { // more than the listener keeps for it
		wiretest.NoError(t, stuck.SendDatagram([]byte("unread")))
	}
	socket.port.Store(int32(stuck.LocalAddr().(*net.UDPAddr).Port))
	for range 100 {
		for range maxQueued {
			l.WriteTo(make([]byte, 1200), stuckAddress)
		}
		exchange(t, l, honest, honestAddress, "still here")
	}
	wiretest.Equal(t, maxQueued, len(stuckAddress.(*session).queue))
}

func TestOnlyFreshDatagramsAreSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSession(nil)
		for i := range 2 * maxQueued {
			s.enqueue([]byte{byte(i)})
		}
		var sent []byte
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		s.drain(ctx, func(datagram []byte) {
			sent = append(sent, datagram...)
			time.Sleep(maxWait * 2 / 5)
		})
		wiretest.Equal(t, []byte{maxQueued, maxQueued + 1, maxQueued + 2}, sent)
	})
}

func TestASessionStaysOnlyWhileItIsAnswered(t *testing.T) {
	l, _ := listen(t, Config{}, 2*time.Second)
	answered, address := join(t, l)
	ignored, _ := join(t, l)
	for deadline := soon(t); ignored.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
		wiretest.NoError(t, deadline.Err())
		ignored.SendDatagram([]byte("let me stay"))
		exchange(t, l, answered, address, "heartbeat")
	}
	exchange(t, l, answered, address, "heartbeat")
	awaitEnd(t, answered)
}

func TestAFullListenerRefusesUntilASessionEnds(t *testing.T) {
	l, _ := listen(t, Config{MaxSessions: 1}, time.Minute)
	first, _ := join(t, l)
	url, hash := l.Endpoint()
	_, err := dial(t, url, hash)
	wiretest.Equal(t, true, err != nil && strings.Contains(err.Error(), "CONNECTION_REFUSED"))
	first.CloseWithError(0, "")
	for deadline := soon(t); err != nil; time.Sleep(20 * time.Millisecond) {
		wiretest.NoError(t, deadline.Err())
		_, err = dial(t, url, hash)
	}
}

func TestOneNetworkCannotTakeEveryPlace(t *testing.T) {
	l, _ := listen(t, Config{MaxSessionsPerAddress: 1}, time.Minute)
	var frees []func()
	takes := func(address string) bool {
		free, ok := l.places.take(net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address)))
		if ok {
			frees = append(frees, free)
		}
		return ok
	}
	got := []bool{takes("192.0.2.1:1"), takes("192.0.2.1:2"), takes("192.0.2.2:1"), takes("10.0.0.1:1"), takes("10.0.0.1:2")}
	wiretest.Equal(t, []bool{true, false, true, true, true}, got)
	for _, free := range frees {
		free()
	}
	wiretest.Equal(t, 0, len(l.places.perNetwork))
}

func TestASessionCannotOpenAStream(t *testing.T) {
	l, _ := listen(t, Config{}, time.Minute)
	session, _ := join(t, l)
	_, err := session.OpenStream()
	wiretest.Equal(t, true, err != nil)
}

func TestACertificateOfOnesOwnHasNoHash(t *testing.T) {
	certificate, err := new(selfSigned).get()
	wiretest.NoError(t, err)
	secure := &tls.Config{Certificates: []tls.Certificate{*certificate}, NextProtos: []string{"h2"}}
	l, _ := listen(t, Config{URL: "https://game.test:4433", TLS: secure}, time.Minute)
	url, hash := l.Endpoint()
	wiretest.Equal(t, "https://game.test:4433", url)
	wiretest.Equal(t, 0, len(hash))
	want := sha256.Sum256(certificate.Certificate[0])
	_, err = dial(t, "https://"+l.LocalAddr().String(), want[:])
	wiretest.NoError(t, err)
}

func TestTheSelfSignedCertificateIsAlwaysOneThatBrowsersAccept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var source selfSigned
		distinct := map[*tls.Certificate]bool{}
		for range 28 {
			certificate, err := source.get()
			wiretest.NoError(t, err)
			distinct[certificate] = true
			leaf, err := x509.ParseCertificate(certificate.Certificate[0])
			wiretest.NoError(t, err)
			if time.Since(leaf.NotBefore) < day || time.Until(leaf.NotAfter) < day || leaf.NotAfter.Sub(leaf.NotBefore) > 14*day {
				t.Fatalf("at %v it is valid from %v to %v", time.Now(), leaf.NotBefore, leaf.NotAfter)
			}
			time.Sleep(day)
		}
		wiretest.Equal(t, 4, len(distinct))
	})
}

func TestABadConfigIsNamed(t *testing.T) {
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{URL: "wss://game.test"}, "must be an https URL"},
		{Config{URL: "game.test:4433"}, "must be an https URL"},
		{Config{TLS: &tls.Config{}}, "set Config.URL"},
		{Config{URL: "https://game.test", TLS: &tls.Config{}}, "has no certificate"},
	} {
		if _, err := Listen("127.0.0.1:0", c.config); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.config, err, c.want)
		}
	}
	_, err := Config{}.publicURL(&net.UDPAddr{IP: net.IPv6unspecified, Port: 4433})
	wiretest.Equal(t, true, err != nil)
}
