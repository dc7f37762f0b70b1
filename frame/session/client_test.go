package session

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

// discard makes a conn lose what it writes.
func discard(net.Addr) error { return syscall.EHOSTUNREACH }

func TestJoinRepeatsItsLogin(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		w.join("a")
		w.conn.failWrites(discard)
		time.AfterFunc(1200*time.Millisecond, func() { w.conn.failWrites(nil) })
		start := time.Now()
		b := w.join("b")
		wiretest.Equal(t, 1500*time.Millisecond, time.Since(start))
		wiretest.Equal(t, `[player 0 "a" player 1 "b"] player 1 "b"`, fmt.Sprint(b.Players(), b.Self()))
		wiretest.Equal(t, 2, len(drained(w.server.Drain())))
		wiretest.Equal(t, Stats{Read: 2}, b.Stats())
	})
}

func TestJoinFails(t *testing.T) {
	simulate(t, Config{MaxPlayers: 1}, func(t *testing.T, w *world) {
		w.join("a")
		fails := func(ctx context.Context, conn *memConn, server net.Addr, name string, after time.Duration) error {
			t.Helper()
			start := time.Now()
			c, err := Join(ctx, conn, server, name, Config{})
			if c != nil || err == nil || !conn.isClosed() || time.Since(start) != after {
				t.Fatalf("got %v, %v after %v; conn closed: %t", c, err, time.Since(start), conn.isClosed())
			}
			return err
		}
		ctx, server, mute := t.Context(), host("server"), w.listen("mute")
		wiretest.ErrorIs(t, fails(ctx, w.listen("b"), server, "b", 0), ErrRefused)
		wiretest.Fails(t, fails(ctx, w.listen("b"), server, "", 0), message.ErrMalformed)
		wiretest.Fails(t, fails(ctx, w.listen("b"), server, strings.Repeat("你", 86), 0), message.ErrTooLarge)
		wiretest.ErrorIs(t, fails(ctx, w.listen("b"), mute.name, "b", 4*interval), ErrTimeout)
		wiretest.Equal(t, slices.Repeat([]string{"0a0162"}, 40), mute.heard())
		for _, nowhere := range []net.Addr{nil, (*net.UDPAddr)(nil), &net.UDPAddr{Port: 9}, &net.UDPAddr{IP: net.IPv4zero, Port: 9}} {
			wiretest.Equal(t, true, strings.Contains(fails(ctx, w.listen("b"), nowhere, "b", 0).Error(), "names no host"))
		}

		broken := w.listen("b")
		broken.failWrites(func(net.Addr) error { return syscall.EINVAL })
		wiretest.ErrorIs(t, fails(ctx, broken, server, "b", 0), syscall.EINVAL)

		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		wiretest.ErrorIs(t, fails(ctx, w.listen("b"), mute.name, "b", time.Second), context.DeadlineExceeded)
		mute.heard()
		wiretest.ErrorIs(t, fails(ctx, w.listen("b"), mute.name, "b", 0), context.DeadlineExceeded)
		wiretest.Equal(t, nil, mute.heard())
	})
}

// chatter sends once a second, so that the server never has cause to probe. It
// returns the first error.
func chatter(c *Client, d time.Duration) error {
	for range d / time.Second {
		if err := c.Send(frame.Data{}); err != nil {
			return err
		}
		time.Sleep(time.Second)
	}
	return nil
}

func TestAChattyClientKnowsItsServerIsAlive(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		c := w.join("a")
		wiretest.NoError(t, chatter(c, 5*time.Minute))
		wiretest.Equal(t, nil, drained(c.Drain()))
		wiretest.Equal(t, 1+300, len(drained(w.server.Drain())))
	})
}

func TestTheSidesNeedNotAgreeOnTheInterval(t *testing.T) {
	for _, serverInterval := range []time.Duration{time.Second, time.Hour} {
		simulate(t, Config{ProbeInterval: serverInterval}, func(t *testing.T, w *world) {
			c := w.join("a")
			time.Sleep(5 * time.Minute)
			wiretest.Equal(t, 2, len(c.Players())+len(w.server.Players()))
		})
	}
}

func TestClientNoticesADeadServer(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		c, start := w.join("a"), time.Now()
		w.conn.failWrites(discard)
		_, err := c.Receive(t.Context())
		wiretest.ErrorIs(t, err, ErrTimeout)
		wiretest.Equal(t, 4*interval, time.Since(start))
		wiretest.Equal(t, `player 0 "a" at a left: logged out`, drained(w.server.Drain())[1])
	})
}

func TestClientDoesNotSlipIntoARestartedServer(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		c := w.join("a")
		w.conn.failWrites(discard)
		w.server.Close()
		restarted := must(NewServer(w.listen("server"), Config{}))
		defer restarted.Close()
		wiretest.ErrorIs(t, chatter(c, time.Minute), ErrTimeout)
		wiretest.Equal(t, nil, drained(restarted.Drain()))
	})
}

func TestAnEventHasTheTimeThatItsFrameWasRead(t *testing.T) {
	simulate(t, Config{}, func(t *testing.T, w *world) {
		c := w.join("a")
		drained(w.server.Drain())
		time.Sleep(time.Second)
		sent := time.Now()
		wiretest.NoError(t, c.Send(frame.Data{}))
		wiretest.NoError(t, w.server.Broadcast(frame.Data{}))
		time.Sleep(time.Second)
		wiretest.Equal(t, sent, must(w.server.Receive(t.Context())).Time)
		wiretest.Equal(t, sent, must(c.Receive(t.Context())).Time)
	})
}
