package frame_test

import (
	"encoding"
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

type row struct {
	wiretest.Row
	Kind         string
	Bytes        wiretest.Hex
	From, To, ID frame.ID
	Missed       uint8
	Type         frame.Type
}

func (r row) frame() frame.Frame {
	return map[string]frame.Frame{
		"data":   frame.Data{Payload: r.Bytes},
		"text":   frame.Text{From: r.From, To: r.To, Body: string(r.Bytes)},
		"login":  frame.Login{Name: string(r.Bytes)},
		"logout": frame.Logout{ID: r.ID},
		"user":   frame.User{ID: r.ID, Name: string(r.Bytes)},
		"probe":  frame.Probe{Missed: r.Missed},
		"alive":  frame.Alive{},
		"raw":    frame.Raw{Code: r.Type, Payload: r.Bytes},
	}[r.Kind]
}

func TestVectors(t *testing.T) {
	vectors := wiretest.Load[row](t, "frame")
	for _, r := range vectors.Valid {
		wiretest.Equal(t, r.Wire, wiretest.Encode(t, r.frame()))
	}
	for _, r := range vectors.Decodable() {
		got, err := decode(t, r.Wire)
		wiretest.NoError(t, err)
		wiretest.Equal(t, r.frame(), got)
	}
	for _, r := range vectors.Invalid {
		_, err := decode(t, r.Wire)
		wiretest.Fails(t, err, r.Cause())
	}
}

// decode returns what Parse makes of b, having checked every other way to decode
// it against that, and that the result encodes to bytes that decode the same.
func decode(t wiretest.TB, b []byte) (frame.Frame, error) {
	t.Helper()
	input := slices.Clone(b)
	f, err := frame.Parse(input)
	wiretest.Scribble(input)

	unmarshals(t, b, f, frame.Data{Payload: []byte("old")})
	unmarshals(t, b, f, frame.Text{From: 9, To: 9, Body: "old"})
	unmarshals(t, b, f, frame.Login{Name: "old"})
	unmarshals(t, b, f, frame.Logout{ID: 9})
	unmarshals(t, b, f, frame.User{ID: 9, Name: "old"})
	unmarshals(t, b, f, frame.Probe{Missed: 9})
	unmarshals(t, b, f, frame.Alive{})
	unmarshals(t, b, f, frame.Raw{Code: 9, Payload: []byte("old")})

	data, isData := f.(frame.Data)
	raw, _ := f.(frame.Raw)
	view, ok := frame.ViewData(b)
	wiretest.Equal(t, isData, ok)
	wiretest.Equal(t, data.Payload, view)
	for _, payload := range [][]byte{view, data.Payload, raw.Payload} {
		wiretest.Clipped(t, payload)
	}
	if err != nil {
		wiretest.Cause(t, err)
		wiretest.Equal(t, nil, f)
		return nil, err
	}

	code, err := frame.TypeOf(b)
	wiretest.NoError(t, err)
	wiretest.Equal(t, f.Type(), code)
	wire := wiretest.Encode(t, f)
	wiretest.Clipped(t, wire)
	wiretest.Equal(t, b, append(wire, make([]byte, len(b)-len(wire))...))
	again, err := frame.Parse(wire)
	wiretest.NoError(t, err)
	wiretest.Equal(t, f, again)
	return f, nil
}

// unmarshals checks that b replaces old exactly when it parsed as old's type.
func unmarshals[F frame.Frame, P interface {
	*F
	encoding.BinaryUnmarshaler
}](t wiretest.TB, b []byte, parsed frame.Frame, old F) {
	t.Helper()
	got, input := old, slices.Clone(b)
	err := P(&got).UnmarshalBinary(input)
	wiretest.Scribble(input)
	want, ok := parsed.(F)
	if ok {
		wiretest.NoError(t, err)
	} else {
		wiretest.Cause(t, err)
		want = old
	}
	wiretest.Equal(t, want, got)
}

var builtIn = []frame.Type{0, 1, 10, 11, 20, 21}

func drawFrame(t *rapid.T, kinds ...string) frame.Frame {
	id := rapid.Map(rapid.Int8(), func(n int8) frame.ID { return frame.ID(n) })
	code := rapid.Map(rapid.Uint8Max(127), func(n uint8) frame.Type { return frame.Type(n) })
	return row{
		Kind:   rapid.SampledFrom(kinds).Draw(t, "kind"),
		Bytes:  wiretest.Bytes(frame.MaxTextLen).Draw(t, "bytes"),
		From:   id.Draw(t, "from"),
		To:     id.Draw(t, "to"),
		ID:     id.Draw(t, "id"),
		Missed: rapid.Uint8().Draw(t, "missed"),
		Type:   code.Filter(func(c frame.Type) bool { return !slices.Contains(builtIn, c) }).Draw(t, "code"),
	}.frame()
}

// sized are the kinds whose own bytes say where they end.
var sized = []string{"text", "login", "logout", "user", "probe"}

var properties = wiretest.Properties{
	"round trip": func(t *rapid.T) {
		want := drawFrame(t, append([]string{"data", "raw", "alive"}, sized...)...)
		got, err := decode(t, wiretest.Encode(t, want))
		wiretest.NoError(t, err)
		wiretest.Equal(t, want, got)
	},
	"only zeros may follow": func(t *rapid.T) {
		want := drawFrame(t, sized...)
		padding := rapid.IntRange(1, 40).Draw(t, "padding")
		wire := append(wiretest.Encode(t, want), make([]byte, padding)...)
		got, err := decode(t, wire)
		wiretest.NoError(t, err)
		wiretest.Equal(t, want, got)

		wire[len(wire)-rapid.IntRange(1, padding).Draw(t, "from end")] = rapid.ByteMin(1).Draw(t, "junk")
		_, err = decode(t, wire)
		wiretest.Fails(t, err, message.ErrMalformed)
	},
	"a prefix is truncated": func(t *rapid.T) {
		wire := wiretest.Encode(t, drawFrame(t, "text", "login", "logout", "user"))
		_, err := decode(t, wire[:len(wire)-rapid.IntRange(1, len(wire)).Draw(t, "cut")])
		wiretest.Fails(t, err, message.ErrTruncated)
	},
	"any bytes keep the laws": func(t *rapid.T) {
		code := rapid.SampledFrom(builtIn).Draw(t, "code")
		decode(t, append([]byte{byte(code)}, rapid.SliceOfN(rapid.ByteMax(3), 0, 8).Draw(t, "rest")...))
	},
}

func TestProperties(t *testing.T) { properties.Check(t) }
func FuzzProperties(f *testing.F) { properties.Fuzz(f) }

func FuzzParse(f *testing.F) {
	for _, seed := range wiretest.Seeds(f, "frame") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, b []byte) { decode(t, b) })
}

