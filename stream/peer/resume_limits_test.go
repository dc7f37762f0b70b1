package peer

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

// oneAddress makes every connection seem to come from the same public address.
type oneAddress struct{ net.Listener }

func (l oneAddress) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return fromOneAddress{conn}, err
}

type fromOneAddress struct{ net.Conn }

func (fromOneAddress) RemoteAddr() net.Addr {
	return &net.TCPAddr{IP: net.IPv4(203, 0, 113, 1), Port: 1}
}

func TestASessionResumesThoughThereIsNoRoomForANewcomer(t *testing.T) {
	for _, full := range []string{"the server is full", "too many players are connected from your address"} {
		onPhone(t, func(ph *phone) {
			if full == "the server is full" {
				ph.server.Config.MaxConns = 1
			} else {
				ph.server.Config.MaxConnsPerAddress = 1
			}
			listener := NewMemoryListener()
			ph.listener.Store(listener)
			go ph.server.Serve(ph.Context(), oneAddress{listener})
			wiretest.NoError(ph, ph.tryToConnect())
			ph.enterTunnel()
			ph.leaveTunnel()
			_, err := Call(ph.Context(), ph.client, v2.Echo{})
			wiretest.NoError(ph, err)

			newcomer, err := listener.Dial(ph.Context())
			wiretest.NoError(ph, err)
			wiretest.ErrorIs(ph, NewClient(v2.Protocol).Connect(ph.Context(), newcomer), Refusal(full))
			guesser, err := listener.Dial(ph.Context())
			wiretest.NoError(ph, err)
			wiretest.Equal(ph, control.Refused, talk(guesser, wireOf(control.Message{Flag: control.Resume}))[0].Reason)
			silent, err := listener.Dial(ph.Context())
			wiretest.NoError(ph, err)
			start := time.Now()
			io.Copy(io.Discard, silent)
			atMost(ph.T, "the wait for a Resume", time.Since(start), 2*time.Second)
		})
	}
}

func TestOnePlayerCannotFillTheServerByConfirmingNothing(t *testing.T) {
	onPhone(t, func(ph *phone) {
		ph.serve(ph.server)
		dial := func(first control.Message) net.Conn {
			conn, err := ph.listener.Load().Dial(ph.Context())
			wiretest.NoError(ph, err)
			conn.Write(wireOf(first))
			return conn
		}
		conn := dial(control.Message{Flag: control.Hello, Version: 2, Digest: control.Digest(v2.Protocol.Fingerprint), Features: control.CanResume})
		go io.Copy(io.Discard, conn)
		player := <-ph.joins
		for range 40 {
			wiretest.NoError(ph, Send(player, v2.Note{Text: strings.Repeat("x", 1_000_000)}))
			time.Sleep(10 * time.Millisecond)
		}
		atMost(ph.T, "what is kept", player.relay.Unconfirmed(), 13<<20)

		// What it asks for now is gone, so the session must end, and say so.
		late := control.Message{Flag: control.Resume, Secret: player.session.secret, Received: 1000}
		io.Copy(io.Discard, dial(late))
		wiretest.ErrorIs(ph, context.Cause(player.Context()), ErrExpired)
		time.Sleep(time.Second)
		wiretest.Equal(ph, control.Expired, talk(dial(late), nil)[0].Reason)
	})
}

// A client confirms only once a second, and must not seem stalled for that.
func TestAbsentPlayersDoNotPushOutOneWhoKeepsUp(t *testing.T) {
	onPhone(t, func(ph *phone) {
		ph.server.Config.MaxMemory = 512 << 10
		const ticks = 200
		ph.leaves = make(chan error, ticks+1)
		honest := ph.connect()
		hello := control.Message{Flag: control.Hello, Version: 2, Digest: control.Digest(v2.Protocol.Fingerprint), Features: control.CanResume}
		for range ticks {
			conn, err := ph.listener.Load().Dial(ph.Context())
			wiretest.NoError(ph, err)
			conn.Write(wireOf(hello))
			absent := <-ph.joins
			conn.Close()
			wiretest.NoError(ph, Send(absent, v2.Note{Text: strings.Repeat("x", 40_000)}))
			wiretest.NoError(ph, Send(honest, v2.Note{Text: strings.Repeat("x", 1000)}))
			wiretest.NoError(ph, Send(ph.client, v2.Note{}))
			time.Sleep(50 * time.Millisecond)
		}
		wiretest.NoError(ph, context.Cause(honest.Context()))
	})
}

func TestAPlayerWhoConfirmsNothingIsDroppedFirst(t *testing.T) {
	onPhone(t, func(ph *phone) {
		ph.server.Config.MaxMemory = 2 << 20
		honest := ph.connect()
		conn, err := ph.listener.Load().Dial(ph.Context())
		wiretest.NoError(ph, err)
		go io.Copy(io.Discard, conn)
		conn.Write(wireOf(control.Message{Flag: control.Hello, Version: 2, Digest: control.Digest(v2.Protocol.Fingerprint), Features: control.CanResume}))
		hostile := <-ph.joins
		for range 100 {
			conn.Write(wireOf(control.Message{Flag: control.Pong}))
			wiretest.NoError(ph, Broadcast([]*Conn{honest, hostile}, v2.Note{Text: strings.Repeat("x", 50_000)}))
			time.Sleep(100 * time.Millisecond)
		}
		wiretest.ErrorIs(ph, context.Cause(hostile.Context()), stream.ErrSlowPeer)
		wiretest.Equal(ph, 100, len(recorded(ph, &ph.heard)))
	})
}
