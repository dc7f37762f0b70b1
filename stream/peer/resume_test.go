package peer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

func TestEverythingArrivesOnceWhereverTheLinkIsCut(t *testing.T) {
	cuts := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) netpath.Cut {
		// The small counts fall within a handshake or a resume.
		after := rapid.OneOf(rapid.IntRange(0, 80), rapid.IntRange(0, 3000), rapid.IntRange(0, 200_000)).Draw(t, "after")
		return netpath.Cut{After: after, Upstream: rapid.Bool().Draw(t, "upstream"), Silent: rapid.Bool().Draw(t, "silent")}
	}), 1, 4)
	wiretest.Properties{"resume": func(r *rapid.T) {
		chosen, size := cuts.Draw(r, "cuts"), rapid.SampledFrom([]int{0, 30, 5000}).Draw(r, "size")
		kick := rapid.Bool().Draw(r, "kick")
		var fault error
		onPhone(t, func(ph *phone) {
			ph.cuts = chosen
			fault = playThroughCuts(ph, size, kick)
		})
		wiretest.NoError(r, fault)
	}}.Check(t)
}

func playThroughCuts(ph *phone, size int, kick bool) (fault error) {
	ph.serve(ph.server)
	if err := ph.tryToConnect(); err != nil {
		// Before Welcome there is no session to resume. A player who had joined still leaves.
		time.Sleep(time.Minute)
		if ph.cuts[0].After > 80 || len(ph.joins) != len(ph.leaves) {
			return fmt.Errorf("%d joined and %d left: %w", len(ph.joins), len(ph.leaves), err)
		}
		return nil
	}
	players, source := []*Conn{<-ph.joins}, snapshot.NewSource[v2.Board]()
	const ticks = 40
	var want []string
	var replies atomic.Int32
	var calls sync.WaitGroup
	for tick := range uint32(ticks) {
		text := fmt.Sprint(tick, strings.Repeat("x", size))
		want = append(want, text)
		fault = errors.Join(fault, BroadcastSnapshot(source, players, &v2.Board{Tick: tick}), Send(players[0], v2.Note{Text: text}), Send(ph.client, v2.Note{Text: text}))
		calls.Go(func() {
			ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
			defer cancel()
			if reply, err := Call(ctx, ph.client, v2.Echo{Text: text}); err == nil && reply.Text == text {
				replies.Add(1)
			}
		})
		time.Sleep(50 * time.Millisecond)
	}
	calls.Wait()
	cause := io.EOF
	if kick {
		cause = ErrKicked
		players[0].Kick("over")
		if err := ph.client.Wait(); !errors.Is(err, ErrKicked) {
			fault = errors.Join(fault, err)
		}
	} else {
		time.Sleep(time.Minute)
		if ph.client.Close() != nil {
			cause = nil // the last socket was cut as it closed, and the client has said so
		}
	}
	time.Sleep(time.Minute)
	seen := recorded(ph, &ph.ticks)
	got := fmt.Sprint(recorded(ph, &ph.heard), recorded(ph, &ph.serverHeard), replies.Load(), seen[max(len(seen)-1, 0):], len(ph.joins), len(ph.leaves))
	if got != fmt.Sprint(want, want, ticks, []int{ticks - 1}, 0, 1) {
		return errors.Join(fault, errors.New(strings.ReplaceAll(got, "x", "")))
	}
	if left := <-ph.leaves; cause != nil && !errors.Is(left, cause) && !errors.Is(left, ErrExpired) {
		fault = errors.Join(fault, left)
	}
	return fault
}

