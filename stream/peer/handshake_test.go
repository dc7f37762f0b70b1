package peer

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/fingerprint"
	"github.com/gamewire/gamewire/message"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

func TestStrangersAreDroppedWithACause(t *testing.T) {
	huge := control.Message{Flag: control.Fingerprint, Fingerprint: strings.Repeat("x", maxFingerprintSize(v1.Protocol.Fingerprint))}
	for name, c := range map[string]struct {
		wire   []byte
		reason control.Reason
		logged string
		after  time.Duration
	}{
		"silence":            {nil, control.Idle, "did not finish the handshake", handshakeTimeout},
		"no fingerprint":     {wireOf(otherHello, control.Message{Flag: 200}), control.Idle, "did not finish the handshake", handshakeTimeout},
		"HTTP":               {[]byte("GET / HTTP/1.1\r\n\r\n"), control.BadMessage, "speaking HTTP", 0},
		"a plain message":    {[]byte{1, 1, 1, 0, 0, 0, 0}, control.BadMessage, "class 1, flag 1", 0},
		"a call first":       {wireOf(control.Message{Flag: control.Call}), control.BadMessage, "did not start with Hello", 0},
		"a call second":      {wireOf(otherHello, control.Message{Flag: control.Call}), control.BadMessage, "out of turn", 0},
		"a bad fingerprint":  {wireOf(otherHello, control.Message{Flag: control.Fingerprint, Fingerprint: "\x01\x05"}), control.BadMessage, "fingerprint", 0},
		"a huge fingerprint": {wireOf(otherHello, huge), control.BadMessage, "limit", 0},
	} {
		t.Run(name, func(t *testing.T) {
			onFakeClock(t, func(t *testing.T, s *testServer) {
				s.run()
				start := time.Now()
				heard := talk(s.pipes.Dial(), c.wire)
				wiretest.Equal(t, c.after, time.Since(start).Truncate(time.Second))
				wiretest.Equal(t, c.reason, heard[len(heard)-1].Reason)
				time.Sleep(time.Second)
				mentions(t, s.log.String(), c.logged)
				wiretest.Equal(t, 0, len(s.joins)+len(s.leaves))
			})
		})
	}
}

func TestEqualVersionsExchangeOnlyAHash(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s *testServer) {
		s.run()
		later := v1Hello
		later.Version = 9
		want := control.Message{Flag: control.Welcome, Version: 3, SizeLimit: 64 << 10, IntervalMillis: 5000, Patience: 12, SendLimit: 64 << 20}
		wiretest.Equal(t, want, talk(s.pipes.Dial(), wireOf(later))[0])
	})
}

// protocolOf returns a protocol of n messages with 30 fields each.
func protocolOf(n int) *message.Protocol {
	var b fingerprint.Builder
	whole := fingerprint.Part{Tags: []uint32{0}}
	for i := range n {
		m := fingerprint.Part{Tags: []uint32{1}}
		for field := range 30 {
			part := b.Add(fingerprint.Part{Tags: []uint32{fingerprint.Hash(fmt.Sprint(i, field))}})
			m.Links = append(m.Links, fingerprint.Link{Key: uint64(field), Required: true, Part: part})
		}
		whole.Links = append(whole.Links, fingerprint.Link{Key: uint64(i), Part: b.Add(m)})
	}
	b.Add(whole)
	return &message.Protocol{Fingerprint: b.String()}
}

func TestAProtocolOf500MessagesConnects(t *testing.T) {
	large := protocolOf(500)
	wiretest.Equal(t, true, len(large.Fingerprint) > 2*64<<10)
	for _, older := range []*message.Protocol{protocolOf(1), protocolOf(499)} {
		onFakeClock(t, func(t *testing.T, s *testServer) {
			s.protocol = older
			s.run()
			s.connect(NewClient(large))
			wiretest.NoError(t, (<-s.joins).Context().Err())
		})
	}
}

func TestAClientRefusesABadServer(t *testing.T) {
	newer := anyWelcome
	newer.Version++
	query := control.Message{Flag: control.Query}
	for name, c := range map[string]struct {
		wire []byte
		want error
	}{
		"silence":         {wireOf(control.Message{Flag: 200}), context.DeadlineExceeded},
		"a newer version": {wireOf(newer), message.ErrIncompatible},
		"a plain message": {[]byte{1, 1, 0, 0, 0, 0}, message.ErrMalformed},
		"HTTP":            {[]byte("HTTP/1.1 400 Bad Request\r\n"), message.ErrTooLarge},
		"endless queries": {wireOf(query, query), message.ErrMalformed},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				near, far := net.Pipe()
				go talk(far, c.wire)
				client := NewClient(v1.Protocol)
				wiretest.ErrorIs(t, client.Connect(t.Context(), near), c.want)
				wiretest.ErrorIs(t, client.Wait(), c.want)
				time.Sleep(time.Minute)
			})
		})
	}
}