func TestTextLimit(t *testing.T) {
	carrying := func(s string) []frame.Frame {
		return []frame.Frame{frame.Text{Body: s}, frame.Login{Name: s}, frame.User{Name: s}}
	}
	for _, f := range carrying(strings.Repeat("你", 85)) {
		got, err := decode(t, wiretest.Encode(t, f))
		wiretest.NoError(t, err)
		wiretest.Equal(t, f, got)
	}
	for _, f := range slices.Concat(carrying(strings.Repeat("x", 256)), carrying(strings.Repeat("你", 86))) {
		wiretest.RefusesToEncode(t, f, message.ErrTooLarge)
		_, err := f.MarshalBinary()
		wiretest.Fails(t, err, message.ErrTooLarge)
	}
}

func TestRawTakesOnlyApplicationCodes(t *testing.T) {
	for code := range 256 {
		f := frame.Raw{Code: frame.Type(code), Payload: []byte{1, 0}}
		if code > 127 || slices.Contains(builtIn, f.Code) {
			wiretest.RefusesToEncode(t, f, message.ErrMalformed)
			continue
		}
		got, err := decode(t, wiretest.Encode(t, f))
		wiretest.NoError(t, err)
		wiretest.Equal[frame.Frame](t, f, got)
	}
}

func TestUserKind(t *testing.T) {
	for f, want := range map[frame.User]frame.UserKind{
		{ID: -1}:               frame.UserRefused,
		{ID: -1, Name: "full"}: frame.UserRefused,
		{ID: 0}:                frame.UserSelf,
		{ID: 0, Name: "tank"}:  frame.UserOther,
	} {
		wiretest.Equal(t, want, f.Kind())
	}
}

