//go:build interop

// These are the guarantees about snapshots that the server gives by itself, and so to released
// clients too. Those clients cannot tell that an equal key is of another source.

package released

import (
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/released/realm"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/peer"
)

// distantListener puts a path between the server and its one player.
type distantListener struct {
	net.Listener
	path    netpath.Path
	streams chan *netpath.Stream
}

func (l distantListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	// A path is the same both ways, so the server can take the end that is meant for a client.
	stream := netpath.Pipe(lingeringConn{conn.(*net.TCPConn)}, l.path)
	l.streams <- stream
	return stream.Client, nil
}

// lingeringConn stays open for reading until the player closes. The server does not linger on a
// pipe, as it would on a socket, and a reset would destroy what the player has yet to read.
type lingeringConn struct{ *net.TCPConn }

func (c lingeringConn) Close() error { return c.CloseWrite() }

func (c lingeringConn) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	if err != nil {
		c.TCPConn.Close()
	}
	return n, err
}

// distantPlayer is a released client that has joined a game over a path.
type distantPlayer struct {
	watcher
	game   *game
	conn   *peer.Conn
	stream *netpath.Stream
	world  realm.Realm
}

func joinOver(t *testing.T, path netpath.Path, command []string, webSocket bool) *distantPlayer {
	g := sameGame()
	streams := make(chan *netpath.Stream, 1)
	g.wrap = func(l net.Listener) net.Listener { return distantListener{l, path, streams} }
	lines := startPlayer(t, command, g.serve(t, webSocket), t.Output())
	return &distantPlayer{
		watcher: watcher{t: t, lines: lines, published: map[uint32]any{}},
		game:    g,
		conn:    welcome(t, g, lines),
		stream:  receive(t, streams),
		world:   realm.Realm{Now: time.Unix(0, 0).UTC()},
	}
}

// tick sends the next state, which has those units.
func (p *distantPlayer) tick(units ...realm.Unit) {
	p.world.Tick++
	p.world.Units = units
	p.published[p.world.Tick] = Describe(p.world)
	wiretest.NoError(p.t, p.game.sendRealm(&p.world))
}

// stall stops the path, and sends ticks for long enough that the server skips the next ones.
func (p *distantPlayer) stall(units ...realm.Unit) {
	p.stream.Stall(700 * time.Millisecond)
	for range 40 {
		p.tick(units...)
		time.Sleep(10 * time.Millisecond)
	}
}

// catchUp checks what the player prints up to the newest state, which must all be states. It returns their ticks.
func (p *distantPlayer) catchUp() (ticks []uint32) {
	for p.last.Tick < p.world.Tick {
		p.check(receive(p.t, p.lines))
		ticks = append(ticks, p.last.Tick)
	}
	return ticks
}

func playUnderStalls(t *testing.T, command []string, webSocket bool) {
	p := joinOver(t, netpath.Path{RoundTrip: 20 * time.Millisecond}, command, webSocket)

	t.Log("the state comes before a message about it")
	p.stall()
	p.tick(realm.Unit{ID: 7, Name: "arrow"})
	wiretest.NoError(t, peer.Send(p.conn, greeting))
	if seen := len(p.catchUp()); seen > 40 {
		t.Fatalf("the player saw %d states, so none was skipped", seen)
	}
	expectValue(t, greeting, receive(t, p.lines))

	t.Log("a key that left and returned goes and comes, and the last state arrives when the game stops")
	p.stall(realm.Unit{ID: 7, Name: "arrow"})
	p.tick()
	p.tick(realm.Unit{ID: 7, Name: "chest"})
	ticks := p.catchUp()
	wiretest.Equal(t, p.world.Tick-1, ticks[len(ticks)-2])

	t.Log("the last state comes before a kick")
	p.stall()
	p.conn.Kick("over")
	p.catchUp()
	wiretest.Equal(t, "kicked over", receive(t, p.lines))
}

func randomLog(size int) []realm.Line {
	data := make([]byte, size)
	rand.NewChaCha8([32]byte{}).Read(data)
	return []realm.Line{{Data: data}}
}

// The full snapshot takes over 64 ticks to arrive, after which the release's server sent another, for ever.
func joinSlowly(t *testing.T, command []string, webSocket bool) {
	const worldSize = 20_000
	p := joinOver(t, netpath.Path{RoundTrip: 20 * time.Millisecond, Rate: 128_000}, command, webSocket)
	p.world.Log = randomLog(worldSize)
	ticks := time.Tick(time.Second / 60)
	timeout := time.After(patience)
	for inARow := 0; inARow < 30; {
		select {
		case <-ticks:
			p.tick()
		case line := <-p.lines:
			before := p.last.Tick
			p.check(line)
			inARow++
			if p.last.Tick != before+1 {
				inARow = 0
			}
		case <-timeout:
			t.Fatal("the player never got every tick")
		}
	}
	if _, sent := p.stream.Traffic(); sent.Bytes < worldSize || sent.Bytes >= 2*worldSize {
		t.Errorf("the player was sent %d bytes for a world of %d", sent.Bytes, worldSize)
	}
}

func joinTooLargeAWorld(t *testing.T, command []string, webSocket bool) {
	g := sameGame()
	var stderr strings.Builder
	lines := startPlayer(t, command, g.serve(t, webSocket), &stderr)
	welcome(t, g, lines)
	wiretest.NoError(t, g.sendRealm(&realm.Realm{Log: randomLog(2 << 20)}))
	for !strings.HasPrefix(receive(t, lines), "exited with") {
	}
	if !strings.Contains(stderr.String(), "this version of the client reads 1048576") {
		t.Errorf("the player does not say why it left: %s", &stderr)
	}
}
