package peer

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/fingerprint"
	"github.com/gamewire/gamewire/message"
	v1 "github.com/gamewire/gamewire/stream/peer/internal/v1"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

func TestStrangersAreDroppedWithACause(t *testing.T) {
	huge := control{flag: flagFingerprint, text: strings.Repeat("x", maxFingerprintSize(v1.Protocol.Fingerprint))}
	for name, c := range map[string]struct {
		wire   []byte
		reason reason
		logged string
		after  time.Duration
	}{
		"silence":            {nil, reasonIdle, "did not finish the handshake", handshakeTimeout},
		"no fingerprint":     {wireOf(otherHello, control{flag: 200}), reasonIdle, "did not finish the handshake", handshakeTimeout},
		"HTTP":               {[]byte("GET / HTTP/1.1\r\n\r\n"), reasonBadMessage, "speaking HTTP", 0},
		"a plain message":    {[]byte{1, 1, 1, 0, 0, 0, 0}, reasonBadMessage, "class 1, flag 1", 0},
		"a call first":       {wireOf(control{flag: flagCall}), reasonBadMessage, "did not start with Hello", 0},
		"a call second":      {wireOf(otherHello, control{flag: flagCall}), reasonBadMessage, "out of turn", 0},
		"a bad fingerprint":  {wireOf(otherHello, control{flag: flagFingerprint, text: "\x01\x05"}), reasonBadMessage, "fingerprint", 0},
		"a huge fingerprint": {wireOf(otherHello, huge), reasonBadMessage, "limit", 0},
	} {
		t.Run(name, func(t *testing.T) {
			onFakeClock(t, func(t *testing.T, s *testServer) {
				s.run()
				start := time.Now()
				heard := talk(s.pipes.Dial(), c.wire)
				wiretest.Equal(t, c.after, time.Since(start).Truncate(time.Second))
				wiretest.Equal(t, c.reason, heard[len(heard)-1].reason)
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
		later.version = 9
		want := control{flag: flagWelcome, version: 1, sizeLimit: 64 << 10, intervalMillis: 5000, patience: 12, sendLimit: 1 << 20}
		wiretest.Equal(t, want, talk(s.pipes.Dial(), wireOf(later))[0], controlOptions...)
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
	newer.version = 2
	query := control{flag: flagQuery}
	for name, c := range map[string]struct {
		wire []byte
		want error
	}{
		"silence":         {wireOf(control{flag: 200}), context.DeadlineExceeded},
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
	call := control{flag: flagCall, route: v1.Echo{}.WireRoute(), content: []byte{0}}
	f.Add(wireOf(call, control{flag: flagCancel}, call), true, true)
	f.Add(wireOf(control{flag: flagFingerprint, text: v2.Protocol.Fingerprint}), false, false)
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
			if !slices.ContainsFunc(heard, func(c control) bool { return c.flag == flagGoodbye && c.reason != reasonInternal }) {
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
