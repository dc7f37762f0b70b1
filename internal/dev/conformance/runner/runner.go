package runner

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"math/big"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// Client is a running runner.
type Client struct {
	requests io.Writer
	answers  *bufio.Reader

	millisecondTimes, tickDurations, floatDurations, oneNaN bool
}

// EachClient runs test as a subtest for each runner in INTEROP_CLIENTS.
func EachClient(t *testing.T, test func(*testing.T, *Client)) {
	runners := strings.Fields(os.Getenv("INTEROP_CLIENTS"))
	if len(runners) == 0 {
		t.Fatal(`INTEROP_CLIENTS names no runner; set it as in "dotnet=/path/a typescript=/path/b"`)
	}
	for _, runner := range runners {
		name, path, _ := strings.Cut(runner, "=")
		t.Run(name, func(t *testing.T) { test(t, startClient(t, path)) })
	}
}

func startClient(t *testing.T, path string) *Client {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, path)
	cmd.Stderr = os.Stderr
	requests, err := cmd.StdinPipe()
	wiretest.NoError(t, err)
	answers, err := cmd.StdoutPipe()
	wiretest.NoError(t, err)
	wiretest.NoError(t, cmd.Start())
	t.Cleanup(func() {
		wiretest.NoError(t, requests.Close())
		wiretest.NoError(t, cmd.Wait())
	})

	c := &Client{requests: requests, answers: bufio.NewReader(answers)}
	traits := map[string]*bool{"millisecond-times": &c.millisecondTimes, "tick-durations": &c.tickDurations, "float-durations": &c.floatDurations, "one-nan": &c.oneNaN}
	for trait := range strings.FieldsSeq(c.ask(t, "traits").result) {
		if traits[trait] == nil {
			t.Fatalf("unknown trait %q", trait)
		}
		*traits[trait] = true
	}
	return c
}

// An answer has a result, a fault, or the cause unfit.
type answer struct {
	result string
	fault  model.Fault
}

const unfit = "unfit"

// Ask sends one request, and returns the line that answers it.
func (c *Client) Ask(t wiretest.TB, format string, args ...any) string {
	t.Helper()
	_, err := fmt.Fprintf(c.requests, format+"\n", args...)
	wiretest.NoError(t, err)
	line, err := c.answers.ReadString('\n')
	wiretest.NoError(t, err)
	return strings.TrimSpace(line)
}

func (c *Client) ask(t wiretest.TB, words ...string) (a answer) {
	t.Helper()
	request := strings.Join(words, " ")
	line := c.Ask(t, "%s", request)
	var err error
	switch status, rest, _ := strings.Cut(line, " "); {
	case status == "ok":
		a.result = rest
	case status == unfit:
		a.fault.Cause = unfit
	default:
		_, err = fmt.Sscanf(line, "error %s %s %d", &a.fault.Cause, &a.fault.Field, &a.fault.Offset)
		if err == nil {
			a.fault.Field, err = url.QueryUnescape(a.fault.Field)
		}
	}
	if err != nil {
		t.Fatalf("%.4000s\nwas answered with %.4000q: %v", request, line, err)
	}
	return a
}

// Read checks that the client decodes content as the model does, and then that it
// encodes what it has decoded.
func (c *Client) Read(t wiretest.TB, verb string, m model.Message, content []byte) {
	t.Helper()
	want, wantFault := m.Decode(content)
	a := c.ask(t, verb, m.Name, fmt.Sprintf("b%x", content))
	if m.KeysMerge(content, withReplacements) {
		return // the client sees a repeated key where Go does not
	}
	if !wantFault.Allows(a.fault) || a.fault.Offset > int64(len(content)) {
		t.Fatalf("%s %s b%.2000x\n got %+v\nwant %+v", verb, m.Name, content, a.fault, wantFault)
	}
	if wantFault.Failed() {
		return
	}
	got := c.checkValue(t, m, want, a.result, fmt.Sprintf("%s b%.2000x", verb, content))
	rewritten := c.ask(t, "rewrite", m.Name)
	if rewritten.fault.Failed() {
		t.Fatalf("%s b%.2000x was read, but cannot be written again: %+v", m.Name, content, rewritten.fault)
	}
	// A description has no NaN's own bits, nor the exact value of a long float duration.
	if c.Holdable(m, got).Equal(got) {
		if m.OneNaN(want).Equal(m.OneNaN(got)) {
			got = want
		}
		c.checkBytes(t, m, got, rewritten, got.Equal(want) && !c.oneNaN)
	}
}

// ReadOneFault is for a content with at most one fault. It checks that the client reports the
// same cause, field and offset as the model.
func (c *Client) ReadOneFault(t wiretest.TB, m model.Message, content []byte) {
	t.Helper()
	_, want := m.Decode(content)
	if got := c.ask(t, "read", m.Name, fmt.Sprintf("b%x", content)).fault; got != want {
		t.Fatalf("read %s b%.2000x\n got %+v\nwant %+v", m.Name, content, got, want)
	}
}