// FuzzServer sends anything after a good Hello. The server must end the connection, with
// no panic, and with a leave for the join.
func FuzzServer(f *testing.F) {
	for _, seed := range wiretest.Seeds(f, "control") {
		f.Add(seed, true, false)
		f.Add(seed, false, true)
	}
	call := control.Message{Flag: control.Call, Route: v1.Echo{}.WireRoute(), Content: []byte{0}}
	f.Add(wireOf(call, control.Message{Flag: control.Cancel}, call), true, true)
	f.Add(wireOf(control.Message{Flag: control.Fingerprint, Fingerprint: v2.Protocol.Fingerprint}), false, false)
	f.Fuzz(func(t *testing.T, wire []byte, equal, ticks bool) {
		onFakeClock(t, func(t *testing.T, s *testServer) {
			s.Config.IdleTimeout = time.Second
			Handle(s.Server, func(c *Conn, note v1.Note) error { return Send(c, note) })
			HandleCallLater(s.Server, func(*Conn, v1.Echo, *Reply[v1.Echoed]) {})
			s.runInMode(ticks)
			hello := otherHello
			if equal {
				hello = v1Hello
			}
			heard := talk(s.pipes.Dial(), append(wireOf(hello), wire...))
			time.Sleep(time.Second)
			wiretest.Equal(t, len(s.joins), len(s.leaves))
			if len(s.leaves) == 1 && <-s.leaves == io.EOF {
				return // the client said Leave
			}
			if !slices.ContainsFunc(heard, func(c control.Message) bool { return c.Flag == control.Goodbye && c.Reason != control.InternalError }) {
				t.Fatalf("no proper Goodbye; the log has %s", &s.log)
			}
		})
	})
}

// FuzzClient sends anything after a good Welcome. The client must end, and so must its call.
func FuzzClient(f *testing.F) {
	for _, seed := range wiretest.Seeds(f, "control") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			go talk(far, append(wireOf(anyWelcome), wire...))
			client := NewClient(v1.Protocol)
			On(client, func(v1.Note) {})
			wiretest.NoError(t, client.Connect(t.Context(), near))
			start := time.Now()
			Call(t.Context(), client, v1.Echo{})
			if err := client.Wait(); err == nil || time.Since(start) > 5*time.Second {
				t.Fatalf("it ended with %v after %v", err, time.Since(start))
			}
			time.Sleep(time.Minute)
		})
	})
}

// FuzzSession sends anything to a server that has a session: within that session, and on a new
// socket, where a Resume is given the right secret.
func FuzzSession(f *testing.F) {
	for _, seed := range wiretest.Seeds(f, "control") {
		f.Add(seed, uint32(welcomeSize), seed)
	}
	f.Fuzz(func(t *testing.T, first []byte, count uint32, second []byte) {
		onFakeClock(t, func(t *testing.T, s *testServer) {
			s.Config.IdleTimeout = time.Second
			s.ResumeWindow = time.Second
			HandleCall(s.Server, echoBack)
			s.run()
			hello := v1Hello
			hello.Features = control.CanResume
			socket := s.pipes.Dial()
			socket.Write(wireOf(hello))
			go talk(socket, first)
			secret := (<-s.joins).session.secret
			talk(s.pipes.Dial(), second)
			talk(s.pipes.Dial(), append(wireOf(control.Message{Flag: control.Resume, Secret: secret, Received: count}), second...))
			resumed := s.pipes.Dial()
			resumed.Write(wireOf(control.Message{Flag: control.Resume, Secret: secret, Received: count}))
			talk(resumed, second)
			time.Sleep(time.Minute)
			wiretest.Equal(t, 1+len(s.joins), len(s.leaves))
			if log := s.log.String(); strings.Contains(log, "panic") {
				t.Fatal(log)
			}
		})
	})
}

// FuzzResumingClient answers a client's Resume with anything. The client must end, or carry on.
func FuzzResumingClient(f *testing.F) {
	for _, seed := range wiretest.Seeds(f, "control") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer []byte) {
		synctest.Test(t, func(t *testing.T) {
			serve := func(wire []byte) net.Conn {
				near, far := net.Pipe()
				time.AfterFunc(time.Second, func() { far.Close() })
				go talk(far, wire)
				return near
			}
			welcome := anyWelcome
			welcome.WindowMillis = 3000
			answered := false
			client := NewClient(v1.Protocol)
			client.Redial = func(context.Context) (net.Conn, error) {
				if answered {
					return nil, net.ErrClosed
				}
				answered = true
				return serve(answer), nil
			}
			wiretest.NoError(t, client.Connect(t.Context(), serve(wireOf(welcome))))
			if client.Wait() == nil {
				t.Error("it ended with no cause")
			}
			time.Sleep(time.Minute)
		})
	})
}
