package message_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/dev/wiretest/game"
	"github.com/gamewire/gamewire/internal/fingerprint"
	"github.com/gamewire/gamewire/message"
)

func ExampleHandle() {
	var mux message.Mux[string]
	message.Handle(&mux, func(player string, say game.Say) error {
		fmt.Printf("%s says %q\n", player, say.Text)
		return nil
	})

	mux.Dispatch("knight", message.Message{Class: 3, Flag: 1, Content: []byte("\x02hi")})
	fmt.Println(mux.Dispatch("knight", message.Message{Class: 3, Flag: 1, Content: []byte("\x02h")}))
	// Output:
	// knight says "hi"
	// message: Say.Text at byte 0: count 2 needs 2 bytes but only 1 are left
}

func TestHandlersOwnTheirValues(t *testing.T) {
	var mux message.Mux[*[]game.Path]
	stop := errors.New("stop")
	message.Handle(&mux, func(kept *[]game.Path, path game.Path) error {
		*kept = append(*kept, path)
		return stop
	})
	sent := []game.Path{{Points: []game.Point{{X: 1}, {X: 2}}, Run: true}, {Points: []game.Point{{X: 3}}}}
	var kept []game.Path
	for _, path := range sent {
		m := message.Message{Class: 2, Flag: 1, Content: wiretest.Encode(t, path)}
		wiretest.ErrorIs(t, mux.Dispatch(&kept, m), stop)
		wiretest.Scribble(m.Content)
	}
	var located *message.Error
	wiretest.Equal(t, true, errors.As(mux.Dispatch(&kept, message.Message{Class: 2, Flag: 1, Content: []byte{1, 0, 0x80}}), &located))
	wiretest.Equal(t, "Path.Points[0].Y", located.Field)
	wiretest.Equal(t, sent, kept)

	kept = make([]game.Path, 0, 100)
	empty := message.Message{Class: 2, Flag: 1, Content: []byte{0}}
	wiretest.Allocs(t, 0, func() { mux.Dispatch(&kept, empty) })
}

func TestTypedRoutesAreRefusedLikeOthers(t *testing.T) {
	var mux message.Mux[int]
	panicOf := func(h func(int, game.Say) error) (value string) {
		defer func() { value = fmt.Sprint(recover()) }()
		message.Handle(&mux, h)
		return ""
	}
	ignore := func(int, game.Say) error { return nil }
	wiretest.Equal(t, "message: nil handler for class 3, flag 1", panicOf(nil))
	wiretest.Equal(t, "<nil>", panicOf(ignore))
	wiretest.Equal(t, "message: second handler for class 3, flag 1", panicOf(ignore))
}

func TestCheckOfFingerprints(t *testing.T) {
	ours := game.Protocol.Fingerprint
	wiretest.NoError(t, game.Protocol.Check(ours))
	// With any one bit changed, it must be unreadable, name a message, or only lack
	// a part that the two had in common.
	said := map[string]bool{}
	for i := range 8 * len(ours) {
		theirs := []byte(ours)
		theirs[i/8] ^= 1 << (i % 8)
		if err := game.Protocol.Check(string(theirs)); errors.Is(err, message.ErrIncompatible) {
			said[strings.TrimPrefix(err.Error(), "message: incompatible protocol")] = true
		} else if err != nil {
			wiretest.Cause(t, err)
		}
	}
	want := map[string]bool{"": true}
	for route, name := range game.Protocol.Names {
		want[": the two sides declare "+name+" differently"] = true
		want[": the two sides give "+name+" different Classes or Flags"] = true
		want[fmt.Sprintf(": %s has Class %d and Flag %d on one side, and another message has them on the other; "+
			"give a new message an unused Flag, or put //wire:was OldName above one that was only renamed", name, route.Class, route.Flag)] = true
	}
	wiretest.Equal(t, want, said)
}

func TestCheckSaysWhatDiffers(t *testing.T) {
	// leadingTo returns a fingerprint in which the keys lead to a part with that tag.
	leadingTo := func(tag uint32, keys []uint64) string {
		var b fingerprint.Builder
		part := b.Add(fingerprint.Part{Tags: []uint32{tag}})
		for _, key := range slices.Backward(keys) {
			part = b.Add(fingerprint.Part{Tags: []uint32{0}, Links: []fingerprint.Link{{Key: key, Part: part}}})
		}
		return b.String()
	}
	buy := fingerprint.RouteKey(4, 2)
	for want, keys := range map[string][]uint64{
		"as the reply of Buy; give a new reply a new call, or put //wire:was":                    {buy, fingerprint.ReplyNamesKey},
		"as variant 7 of a union in Buy; give a new variant an unused number, or put //wire:was": {buy, 0, fingerprint.NamesOfKey(7)},
		"a constant in Buy; keep each constant's value, or put //wire:was":                       {buy, 0, fingerprint.ConstantsKey, fingerprint.NameKey("3")},
		"give a renamed message different Classes or Flags":                                      {fingerprint.AnyNameKey("Purchase")},
		"declare a message differently":                                                          {buy + 1},
	} {
		ours := message.Protocol{Fingerprint: leadingTo(1, keys), Names: map[message.Route]string{{Class: 4, Flag: 2}: "Buy"}}
		err := ours.Check(leadingTo(2, keys))
		if !errors.Is(err, message.ErrIncompatible) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