// WriteOneFault is [Client.ReadOneFault] for a value to encode.
func (c *Client) WriteOneFault(t wiretest.TB, m model.Message, v model.Value) {
	t.Helper()
	_, want := m.Encode(v)
	got := c.ask(t, "write", m.Name, m.Format(v)).fault
	if got.Cause == unfit && m.Exceeds(v) {
		return
	}
	if got != want {
		t.Fatalf("encoding %s %.8000s\n got %+v\nwant %+v", m.Name, m.Format(v), got, want)
	}
}

// Holds checks that the value of the client's replica is want.
func (c *Client) Holds(t wiretest.TB, m model.Message, want model.Value) {
	t.Helper()
	c.checkValue(t, m, want, c.ask(t, "value").result, "the replica")
}

// checkValue compares a value's description with want, and returns the value.
func (c *Client) checkValue(t wiretest.TB, m model.Message, want model.Value, description, origin string) model.Value {
	t.Helper()
	got, err := m.Parse(description)
	if err != nil || !c.same(m, want, got) {
		t.Fatalf("%s from %s\n got %.8000s\nwant %.8000s\n(parse error: %v)", m.Name, origin, description, m.Format(want), err)
	}
	return got
}

// Write checks that the client encodes v as the model does.
func (c *Client) Write(t wiretest.TB, m model.Message, v model.Value) {
	t.Helper()
	a := c.ask(t, "write", m.Name, m.Format(v))
	if a.fault.Cause != unfit || !m.Exceeds(v) {
		c.checkBytes(t, m, v, a, false)
	}
}

// checkBytes compares an answer with the encoding of v. Unless exactNaNs is set, a NaN
// may have become another, as it does when a description widens a float32.
func (c *Client) checkBytes(t wiretest.TB, m model.Message, v model.Value, a answer, exactNaNs bool) {
	t.Helper()
	want, wantFault := m.Encode(m.ShortenReplacements(v))
	got, err := hex.DecodeString(strings.TrimPrefix(a.result, "b"))
	wiretest.NoError(t, err)
	if wantFault.Allows(a.fault) && slices.Equal(want, got) {
		return
	}
	if written, f := m.Decode(got); !exactNaNs && !a.fault.Failed() && !wantFault.Failed() && !f.Failed() && len(got) == len(want) {
		if meant, _ := m.Decode(want); !meant.Equal(written) && m.OneNaN(meant).Equal(m.OneNaN(written)) {
			return
		}
	}
	t.Fatalf("encoding %s %.8000s\n got %.2000x, %+v\nwant %.2000x, %+v", m.Name, m.Format(v), got, a.fault, want, wantFault)
}

// Holdable rounds v's times and durations to ones that the client holds exactly.
func (c *Client) Holdable(m model.Message, v model.Value) model.Value {
	return m.Transform(v, func(t *model.Type, v model.Value) model.Value {
		switch n := int64(v.Bits); {
		case t.Kind == model.Time && c.millisecondTimes:
			v.Bits = uint64(n - (n%1000+1000)%1000)
		case t.Kind == model.Duration && c.tickDurations:
			v.Bits = uint64(n - n%100)
		case t.Kind == model.Duration && c.floatDurations:
			v.Bits = uint64(n % (1 << 50))
		}
		return v
	})
}

// Decoders differ in how many U+FFFD they give for one run of bad bytes.
var badText = regexp.MustCompile("\ufffd+")

func withReplacements(text string) string {
	return badText.ReplaceAllString(strings.ToValidUTF8(text, "\ufffd"), "\ufffd")
}

// same reports whether got is what the client should have made of want.
func (c *Client) same(m model.Message, want, got model.Value) bool {
	plain := func(v model.Value) model.Value {
		return m.Sorted(m.Transform(m.OneNaN(v), func(t *model.Type, v model.Value) model.Value {
			if t.Kind == model.String {
				v.Text = withReplacements(v.Text)
			}
			return v
		}))
	}
	var durations []int64
	want = m.Transform(plain(want), func(t *model.Type, v model.Value) model.Value {
		if t.Kind == model.Duration {
			durations = append(durations, int64(v.Bits))
		} else if t.Kind == model.Time {
			return c.Holdable(model.Message{Type: t}, v)
		}
		return v
	})
	// Each duration that is near enough to the one in its place takes its value.
	return want.Equal(m.Transform(plain(got), func(t *model.Type, v model.Value) model.Value {
		if t.Kind == model.Duration && len(durations) > 0 {
			if c.near(durations[0], int64(v.Bits)) {
				v.Bits = uint64(durations[0])
			}
			durations = durations[1:]
		}
		return v
	}))
}

func (c *Client) near(want, got int64) bool {
	gap, _ := new(big.Int).Sub(big.NewInt(want), big.NewInt(got)).Float64()
	return c.tickDurations && math.Abs(gap) < 100 || c.floatDurations && math.Abs(gap) <= math.Abs(float64(want))/(1<<50)
}