func TestBothSidesNoticeADeadLinkAndCarryOnFromThePresent(t *testing.T) {
	onPhone(t, func(ph *phone) {
		c, source := ph.connect(), snapshot.NewSource[v2.Board]()
		var tick atomic.Uint32
		var game sync.WaitGroup
		defer game.Wait()
		game.Go(func() {
			for range 20 * 30 {
				wiretest.NoError(ph, BroadcastSnapshot(source, []*Conn{c}, &v2.Board{Tick: tick.Add(1)}))
				wiretest.NoError(ph, Send(c, v2.Wave{}))
				time.Sleep(50 * time.Millisecond)
			}
		})
		time.Sleep(time.Second)
		ph.enterTunnel()
		wiretest.Equal(ph, []bool{true, true}, []bool{c.Reconnecting(), ph.client.Reconnecting()})
		time.Sleep(15 * time.Second)
		ph.leaveTunnel()
		wiretest.Equal(ph, []bool{false, false}, []bool{c.Reconnecting(), ph.client.Reconnecting()})
		seen := recorded(ph, &ph.ticks)
		atMost(ph.T, "ticks behind", int(tick.Load()-seen[len(seen)-1]), 2)
		atMost(ph.T, "snapshots", len(seen), int(tick.Load())-15*18)
		atMost(ph.T, "the round trip", c.RTT(), 200*time.Millisecond)
	})
}

func TestAQuietSessionStaysOnItsSocketAndKeepsLittle(t *testing.T) {
	onPhone(t, func(ph *phone) {
		c := ph.connect()
		for range 100 {
			wiretest.NoError(ph, Send(c, v2.Note{Text: strings.Repeat("x", 100_000)}))
			wiretest.NoError(ph, Send(ph.client, v2.Note{Text: strings.Repeat("x", 10_000)}))
			time.Sleep(100 * time.Millisecond)
		}
		atMost(ph.T, "what the server keeps in a download", c.relay.Unconfirmed(), 300_000)
		time.Sleep(10 * time.Minute)
		wiretest.Equal(ph, 1, ph.dials.Load())
		atMost(ph.T, "what is kept at rest", c.relay.Unconfirmed()+ph.client.relay.Unconfirmed(), 100)
	})
}

func TestASessionEndsWithAReason(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile      func(*phone, *Conn)
		server, client error
		notes          int
	}{
		"past the window": {func(ph *phone, _ *Conn) {
			time.Sleep(29 * time.Second)
			wiretest.Equal(ph, 0, len(ph.leaves))
			time.Sleep(4 * time.Second)
		}, ErrExpired, ErrLost, 0},
		"past the bound": {func(ph *phone, c *Conn) {
			for range 5 {
				wiretest.NoError(ph, Send(c, v2.Note{Text: strings.Repeat("x", 1_000_000)}))
			}
		}, stream.ErrSlowPeer, ErrExpired, 0},
		"a kick": {func(ph *phone, c *Conn) {
			wiretest.NoError(ph, Send(c, v2.Note{}))
			c.Kick("cheat")
			time.Sleep(15 * time.Second)
		}, ErrKicked, ErrKicked, 1},
		"a kick after too much to keep": {func(ph *phone, c *Conn) {
			wiretest.NoError(ph, Send(c, v2.Note{Text: strings.Repeat("x", 1_000_000)}))
			c.Kick("cheat")
			time.Sleep(15 * time.Second)
		}, ErrKicked, ErrKicked, 0},
		"the client closes": {func(ph *phone, _ *Conn) {
			wiretest.NoError(ph, Send(ph.client, v2.Note{}))
			wiretest.ErrorIs(ph, ph.client.Close(), ErrLost)
		}, ErrExpired, net.ErrClosed, 0},
	} {
		t.Run(name, func(t *testing.T) {
			onPhone(t, func(ph *phone) {
				player := ph.connect()
				ph.enterTunnel()
				c.meanwhile(ph, player)
				ph.leaveTunnel()
				wiretest.ErrorIs(ph, <-ph.leaves, c.server)
				wiretest.ErrorIs(ph, ph.client.Wait(), c.client)
				wiretest.Equal(ph, c.notes, len(recorded(ph, &ph.heard)))
				time.Sleep(time.Minute)
				ph.server.sessions.mu.Lock()
				defer ph.server.sessions.mu.Unlock()
				wiretest.Equal(ph, 0, len(ph.joins)+len(ph.server.sessions.live)+ph.server.sessions.endedMemory)
			})
		})
	}
}

