//go:build interop

package released

import (
	"context"
	"encoding"
	"errors"
	"fmt"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/released/newer"
	"github.com/gamewire/gamewire/internal/dev/conformance/released/realm"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
)

var (
	greeting = realm.Say{Text: "well met, Zoë", Shout: true}
	receipt  = realm.Receipt{Price: -450, Gift: realm.Sword{Damage: 12, Rune: 3}, Note: "thanks"}
)

// game is today's server. It takes and gives the frozen protocol's values, whichever version it speaks.
type game struct {
	server
	// got has a description of each message and request, and players each player who has said something.
	got     chan any
	players chan *peer.Conn

	// wrap, unless it is nil, stands between the server and its players.
	wrap func(net.Listener) net.Listener

	sendRealm   func(*realm.Realm) error
	sendTerrain func(*realm.Terrain) error
}

// sameGame speaks the released clients' own protocol.
func sameGame() *game {
	return newGame[realm.Say, realm.Buy, realm.Terrain](realm.Protocol, func(*realm.Realm) {})
}

// grownGame speaks a compatible later version, and uses what that has added.
func grownGame() *game {
	g := newGame[newer.Say, newer.Buy, newer.Terrain](newer.Protocol, grow)
	sendRealm := g.sendRealm
	g.sendRealm = func(w *realm.Realm) error {
		return errors.Join(peer.Broadcast(g.Conns(), newer.Emote{Face: 1}), sendRealm(w))
	}
	return g
}

func newGame[Say say[Say], Buy peer.Request[Buy, Receipt], Terrain, Realm any, Receipt peer.Response[Receipt], PT peer.Snapshot[Terrain], PR peer.Snapshot[Realm]](
	protocol *message.Protocol, extend func(*Realm),
) *game {
	g := &game{got: make(chan any, 3), players: make(chan *peer.Conn, 1)}
	g.server = peer.NewServer(protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
	g.PingInterval = 100 * time.Millisecond
	peer.HandleCall(g.server, func(_ *peer.Conn, buy Buy) (reply Receipt, err error) {
		g.got <- Describe(buy)
		if Describe(buy).(map[string]any)["Ware"] == "moon" {
			return reply, peer.Refusal("not for sale")
		}
		return *convert[Receipt](receipt), nil
	})
	peer.Handle(g.server, func(c *peer.Conn, v Say) error {
		g.got <- Describe(v)
		g.players <- c
		return peer.Send(c, *convert[Say](greeting))
	})
	realms := snapshot.NewSource[Realm, PR]()
	g.sendRealm = func(w *realm.Realm) error {
		v := convert[Realm](w)
		extend(v)
		return peer.BroadcastSnapshot[Realm, PR](realms, g.Conns(), v)
	}
	terrains := snapshot.NewSource[Terrain, PT]()
	g.sendTerrain = func(v *realm.Terrain) error {
		return peer.BroadcastSnapshot[Terrain, PT](terrains, g.Conns(), convert[Terrain](v))
	}
	return g
}

// convert returns a value in T, which is another version of its type.
func convert[T any](v encoding.BinaryMarshaler) *T {
	converted := new(T)
	content, err := v.MarshalBinary()
	if err == nil {
		err = any(converted).(encoding.BinaryUnmarshaler).UnmarshalBinary(content)
	}
	if err != nil {
		panic(fmt.Sprintf("converting a %T: %v", v, err))
	}
	return converted
}

// serve serves on loopback until the test ends, and returns the port.
func (g *game) serve(t *testing.T, webSocket bool) (port string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	wiretest.NoError(t, err)
	port = fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	if g.wrap != nil {
		listener = g.wrap(listener)
	}
	if webSocket {
		sockets := ws.NewListener()
		web := &http.Server{Handler: sockets}
		go web.Serve(listener)
		t.Cleanup(func() { web.Close() })
		listener = sockets
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- g.Serve(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		wiretest.NoError(t, receive(t, served))
	})
	return port
}
