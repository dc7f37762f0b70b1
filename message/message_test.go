package message_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

func TestMessageVectors(t *testing.T) {
	vectors := wiretest.Load[wiretest.StreamRow](t, "stream")
	for _, row := range vectors.Valid {
		var wire []byte
		for _, m := range row.Want() {
			wire = append(wire, wiretest.Encode(t, m)...)
		}
		wiretest.Equal(t, row.Wire, wire)

		var got message.Message
		switch err := got.UnmarshalBinary(row.Wire); len(row.Messages) {
		case 0:
			wiretest.Fails(t, err, message.ErrTruncated)
		case 1:
			wiretest.NoError(t, err)
			wiretest.Equal(t, row.Want()[0], got)
		default:
			wiretest.Fails(t, err, message.ErrMalformed)
		}
	}
	for _, row := range vectors.Invalid {
		got := message.Message{Class: 9}
		wiretest.Fails(t, got.UnmarshalBinary(row.Wire), row.Cause())
		wiretest.Equal(t, message.Message{Class: 9}, got)
	}
}

func TestMessageLimit(t *testing.T) {
	content := make([]byte, message.DefaultMaxSize+1)
	wiretest.RefusesToEncode(t, message.Message{Content: content}, message.ErrTooLarge)
	wiretest.NoError(t, new(message.Message).UnmarshalBinary(wiretest.Encode(t, message.Message{Content: content[1:]})))
}

func messageRoundTrip(t *rapid.T) {
	want := wiretest.Messages(300).Draw(t, "message")
	wire := wiretest.Encode(t, want)
	var got message.Message
	wiretest.NoError(t, got.UnmarshalBinary(wire))
	wiretest.Scribble(wire)
	wiretest.Equal(t, want, got)
	wiretest.Clipped(t, got.Content)

	clone := got.Clone()
	wiretest.Scribble(got.Content)
	wiretest.Equal(t, want, clone)
	wiretest.Clipped(t, clone.Content)
}

// FuzzUnmarshal gives the same bytes to Message and to Extensions.
func FuzzUnmarshal(f *testing.F) {
	for _, wire := range append(wiretest.Seeds(f, "stream"), wiretest.Seeds(f, "extensions")...) {
		f.Add(wire)
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		var m message.Message
		if err := m.UnmarshalBinary(wire); err != nil {
			wiretest.Cause(t, err)
		} else {
			wiretest.Equal(t, wire, wiretest.Encode(t, m))
		}
		var e, again message.Extensions
		if err := e.UnmarshalBinary(wire); err != nil {
			wiretest.Cause(t, err)
			return
		}
		wiretest.NoError(t, again.UnmarshalBinary(wiretest.Encode(t, e)))
		wiretest.Equal(t, e, again)
		last := -1
		for field := range e.All() {
			if int(field.ID) <= last || !message.NewKey[bool](field.ID).Has(e) {
				t.Fatalf("field %d after %d is out of order or not found", field.ID, last)
			}
			last = int(field.ID)
		}
	})
}
