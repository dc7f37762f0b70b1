package control

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

type controlRow struct {
	wiretest.Row
	Flag, Version, Reason                     uint8
	ID, Stamp, RTT, Limit, Interval, Patience uint32
	SendLimit                                 uint32
	Features, Window, Received                uint32
	HasReceived                               bool
	Credentials                               string
	Secret                                    wiretest.Hex
	Clock                                     float64
	Port, Seq, Order, Input                   uint32
	Keys, URL, Hash                           string
	Up                                        uint8
	Token                                     wiretest.Hex
	Route                                     message.Route
	Digest, Content                           wiretest.Hex
	Text                                      string
}

func (r controlRow) want() Message {
	c := Message{
		Flag: r.Flag, Version: r.Version, Reason: Reason(r.Reason), Route: r.Route, ID: r.ID, Stamp: r.Stamp, RoundTripMicros: r.RTT,
		SizeLimit: r.Limit, IntervalMillis: r.Interval, Patience: r.Patience, SendLimit: r.SendLimit, Text: r.Text, Content: r.Content,
		Features: r.Features, Credentials: r.Credentials, WindowMillis: r.Window, Received: r.Received, HasReceived: r.HasReceived,
		Clock: r.Clock, Port: r.Port, Seq: r.Seq, Order: r.Order, LastInput: r.Input, Keys: r.Keys, URL: r.URL, CertificateHash: r.Hash, Up: r.Up,
	}
	copy(c.Token[:], r.Token)
	copy(c.Secret[:], r.Secret)
	// These vectors' extra bytes are where later fields are.
	switch r.Name {
	case "a later hello":
		c.Features = 0x65726f6d
	case "a longer welcome":
		c.SendLimit = 9
	case "a longer ping":
		c.Received, c.HasReceived = 7, true
	}
	copy(c.Digest[:], r.Digest)
	if r.Flag == Fingerprint {
		c.Fingerprint, c.Content = string(r.Content), nil
	}
	if r.Flag == Ack {
		c.Seq, c.ID = r.ID, 0
	}
	return c
}

func parseWire(wire []byte) (Message, error) {
	m, err := stream.NewReader(bytes.NewReader(wire)).ReadMessage()
	if err != nil {
		return Message{}, err
	}
	return Parse(m.Flag, m.Content)
}

func TestControlVectors(t *testing.T) {
	vectors, later := wiretest.Load[controlRow](t, "control"), wiretest.Load[controlRow](t, "control-3")
	vectors.Valid = append(vectors.Valid, later.Valid...)
	vectors.Invalid = append(vectors.Invalid, later.Invalid...)
	for _, row := range vectors.Decodable() {
		got, err := parseWire(row.Wire)
		wiretest.NoError(t, err)
		wiretest.Equal(t, row.want(), got)
	}
	for _, row := range vectors.Valid {
		c := row.want()
		wiretest.Equal(t, []byte(row.Wire), c.Append([]byte{9})[1:])
	}
	for _, row := range vectors.Invalid {
		t.Run(row.Name, func(t *testing.T) {
			_, err := parseWire(row.Wire)
			wiretest.ErrorIs(t, err, row.Cause())
		})
	}
	hello, print := vectors.Valid[0].want(), vectors.Valid[2].want()
	wiretest.Equal(t, hello.Digest, Digest(print.Fingerprint))
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	long := Message{Flag: Goodbye, Text: strings.Repeat("勇", 1000)}
	got, err := parseWire(long.Append(nil))
	wiretest.NoError(t, err)
	wiretest.Equal(t, 1023, len(got.Text))
	wiretest.Equal(t, true, utf8.ValidString(got.Text))
}

// FuzzControl checks that whatever parses means the same once it is written again.
func FuzzControl(f *testing.F) {
	for _, seed := range append(wiretest.Seeds(f, "control"), wiretest.Seeds(f, "control-3")...) {
		f.Add(seed[1], seed[message.HeaderLen:])
	}
	f.Fuzz(func(t *testing.T, flag uint8, content []byte) {
		first, err := Parse(flag, content)
		if err != nil {
			return
		}
		second, err := parseWire(first.Append(nil))
		wiretest.NoError(t, err)
		if len(first.Text) > maxTextLen {
			first.Text = strings.ToValidUTF8(first.Text[:maxTextLen], "")
		}
		wiretest.Equal(t, first, second)
	})
}

func TestDescribe(t *testing.T) {
	welcome := Describe(Welcome)
	wiretest.Equal(t, "Welcome", welcome.Name)
	wiretest.Equal(t, Field{Name: "Version", Kind: KindUint8}, welcome.Parts[0][0])
	wiretest.Equal(t, []Field{{Name: "SendLimit", Kind: KindUint32}}, welcome.Parts[1])
	wiretest.Equal(t, Layout{}, Describe(200))
}
