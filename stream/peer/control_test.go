package peer

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/digest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

type controlRow struct {
	wiretest.Row
	Flag, Version, Reason                     uint8
	ID, Stamp, RTT, Limit, Interval, Patience uint32
	SendLimit                                 uint32
	Route                                     message.Route
	Digest, Content                           wiretest.Hex
	Text                                      string
}

func (r controlRow) want() control {
	c := control{
		flag: r.Flag, version: r.Version, reason: reason(r.Reason), route: r.Route, id: r.ID, stamp: r.Stamp, rttMicros: r.RTT,
		sizeLimit: r.Limit, intervalMillis: r.Interval, patience: r.Patience, sendLimit: r.SendLimit, text: r.Text, content: r.Content,
	}
	if r.Name == "a longer welcome" {
		c.sendLimit = 9 // the vector's extra bytes are where this field is
	}
	copy(c.digest[:], r.Digest)
	if r.Flag == flagFingerprint {
		c.text, c.content = string(r.Content), nil
	}
	return c
}

var controlOptions = []cmp.Option{cmp.AllowUnexported(control{})}

func parseWire(wire []byte) (c control, err error) {
	m, err := stream.NewReader(bytes.NewReader(wire)).ReadMessage()
	if err == nil {
		err = c.parse(m)
	}
	return c, err
}

func TestControlVectors(t *testing.T) {
	vectors := wiretest.Load[controlRow](t, "control")
	for _, row := range vectors.Decodable() {
		got, err := parseWire(row.Wire)
		wiretest.NoError(t, err)
		wiretest.Equal(t, row.want(), got, controlOptions...)
	}
	for _, row := range vectors.Valid {
		c := row.want()
		wiretest.Equal(t, []byte(row.Wire), c.appendMessage([]byte{9})[1:])
	}
	for _, row := range vectors.Invalid {
		t.Run(row.Name, func(t *testing.T) {
			_, err := parseWire(row.Wire)
			wiretest.ErrorIs(t, err, row.Cause())
		})
	}
	hello, print := vectors.Valid[0].want(), vectors.Valid[2].want()
	wiretest.Equal(t, hello.digest, digest.Of(print.text))
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	long := control{flag: flagGoodbye, text: strings.Repeat("勇", 1000)}
	got, err := parseWire(long.appendMessage(nil))
	wiretest.NoError(t, err)
	wiretest.Equal(t, 1023, len(got.text))
	wiretest.Equal(t, true, utf8.ValidString(got.text))
}

// FuzzControl checks that whatever parses means the same once it is written again.
func FuzzControl(f *testing.F) {
	for _, seed := range wiretest.Seeds(f, "control") {
		f.Add(seed[1], seed[message.HeaderLen:])
	}
	f.Fuzz(func(t *testing.T, flag uint8, content []byte) {
		var first control
		if first.parse(message.Message{Flag: flag, Content: content}) != nil {
			return
		}
		second, err := parseWire(first.appendMessage(nil))
		wiretest.NoError(t, err)
		if flag != flagFingerprint {
			first.text = shorten(first.text)
		}
		wiretest.Equal(t, first, second, controlOptions...)
	})
}
