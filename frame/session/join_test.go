package session

import (
	"context"
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// serveWithAlias starts a server that is reached at alias, but whose datagrams
// come from its own address.
func serveWithAlias(t *testing.T, n *network, own, alias net.Addr) *Server {
	conn := n.listenAt(own)
	n.conns.Store(alias.String(), conn)
	s := must(NewServer(conn, Config{}))
	t.Cleanup(func() { s.Close() })
	return s
}

func TestJoinTakesAnySpellingOfAZone(t *testing.T) {
	for joined, reported := range map[string]string{"[fe80::1%1]:7": "[fe80::1%lo]:7", "[::1%lo]:7": "[::1]:7"} {
		synctest.Test(t, func(t *testing.T) {
			var n network
			s := serveWithAlias(t, &n, udp("%s", reported), udp("%s", joined))
			c, err := Join(t.Context(), n.listen("a"), udp("%s", joined), "a", Config{})
			wiretest.NoError(t, err)
			defer c.Close()
			wiretest.NoError(t, s.Broadcast(frame.Data{}))
			wiretest.Equal(t, 1, len(drained(c.Drain())))
		})
	}
}

func TestJoinNamesTheOtherAddressThatAnswered(t *testing.T) {
	for patience, want := range map[time.Duration]error{time.Hour: ErrTimeout, time.Second: context.DeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			var n network
			s := serveWithAlias(t, &n, udp("192.0.2.1:7"), udp("192.0.2.2:7"))
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			_, err := Join(ctx, n.listen("a"), udp("192.0.2.2:7"), "a", Config{})
			wiretest.ErrorIs(t, err, want)
			if !strings.Contains(err.Error(), "sent to 192.0.2.2:7 was answered from 192.0.2.1:7") {
				t.Fatalf("%q does not name the cause", err)
			}
			wiretest.Equal(t, []string{`player 0 "a" at a joined`, `player 0 "a" at a left: logged out`}, drained(s.Drain()))
		})
	}
}

func TestJoinBlamesNoStranger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn := new(network).listen("a")
		conn.inbox <- packet{from: udp("192.0.2.1:8"), b: []byte("\x15\x00\x00")}  // another port
		conn.inbox <- packet{from: udp("192.0.2.1:7"), b: []byte("\x15\x00\x01a")} // not an answer
		_, err := Join(t.Context(), conn, udp("192.0.2.2:7"), "a", Config{})
		wiretest.Equal(t, true, err == ErrTimeout)
	})
}

// dialed is a connected socket, whose system reports that the port is closed
// for as long as no server is there.
type dialed struct{ *memConn }

func (dialed) RemoteAddr() net.Addr         { return host("server") }
func (d dialed) Read(b []byte) (int, error) { n, _, err := d.ReadFrom(b); return n, err }

func (d dialed) Write(b []byte) (int, error) {
	if _, up := d.network.conns.Load("server"); !up {
		d.inbox <- packet{err: syscall.ECONNREFUSED}
	}
	return d.WriteTo(b, host("server"))
}

func TestJoinWaitsForAServerThatIsNotUpYet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var n network
		started := make(chan *Server, 1)
		time.AfterFunc(3*interval+time.Millisecond, func() { started <- must(NewServer(n.listen("server"), Config{})) })
		c, err := Join(t.Context(), dialed{n.listen("a")}, host("the socket knows better"), "a", Config{})
		s := <-started
		defer s.Close()
		wiretest.NoError(t, err)
		defer c.Close()
		wiretest.Equal(t, `[player 0 "a"]`, fmt.Sprint(s.Players()))
		wiretest.Equal(t, 31, c.Stats().ReadErrors)
	})
}

// The system's own report of a closed port must not end the wait either.
func TestJoinTimesOutAtAClosedPort(t *testing.T) {
	// A connected socket takes datagrams from its peer alone, so to anyone else
	// its port is closed, and no other test can bind that port meanwhile.
	peer := listenUDP()
	defer peer.Close()
	closed := dialUDP(peer)
	defer closed.Close()
	_, err := Join(t.Context(), dialUDP(closed), nil, "a", Config{ProbeInterval: 10 * time.Millisecond})
	wiretest.ErrorIs(t, err, ErrTimeout)
	if !strings.Contains(err.Error(), "another of its addresses") {
		t.Fatalf("%q does not say what a connected socket hides", err)
	}
}

func TestAJoinThatGivesUpLogsOutOnlyOfASeat(t *testing.T) {
	for answer, want := range map[string][]string{"\x15\x05\x00": {"0a0161", "0b05"}, "\x15\xff\x00": {"0a0161"}} {
		synctest.Test(t, func(t *testing.T) {
			var n network
			server, conn := n.listenAt(udp("192.0.2.2:7")), n.listen("a")
			conn.inbox <- packet{from: udp("192.0.2.1:7"), b: []byte(answer)}
			conn.failWrites(func(net.Addr) error {
				if conn.isClosed() {
					return net.ErrClosed
				}
				return nil
			})
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			_, err := Join(ctx, conn, server.name, "a", Config{})
			wiretest.ErrorIs(t, err, context.DeadlineExceeded)
			wiretest.Equal(t, want, server.heard())
		})
	}
}
