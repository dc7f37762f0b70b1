//go:build interop

// These tests hold each client language's replica to Go's, bit for bit and on errors
// too. Package runner says how to run them.

package worlds

import (
	"errors"
	"fmt"
	"iter"
	"math/big"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/conformance/runner"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
)

func askValue(t wiretest.TB, c *runner.Client, w world, format string, args ...any) model.Value {
	t.Helper()
	answer := c.Ask(t, format, args...)
	v, err := w.Parse(strings.TrimPrefix(answer, "ok "))
	if err != nil {
		t.Fatalf("the answer %.2000q: %v", answer, err)
	}
	return w.Sorted(w.OneNaN(v))
}

// A twin is a Go replica and a client's, which get the same inputs.
type twin struct {
	client *runner.Client
	world
	replica
	applied bool
	// oneFault says that no input has several faults, so the two must report the same one.
	oneFault bool
}

func newTwin(t wiretest.TB, c *runner.Client, w world, r replica) *twin {
	wiretest.Equal(t, "ok", c.Ask(t, "replica %s", w.Name))
	return &twin{client: c, world: w, replica: r}
}

// applyBoth returns Go's result, having checked that the client's is the same.
func (w *twin) applyBoth(t wiretest.TB, data []byte) (uint32, error) {
	t.Helper()
	if isPlain(data) {
		// Only Go reads these. Neither replica takes it, so that the two stay alike.
		if got := w.client.Ask(t, "apply b%x", data); strings.HasPrefix(got, "ok") {
			t.Fatalf("%s applied the plain snapshot %.2000x", w.Name, data)
		}
		return 0, message.ErrMalformed
	}
	seq, err := w.apply(data)
	want := fmt.Sprint("ok ", seq)
	switch {
	case errors.Is(err, snapshot.ErrStale):
		want = "stale"
	case errors.Is(err, snapshot.ErrNoBaseline):
		want = "nobaseline"
	case err != nil:
		fault := model.FaultOf(err)
		want = fmt.Sprintf("error %s %s %d", fault.Cause, fault.Field, fault.Offset)
	}
	got, _ := url.PathUnescape(w.client.Ask(t, "apply b%x", data))
	refusal := "error (Truncated|Malformed|TooLarge|Missing) " + regexp.QuoteMeta(w.Name)
	isAnotherFault := !w.oneFault && strings.HasPrefix(want, "error") && regexp.MustCompile("^"+refusal).MatchString(got)
	if got != want && !isAnotherFault {
		t.Fatalf("%s from %.2000x\n got %s\nwant %s (%v)", w.Name, data, got, want, err)
	}
	if w.applied = w.applied || err == nil; !w.applied {
		return seq, err
	}
	w.checkEntities(t, "came", w.came)
	w.checkEntities(t, "went", w.went)

	// The client's own decoder says what the value should be, so whatever its language
	// cannot hold is lost alike on both sides.
	content, unfit := w.value.MarshalBinary()
	wiretest.NoError(t, unfit)
	gotValue := askValue(t, w.client, w.world, "value")
	wantValue := askValue(t, w.client, w.world, "read %s b%x", w.Name, content)
	if !gotValue.Equal(wantValue) {
		t.Fatalf("%s after %.2000x (%v)\n got %.8000s\nwant %.8000s", w.Name, data, err, w.Format(gotValue), w.Format(wantValue))
	}
	return seq, err
}

func (w *twin) checkEntities(t wiretest.TB, request string, entities iter.Seq[snapshot.Entity]) {
	t.Helper()
	want, got := []string{"ok"}, strings.Fields(w.client.Ask(t, "%s %s", request, strings.Join(w.lists, " ")))
	for e := range entities {
		for _, key := range append(e.Within, e.Key) {
			e.List += fmt.Sprint(":", key)
		}
		want = append(want, e.List)
	}
	for i := range got {
		parts := strings.Split(got[i], ":")
		for j, part := range parts {
			if key, ok := new(big.Int).SetString(part, 10); ok && key.IsUint64() {
				parts[j] = fmt.Sprint(int64(key.Uint64()))
			}
		}
		got[i] = strings.Join(parts, ":")
	}
	wiretest.Equal(t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)))
}