func TestString(t *testing.T) {
	for want, f := range map[string]frame.Frame{
		`data of 6 bytes`:                          frame.Data{Payload: []byte("secret")},
		`raw type 40 of 6 bytes`:                   frame.Raw{Code: 40, Payload: []byte("secret")},
		`text from 2 to everyone: "你好"`:            frame.Text{From: 2, To: frame.Everyone, Body: "你好"},
		`text from system to 5: "\x1b[2J\n\u202e"`: frame.Text{From: frame.System, To: 5, Body: "\x1b[2J\n\u202e"},
		`login as "a\"\xff"`:                       frame.Login{Name: "a\"\xff"},
		`logout of 3`:                              frame.Logout{ID: 3},
		`user refused`:                             frame.User{ID: -1},
		`user 3 is you`:                            frame.User{ID: 3},
		`user 4 is "\r"`:                           frame.User{ID: 4, Name: "\r"},
		`probe after 2 missed`:                     frame.Probe{Missed: 2},
		`alive`:                                    frame.Alive{},
	} {
		wiretest.Equal(t, want, f.String())
	}
	wiretest.Equal(t, "status type 22", frame.TypeStatus.String()+" "+frame.Type(22).String())
}

func TestErrorsSayWhatAndWhere(t *testing.T) {
	second := func(_ frame.Frame, err error) error { return err }
	encoding := func(f frame.Frame) error { _, err := f.MarshalBinary(); return err }
	for want, err := range map[string]error{
		"frame: type at byte 0: the datagram is empty":                         second(frame.Parse(nil)),
		"frame: type at byte 0: 255 is outside 0 to 127":                       second(frame.Parse([]byte{255})),
		"frame: login at byte 0: needs 9 bytes but the datagram has 4":         second(frame.Parse([]byte("\x0a\x07pw"))),
		"frame: login at byte 3: the 2 bytes after the frame are not all zero": second(frame.Parse([]byte("\x0a\x01apw"))),
		"frame: login at byte 0: found type 1, not 10":                         new(frame.Login).UnmarshalBinary([]byte{1}),
		"frame: status at byte 1: an answer has 1 byte, not 2":                 new(frame.Alive).UnmarshalBinary([]byte{20, 0}),
		"frame: raw at byte 0: code 10 belongs to the built-in login frame":    encoding(frame.Raw{Code: 10}),
		"frame: raw at byte 0: code 128 is outside 0 to 127":                   encoding(frame.Raw{Code: 128}),
		"frame: text at byte 0: length 300 is over the field's limit of 255":   encoding(frame.Text{Body: strings.Repeat("x", 300)}),
	} {
		var located *message.Error
		if !errors.As(err, &located) || located.Error() != want {
			t.Errorf("got error %v, want %s", err, want)
		}
	}
}

func TestAllocations(t *testing.T) {
	buf := make([]byte, 0, 512)
	for _, r := range wiretest.Load[row](t, "frame").Valid {
		f := r.frame()
		wiretest.Allocs(t, 0, func() {
			buf, _ = f.AppendBinary(buf[:0])
			frame.TypeOf(buf)
			frame.ViewData(buf)
		})
		wiretest.Allocs(t, 1, func() { f.MarshalBinary() })
		wiretest.Allocs(t, 2, func() { frame.Parse(buf) })
	}
}

func TestUserKindNames(t *testing.T) {
	for k, want := range map[frame.UserKind]string{frame.UserRefused: "refused", frame.UserSelf: "self", frame.UserOther: "other", 0: "kind 0"} {
		wiretest.Equal(t, want, k.String())
	}
}
