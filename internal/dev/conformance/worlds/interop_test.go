//go:build interop

// These tests hold each client language's replica to Go's, bit for bit and on errors
// too. They use the runners of package shapes, whose interop_test.go describes the lines
// and the values, built on the code that is generated from this package:
//
//	INTEROP_CLIENTS="dotnet=/path/a typescript=/path/b" go test -tags interop -run Interop
//
// A runner keeps one replica, and the value that it applies snapshots to. Besides read,
// it answers:
//
//	replica MESSAGE   ok                        starts a new replica and value
//	apply BYTES       ok SEQ                    SEQ is in decimal
//	                  stale
//	                  nobaseline
//	                  error CAUSE FIELD OFFSET
//	value             ok VALUE                  of the last apply that succeeded
//	came              ok ENTITY...              in the last apply that succeeded
//	went              ok ENTITY...
//
// An ENTITY is a list's path, and after a colon each, the keys from the outermost to its
// own, as in Nested.Teams[].Players:5:-3. A key is in decimal, and may be a uint64 or the
// int64 with its bits. Entities may come in any order.

package worlds

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/big"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

// A client is a running runner.
type client struct {
	requests io.Writer
	answers  *bufio.Reader
}

// eachClient runs test as a subtest for each runner in INTEROP_CLIENTS.
func eachClient(t *testing.T, test func(*testing.T, client)) {
	runners := strings.Fields(os.Getenv("INTEROP_CLIENTS"))
	if len(runners) == 0 {
		t.Fatal(`INTEROP_CLIENTS names no runner; set it as in "dotnet=/path/a typescript=/path/b"`)
	}
	for _, runner := range runners {
		name, path, _ := strings.Cut(runner, "=")
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, path)
			cmd.Stderr = os.Stderr
			requests, requestsErr := cmd.StdinPipe()
			answers, answersErr := cmd.StdoutPipe()
			wiretest.NoError(t, errors.Join(requestsErr, answersErr, cmd.Start()))
			test(t, client{requests, bufio.NewReader(answers)})
			wiretest.NoError(t, errors.Join(requests.Close(), cmd.Wait()))
		})
	}
}

func (c client) ask(t wiretest.TB, format string, args ...any) string {
	t.Helper()
	_, err := fmt.Fprintf(c.requests, format+"\n", args...)
	wiretest.NoError(t, err)
	line, err := c.answers.ReadString('\n')
	wiretest.NoError(t, err)
	return strings.TrimSpace(line)
}

func (c client) askValue(t wiretest.TB, w world, format string, args ...any) model.Value {
	t.Helper()
	answer := c.ask(t, format, args...)
	v, err := w.Parse(strings.TrimPrefix(answer, "ok "))
	if err != nil {
		t.Fatalf("the answer %.2000q: %v", answer, err)
	}
	return w.Sorted(w.OneNaN(v))
}

// A twin is a Go replica and a client's, which get the same inputs.
type twin struct {
	client
	world
	replica
	applied bool
}

func (c client) newTwin(t wiretest.TB, w world, r replica) *twin {
	wiretest.Equal(t, "ok", c.ask(t, "replica %s", w.Name))
	return &twin{client: c, world: w, replica: r}
}

// applyBoth returns Go's result, having checked that the client's is the same.
func (w *twin) applyBoth(t wiretest.TB, data []byte) (uint32, error) {
	t.Helper()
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
	if got, _ := url.PathUnescape(w.ask(t, "apply b%x", data)); got != want {
		t.Fatalf("%s from %.2000x\n got %s\nwant %s (%v)", w.Name, data, got, want, err)
	}
	if w.applied = w.applied || err == nil; !w.applied {
		return seq, err
	}
	w.checkEntities(t, "came", w.came)
	w.checkEntities(t, "went", w.went)

	// The client's own decoder says what the value should be, so whatever its language
	// cannot hold is lost alike on both sides. Damage can leave a number of steps that a
	// float32 rounds past int32, which has no ordinary encoding to compare with.
	if content, unfit := w.value.MarshalBinary(); unfit == nil {
		got, want := w.askValue(t, w.world, "value"), w.askValue(t, w.world, "read %s b%x", w.Name, content)
		if !got.Equal(want) {
			t.Fatalf("%s after %.2000x (%v)\n got %.8000s\nwant %.8000s", w.Name, data, err, w.Format(got), w.Format(want))
		}
	}
	return seq, err
}

func (w *twin) checkEntities(t wiretest.TB, request string, entities iter.Seq[snapshot.Entity]) {
	t.Helper()
	want, got := []string{"ok"}, strings.Fields(w.ask(t, "%s", request))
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

func TestInteropLossyLink(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		all := wiretest.Properties{}
		for _, p := range pairings() {
			all[p.String()] = func(t *rapid.T) {
				d := seeded(t)
				d.UTF8 = true
				g := newGame(t, p, d)
				var both *twin
				g.deliver = func(r *receiver, data []byte) (uint32, error) {
					if both == nil {
						both = c.newTwin(t, p.receiver, r.replica)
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
	eachClient(t, func(t *testing.T, c client) {
		for _, p := range append(pairings(), pairing{worldNamed("Simple"), worldNamed("Strict")}) {
			t.Run(p.String(), func(t *testing.T) {
				for seed := range uint64(30) {
					d := model.Seeded(seed)
					d.UTF8 = true
					both := c.newTwin(t, p.receiver, p.receiver.newReplica())
					playDamaged(t, p.sender, d, func(data []byte) (uint32, error) { return both.applyBoth(t, data) })
				}
			})
		}
	})
}

func TestInteropVectors(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		all := loadVectors(t)
		for _, v := range append(all.Decodable(), all.Invalid...) {
			t.Run(v.Name, func(t *testing.T) {
				w := worldNamed(v.Message)
				both := c.newTwin(t, w, w.newReplica())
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
	eachClient(t, func(t *testing.T, c client) {
		w, d := worldNamed("Simple"), model.Seeded(1)
		d.UTF8 = true
		g := newGame(t, pairing{w, w}, d)
		g.tick(0, 1<<15-100)
		r := g.join()
		both := c.newTwin(t, w, r.replica)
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