// isPlain reports whether data starts as a plain snapshot does.
func isPlain(data []byte) bool {
	var bits string
	for _, b := range data[:min(len(data), 8)] {
		bits += fmt.Sprintf("%08b", b)
	}
	if strings.HasPrefix(bits, "1") {
		return true
	}
	if len(bits) < 18 || bits[16] != '1' {
		return false
	}
	// It is a full snapshot, so the high bits of its number follow, and then its root's flag.
	rest := bits[17:]
	zeros := len(rest) - len(strings.TrimLeft(rest, "0"))
	flag := max(2*zeros, 1)
	return flag < len(rest) && rest[flag] == '0'
}

// Each of these entities is a few words at the source, and several times that at the replica.
func TestInteropNewerReplicaTakesALargeWorld(t *testing.T) {
	data := fullSnapshot(t, manyShips(60_000))
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		wiretest.Equal(t, "ok", c.Ask(t, "replica Grown"))
		wiretest.Equal(t, "ok 1", c.Ask(t, "apply b%x", data))
		wiretest.Equal(t, 1+60_000, len(strings.Fields(c.Ask(t, "came Grown.Ships"))))
	})
}

func TestInteropLossyLink(t *testing.T) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		all := wiretest.Properties{}
		for _, p := range pairings() {
			all[p.String()] = func(t *rapid.T) {
				d := seeded(t)
				d.UTF8 = true
				g := newGame(t, p, d)
				g.noPlain = true
				var both *twin
				g.deliver = func(r *receiver, data []byte) (uint32, error) {
					if both == nil {
						both = newTwin(t, c, p.receiver, r.replica)
					}
					return both.applyBoth(t, data)
				}
				g.play(rapid.IntRange(1, 12).Draw(t, "ticks"), 1)
			}
		}
		all.Check(t)
	})
}

func TestInteropDamage(t *testing.T) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		for _, p := range append(pairings(), pairing{worldNamed("Simple"), worldNamed("Strict")}) {
			t.Run(p.String(), func(t *testing.T) {
				for seed := range uint64(30) {
					d := model.Seeded(seed)
					d.UTF8 = true
					both := newTwin(t, c, p.receiver, p.receiver.newReplica())
					playDamaged(t, p.sender, d, func(data []byte) (uint32, error) { return both.applyBoth(t, data) })
				}
			})
		}
	})
}

func TestInteropVectors(t *testing.T) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		all := loadVectors(t)
		for _, v := range append(all.Decodable(), all.Invalid...) {
			t.Run(v.Name, func(t *testing.T) {
				w := worldNamed(v.Message)
				both := newTwin(t, c, w, w.newReplica())
				both.oneFault = true
				for _, data := range append(v.Before, v.Wire) {
					both.applyBoth(t, data) // TestVectors holds Go to the vector
				}
			})
		}
	})
}

// The link has no loss here, and the acknowledgements are as old as they can be, so that
// a replica must keep its whole history. The low bits of the sequence number wrap on the way.
func TestInteropLongLag(t *testing.T) {
	runner.EachClient(t, func(t *testing.T, c *runner.Client) {
		w, d := worldNamed("Simple"), model.Seeded(1)
		d.UTF8 = true
		g := newGame(t, pairing{w, w}, d)
		g.noPlain = true
		g.tick(0, 1<<15-100)
		r := g.join()
		both := newTwin(t, c, w, r.replica)
		g.deliver = func(_ *receiver, data []byte) (uint32, error) { return both.applyBoth(t, data) }
		for tick := range 200 {
			if g.tick(0, 1); tick >= 62 {
				r.viewer.Ack(r.acks[tick-62])
			}
			g.send(r)
			g.receive(r, r.packets[tick])
		}
	})
}
