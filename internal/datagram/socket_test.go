package datagram

import (
	"io"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// onLoopback runs a test with the system's best carrier and with the portable one. The Socket is not
// served yet, and dial returns a new client of it.
func onLoopback(t *testing.T, test func(t *testing.T, s *Socket, dial func() net.Conn)) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		for _, kind := range []string{"best", "portable"} {
			t.Run(host+"/"+kind, func(t *testing.T) {
				conn, err := net.ListenPacket("udp", net.JoinHostPort(host, "0"))
				wiretest.NoError(t, err)
				s := NewSocket(conn)
				defer s.Close()
				if kind == "portable" {
					s.carrier = &oneByOne{conn: conn}
				}
				test(t, s, func() net.Conn {
					client, err := net.Dial("udp", conn.LocalAddr().String())
					wiretest.NoError(t, err)
					t.Cleanup(func() { client.Close() })
					client.SetDeadline(time.Now().Add(20 * time.Second))
					return client
				})
			})
		}
	}
}

func TestASocketAnswersEachSenderInOrder(t *testing.T) {
	onLoopback(t, func(t *testing.T, s *Socket, dial func() net.Conn) {
		clients := []net.Conn{dial(), dial(), dial()}
		sizes := []int{0, MaxSize, MaxSize + 100}
		for size := range 30 {
			sizes = append(sizes, size+1)
		}
		for _, size := range sizes {
			for i, client := range clients {
				_, err := client.Write(wiretest.Noise(uint64(i), size))
				wiretest.NoError(t, err)
			}
		}
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			s.Serve(func(datagram []byte, from Addr) {
				s.Send(make([]byte, 70_000), from) // the system refuses this, which must not stop the next
				s.Send(datagram, from)
			})
		}()
		buffer := make([]byte, 2*MaxSize)
		for i, client := range clients {
			for _, size := range sizes {
				n, err := client.Read(buffer)
				wiretest.NoError(t, err)
				wiretest.Equal(t, string(wiretest.Noise(uint64(i), size)[:min(size, MaxSize+1)]), string(buffer[:n]))
			}
		}
		wiretest.NoError(t, s.Close())
		<-stopped
	})
}

func TestASocketHoldsInputsThatArriveTogether(t *testing.T) {
	burst := 5000
	if text, err := os.ReadFile("/proc/sys/net/core/rmem_max"); err == nil {
		allowed, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		burst = min(burst, allowed/600) // still more than the default buffer holds
	}
	onLoopback(t, func(t *testing.T, s *Socket, dial func() net.Conn) {
		client := dial()
		for range burst {
			_, err := client.Write(make([]byte, 40))
			wiretest.NoError(t, err)
		}
		timeout := time.AfterFunc(10*time.Second, func() { s.Close() })
		defer timeout.Stop()
		got := 0
		s.Serve(func(_ []byte, from Addr) {
			wiretest.Equal(t, true, from.ip == netip.MustParseAddrPort(client.LocalAddr().String()))
			got++
			if got == burst {
				timeout.Reset(0)
			}
		})
		wiretest.Equal(t, burst, got)
	})
}

// endsWithEOF is a connection whose reads do not fail with net.ErrClosed once it is closed.
type endsWithEOF struct {
	net.PacketConn
	readsAfterClose int
}

func (c *endsWithEOF) Close() error { return nil }

func (c *endsWithEOF) ReadFrom([]byte) (int, net.Addr, error) {
	c.readsAfterClose++
	if c.readsAfterClose > 10 {
		return 0, nil, net.ErrClosed // so that the test fails and does not hang
	}
	return 0, nil, io.EOF
}

func TestCloseEndsServeWhateverTheConnectionsErrorIs(t *testing.T) {
	conn := new(endsWithEOF)
	s := NewSocket(conn)
	wiretest.NoError(t, s.Close())
	s.Serve(nil)
	wiretest.Equal(t, 1, conn.readsAfterClose)
}
