//go:build interop

// The conformance tests hold each client language to the model that the generated
// Go is held to. A client takes part through a runner: a program that wraps the code
// generated from this package, reads one request from each line of its standard
// input, and flushes one line of answer for each. It exits with status 0 when its
// input ends. INTEROP_CLIENTS names the runners' executables:
//
//	INTEROP_CLIENTS="dotnet=/path/a typescript=/path/b" go test -tags interop -run Interop
//
// # Requests
//
// A line is ASCII words with one space between them, and may be megabytes long. A
// runner keeps one value of each message from one request to the next.
//
//	traits                  ok TRAIT...
//	read MESSAGE BYTES      ok VALUE    decodes into a new value, and keeps it
//	reread MESSAGE BYTES    ok VALUE    decodes into the kept value, even if its last decode failed
//	rewrite MESSAGE         ok BYTES    encodes the kept value, whose last decode succeeded
//	write MESSAGE VALUE     ok BYTES    builds a value, keeps it and encodes it
//
// A reread with no kept value, or in a language that reuses none, is a read. When the
// codec refuses, the answer is
//
//	error CAUSE FIELD OFFSET
//
// where CAUSE is Truncated, Malformed, TooLarge or Missing. The answer to a write is
// "unfit" if the language cannot hold the value, as a C# int cannot hold 1<<40. Any other
// answer fails the test and is shown, so a runner can report its own checks that way:
// that a failed write left no bytes, say, or that two ways of reading agree.
//
// MESSAGE, FIELD and NAME are Go's names. In them, each byte of UTF-8 past ASCII must
// be percent-encoded, and any other may be.
//
// # Values
//
//	null              a nil pointer or union
//	true, false
//	i-7               an integer of up to 32 bits on the wire, or such an enum
//	l-7               an integer of 64 bits, or such an enum
//	f3ff8000000000000 a float: the 16 hex digits of a float64, to which a float32 is widened
//	s6869             a string: its UTF-8 in hex
//	b00ff             BYTES: a []byte or [N]byte in hex, so "b" alone is empty
//	t-1000            a time, in microseconds since 1970
//	d1500             a duration, in nanoseconds
//	[ VALUE... ]      any other slice or array
//	< KEY VALUE... >  a map, in the order of insertion
//	{ NAME VALUE... } a struct, with its extensions
//	u NAME VALUE      a union that holds the variant NAME, whose VALUE is a struct
//
// A pointer that is not nil is just its value. A write has exactly these forms, with each
// struct's fields in the order of Go's declaration, and only times and durations that
// the client can hold exactly.
//
// Answers are read by the Go type, so a runner needs no schema to describe a value. Any
// integer may be given as i, l or f, a duration as an f of milliseconds, and a list of
// bytes in either form. Fields may come in any order, and their names are matched
// without case or trailing underscores; those that then tie keep Go's order.
//
// # Traits
//
// A runner declares what its language loses, and nothing else is forgiven:
//
//	millisecond-times  a time is rounded down to a millisecond, as in Date
//	tick-durations     a duration is within 100 ns, as in TimeSpan
//	float-durations    a duration is a float64 of milliseconds
//	one-nan            a NaN may be written with other bits than it was read with
//
// Every client reads text that is not UTF-8 with U+FFFD, writes a map in the order of
// insertion, and charges its own memory to the budget.

package shapes

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/wiretest"
)

var toText = base64.StdEncoding.EncodeToString

// startCSharp runs csharp/RoundTrip.cs, as .ci/interop has compiled it, and
// returns a function that asks it one question.
func startCSharp(t *testing.T) func(t wiretest.TB, verb, operand string) string {
	cmd := exec.Command(filepath.Join(os.Getenv("INTEROP_BIN"), "roundtrip"))
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	wiretest.NoError(t, err)
	out, err := cmd.StdoutPipe()
	wiretest.NoError(t, err)
	wiretest.NoError(t, cmd.Start())
	t.Cleanup(func() {
		in.Close()
		wiretest.NoError(t, cmd.Wait())
	})
	answers := bufio.NewReader(out)
	return func(t wiretest.TB, verb, operand string) string {
		fmt.Fprintln(in, verb, operand)
		answer, err := answers.ReadString('\n')
		wiretest.NoError(t, err)
		return strings.TrimSpace(answer)
	}
}

// describe is RoundTrip.Describe.
func describe(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Invalid:
		return "null"
	case reflect.Pointer:
		return describe(v.Elem())
	case reflect.String:
		return toText([]byte(v.String()))
	case reflect.Float32, reflect.Float64:
		if math.IsNaN(v.Float()) {
			return "NaN"
		}
		return fmt.Sprint(int64(math.Float64bits(v.Float())))
	case reflect.Bool:
		return fmt.Sprint(v.Bool())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			parts = append(parts, describe(v.Index(i)))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case reflect.Struct:
		for _, m := range slices.Concat(members(v)) {
			parts = append(parts, url.QueryEscape(strings.TrimRight(m.name, "_"))+"="+describe(m.Value))
		}
		slices.Sort(parts)
		return "(" + strings.Join(parts, ",") + ")"
	}
	return fmt.Sprintf("%d", v.Interface())
}

func valueAnswer(t wiretest.TB, v reflect.Value) string {
	return strings.TrimSpace(toText(wiretest.Encode(t, asCodec(v))) + " " + describe(v))
}

func (f fault) answer() string { return fmt.Sprint(fault{f.Cause, url.QueryEscape(f.Field), f.Offset}) }

func TestInteropReading(t *testing.T) {
	ask := startCSharp(t)
	// C# must do what Go does, but that its strings hold only UTF-8.
	same := func(t wiretest.TB, typ reflect.Type, data []byte) {
		v := zero(typ)
		f := decodeByHand(v, data, true)
		want := f.answer()
		if f.Cause == "" {
			want = valueAnswer(t, v)
		}
		wiretest.Equal(t, want, ask(t, typ.Name(), toText(data)))
	}
	all := wiretest.Properties{}
	for _, typ := range messages {
		all[typ.Name()] = func(t *rapid.T) {
			d := drawer{t, true}
			v := d.valueOf(typ)
			data := wiretest.Encode(t, asCodec(v))
			wiretest.Equal(t, valueAnswer(t, v), ask(t, typ.Name(), toText(data)))
			same(t, typ, d.damaged(data))
		}
		data := bytesOf(t, sample(typ))
		for n := range len(data) {
			same(t, typ, data[:n])
		}
	}
	all.Check(t)
	for _, v := range atLimits(0) {
		same(t, reflect.TypeOf(v).Elem(), wiretest.Encode(t, v))
	}
}

func TestInteropWriting(t *testing.T) {
	ask := startCSharp(t)
	for _, typ := range messages {
		wiretest.Equal(t, valueAnswer(t, zero(typ)), ask(t, "Write", typ.Name()))
	}
	bad := atLimits(1)
	bad["zero"] = &Texts{Fixed: "\x00a"}
	for name, v := range bad {
		_, err := v.MarshalBinary()
		wiretest.Equal(t, faultOf(err).answer(), ask(t, "Write", name))
	}
	// Go has no such values.
	for name, want := range map[string]fault{
		"surrogate": {"Malformed", "Texts.Plain", 0},
		"null":      {"Malformed", "Snapshot.Entities[0]", 9},
		"short":     {"Malformed", "Extended.Password", 1},
		"long":      {"TooLarge", "Extended.Password", 1},
	} {
		wiretest.Equal(t, want.answer(), ask(t, "Write", name))
	}
}
