//go:build interop

// A client of the release, in each language, plays against today's server. Run it with
// .ci/released, which installs the tools.
//
// A player takes a host and a port. It buys a sword, is refused the moon, and says something.
// Then it listens until it is kicked. It prints a line for each thing that happens:
//
//	Receipt, Say, Terrain or Realm, and then the value, which it has encoded again, in hex
//	units CAME WENT   after each Realm: how many units the replica says came and went
//	refused TEXT
//	kicked TEXT
//	pinged            at the end, if it knows the round-trip time

package released

import (
	"bufio"
	"encoding"
	"encoding/hex"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/released/realm"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/peer"
)

// statesToSee is how many snapshots a player must get. The server may skip ticks for a slow one.
const statesToSee = 300

func TestInteropReleasedClientsPlay(t *testing.T) {
	dir := checkOutRelease(t)
	for _, c := range releasedClients {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			command := c.build(t, dir)
			for name, g := range map[string]*game{"the same protocol": sameGame(), "a grown protocol": grownGame()} {
				t.Run(name, func(t *testing.T) {
					port := g.serve(t, c.webSocket)
					play(t, g, startPlayer(t, command, port, t.Output()))
				})
			}
			t.Run("under stalls", func(t *testing.T) { playUnderStalls(t, command, c.webSocket) })
			t.Run("a slow late joiner", func(t *testing.T) { joinSlowly(t, command, c.webSocket) })
			t.Run("a world over MaxSendSize", func(t *testing.T) { joinTooLargeAWorld(t, command, c.webSocket) })
		})
	}
}

// startPlayer returns the lines that a player prints, and then one with how it exited.
func startPlayer(t *testing.T, command []string, port string, stderr io.Writer) <-chan string {
	cmd := exec.CommandContext(t.Context(), command[0], slices.Concat(command[1:], []string{"127.0.0.1", port})...)
	cmd.Stderr = stderr
	stdout, err := cmd.StdoutPipe()
	wiretest.NoError(t, err)
	wiretest.NoError(t, cmd.Start())
	lines := make(chan string)
	go func() {
		defer close(lines)
		scanner := bufio.NewScanner(stdout)
		scanner.Buffer(nil, 1<<20)
		for scanner.Scan() {
			lines <- scanner.Text()
		}
		lines <- fmt.Sprint("exited with the error ", cmd.Wait())
	}()
	t.Cleanup(func() {
		for range lines { // until the end of the test's context has killed it
		}
	})
	return lines
}

// welcome follows a player through all that it does by itself, and returns the server's end.
func welcome(t *testing.T, g *game, lines <-chan string) *peer.Conn {
	expectValue(t, receipt, receive(t, lines))
	wiretest.Equal(t, "refused not for sale", receive(t, lines))
	expectValue(t, greeting, receive(t, lines))
	for _, want := range []any{realm.Buy{Ware: "sword", Count: 300}, realm.Buy{Ware: "moon"}, realm.Say{Text: "hail, 勇者", Shout: true}} {
		wiretest.Equal(t, Describe(want), receive(t, g.got))
	}
	return receive(t, g.players)
}

func play(t *testing.T, g *game, lines <-chan string) {
	player := welcome(t, g, lines)

	// These rows take almost no bits, but released clients demand one for each.
	var terrain realm.Terrain
	for id := range uint16(2000) {
		terrain.Cells = append(terrain.Cells, realm.Cell{ID: id + 1})
	}
	wiretest.NoError(t, g.sendTerrain(&terrain))
	expectValue(t, terrain, receive(t, lines))

	w := watcher{t: t, lines: lines, published: map[uint32]any{}}
	w.follow(g)
	if player.RTT() <= 0 {
		t.Error("the player answered no ping")
	}

	player.Kick("closing time")
	line := receive(t, lines)
	for strings.HasPrefix(line, "Realm ") { // those that were on their way
		w.check(line)
		line = receive(t, lines)
	}
	wiretest.Equal(t, "kicked closing time", line)
	wiretest.Equal(t, "pinged", receive(t, lines))
	wiretest.Equal(t, "exited with the error <nil>", receive(t, lines))
}

// watcher checks the states that a player prints.
type watcher struct {
	t         *testing.T
	lines     <-chan string
	published map[uint32]any // a description of the world at each tick
	last      realm.Realm
}

// follow runs the world until the player has seen enough of it.
func (w *watcher) follow(g *game) {
	world := newSimulation()
	ticks := time.Tick(3 * time.Millisecond)
	timeout := time.After(patience)
	for seen := 0; seen < statesToSee; {
		select {
		case <-ticks:
			world.step()
			w.published[world.Tick] = Describe(world.Realm)
			wiretest.NoError(w.t, g.sendRealm(&world.Realm))
		case line := <-w.lines:
			w.check(line)
			seen++
		case <-timeout:
			w.t.Fatalf("the player saw only %d states of %d", seen, world.Tick)
		}
	}
}

// check checks a Realm's line, and reads and checks the line after it.
func (w *watcher) check(line string) {
	state := parseValue[realm.Realm](w.t, line)
	if state.Tick <= w.last.Tick {
		w.t.Fatalf("tick %d came after %d", state.Tick, w.last.Tick)
	}
	wiretest.Equal(w.t, w.published[state.Tick], Describe(state))
	came := countMissing(state.Units, w.last.Units)
	went := countMissing(w.last.Units, state.Units)
	wiretest.Equal(w.t, fmt.Sprint("units ", came, went), receive(w.t, w.lines))
	w.last = state
}

// countMissing returns how many of units are not among others.
func countMissing(units, others []realm.Unit) (count int) {
	for _, unit := range units {
		if !slices.ContainsFunc(others, func(other realm.Unit) bool { return other.ID == unit.ID }) {
			count++
		}
	}
	return count
}

func expectValue[T any](t *testing.T, want T, line string) {
	t.Helper()
	wiretest.Equal(t, Describe(want), Describe(parseValue[T](t, line)))
}

func parseValue[T any](t *testing.T, line string) (v T) {
	t.Helper()
	name, digits, _ := strings.Cut(line, " ")
	if "realm."+name != fmt.Sprintf("%T", v) {
		t.Fatalf("want a %T, but the player printed: %.200s", v, line)
	}
	content, err := hex.DecodeString(digits)
	wiretest.NoError(t, err)
	wiretest.NoError(t, any(&v).(encoding.BinaryUnmarshaler).UnmarshalBinary(content))
	return v
}