func TestAWindowMayBeLongerThanTheIdleTimeout(t *testing.T) {
	onPhone(t, func(ph *phone) {
		ph.server.ResumeWindow = 90 * time.Second
		ph.connect()
		ph.enterTunnel()
		time.Sleep(80 * time.Second)
		ph.leaveTunnel()
		_, err := Call(ph.Context(), ph.client, v2.Echo{})
		wiretest.NoError(ph, err)
	})
}

func TestARestartedServerSaysThatTheSessionHasExpired(t *testing.T) {
	onPhone(t, func(ph *phone) {
		stop := ph.serve(ph.server)
		wiretest.NoError(ph, ph.tryToConnect())
		ph.enterTunnel()
		start := time.Now()
		stop()
		atMost(ph.T, "the shutdown", time.Since(start), 2*time.Second)
		wiretest.ErrorIs(ph, <-ph.leaves, stream.ErrShutdown)
		ph.serve(ph.newServer())
		ph.leaveTunnel()
		wiretest.ErrorIs(ph, ph.client.Wait(), ErrExpired)
	})
}

func TestOnlyTheSecretResumesAndTheOldSocketCloses(t *testing.T) {
	onPhone(t, func(ph *phone) {
		c := ph.connect()
		time.Sleep(2 * time.Second)
		resume := func(secret control.Secret, received uint32) (control.Message, error) {
			conn, err := ph.listener.Load().Dial(ph.Context())
			wiretest.NoError(ph, err)
			defer conn.Close()
			talk := newHandshake(conn)
			talk.send(control.Message{Flag: control.Resume, Secret: secret, Received: received})
			return talk.receive()
		}
		wrong := c.session.secret
		wrong[15]++
		answer, err := resume(wrong, ph.client.relay.Received())
		wiretest.NoError(ph, err)
		wiretest.Equal(ph, control.Expired, answer.Reason)
		for _, impossible := range []uint32{0, 1 << 30} {
			_, err = resume(c.session.secret, impossible)
			wiretest.ErrorIs(ph, err, io.EOF)
		}
		time.Sleep(10*time.Second + 300*time.Millisecond)
		wiretest.Equal(ph, 1, ph.dials.Load())

		// A second socket with the secret displaces the first, whose client then takes the session back.
		answer, err = resume(c.session.secret, ph.client.relay.Received())
		wiretest.NoError(ph, err)
		wiretest.Equal(ph, control.Resumed, answer.Flag)
		_, err = Call(ph.Context(), ph.client, v2.Echo{})
		wiretest.NoError(ph, err)
		wiretest.Equal(ph, 2, ph.dials.Load())
	})
}

func TestWithoutAWindowABrokenSocketIsTheEnd(t *testing.T) {
	onPhone(t, func(ph *phone) {
		ph.server.ResumeWindow = 0
		c := ph.connect()
		c.conn.Abort()
		wiretest.ErrorIs(ph, ph.client.Wait(), ErrLost)
		wiretest.Equal(ph, 1, ph.dials.Load())
	})
}

func TestARetiredServerLetsItsPlayersPlayOnAndResume(t *testing.T) {
	onPhone(t, func(ph *phone) {
		ph.connect()
		soon, cancel := context.WithTimeout(ph.Context(), time.Second)
		defer cancel()
		wiretest.ErrorIs(ph, ph.server.Retire(soon), context.DeadlineExceeded)

		conn, err := ph.listener.Load().Dial(ph.Context())
		wiretest.NoError(ph, err)
		wiretest.ErrorIs(ph, NewClient(v2.Protocol).Connect(ph.Context(), conn), stream.ErrShutdown)
		ph.enterTunnel()
		ph.leaveTunnel()
		_, err = Call(ph.Context(), ph.client, v2.Echo{})
		wiretest.NoError(ph, err)

		wiretest.NoError(ph, ph.client.Close())
		wiretest.NoError(ph, ph.server.Retire(ph.Context()))
		wiretest.ErrorIs(ph, <-ph.leaves, io.EOF)
		wiretest.Equal(ph, 0, len(ph.joins))
	})
}
