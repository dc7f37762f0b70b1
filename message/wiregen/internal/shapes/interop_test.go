//go:build interop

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
