package shapes

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/other"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	msg "github.com/gamewire/gamewire/message"
)

// atLimits gives each limited field the most that it holds, plus over.
func atLimits(over int) map[string]model.Codec {
	text := func(limit int) string { return strings.Repeat("x", limit+over) }
	table := map[uint16]bool{}
	for key := range 255 + over {
		table[uint16(key)] = true
	}
	title := text(20)
	return map[string]model.Codec{
		"Texts.Short":           &Texts{Short: text(255)},
		"Texts.Medium":          &Texts{Plain: "abc", Medium: text(65535)},
		"Texts.Fixed":           &Texts{Fixed: text(20)},
		"Texts.Tag":             &Texts{Tag: Name("部" + text(1))},
		"Texts.Bytes8":          &Texts{Bytes8: make(Blob, 255+over)},
		"Texts.Bytes16":         &Texts{Bytes16: make([]byte, 65535+over)},
		"Lists.Teams":           &Lists{Teams: make([]other.Team, 255+over)},
		"Lists.Path":            &Lists{Levels: Levels{1}, Path: make([]other.Vec, 65535+over)},
		"Lists.Badges[1].Title": &Lists{Badges: []other.Badge{{}, {Title: text(255)}}},

		"BigEndian.Text":  &BigEndian{Text: text(65535)},
		"Limits.Text":     &Limits{Text: "部" + text(2)},
		"Limits.Bytes":    &Limits{Bytes: make([]byte, 130+over)},
		"Limits.Small":    &Limits{Small: table},
		"Limits.CLimited": &Limits{CLimited: Name(text(4))},
		"Steps.Exact":     &Steps{Exact: (1<<31 - 1 + float64(over)) / 4},
		"Scalars.Log[0]":  &Scalars{Log: []time.Time{time.Date(9999+over, 12, 31, 23, 59, 59, 999e6, time.UTC)}},
		"Optionals.Text":  &Optionals{Moods: []Mood{1}, Text: text(6)},

		"Unions.Slots[1].Scroll.Text":        &Unions{Slots: map[uint8]Item{9: &Scroll{Text: text(200)}, 3: Junk{}}},
		"Realm.Event.Raid.Leader":            &Realm{Event: Raid{Raiders: []Member{{}}, Leader: text(8)}},
		"Realm.Markets[0].Citizens[1].Title": &Realm{Markets: map[string]Town{"": {Citizens: []Citizen{{}, {Title: &title}}}}},
	}
}

func TestEncodingLimits(t *testing.T) {
	for _, v := range atLimits(0) {
		m := modelOf(v)
		wiretest.NoError(t, m.CheckEncoding(m.ValueOf(v)))
		wiretest.NoError(t, m.CheckDecoding(m.New(m.Zero()), wiretest.Encode(t, v)))
	}
	for field, v := range atLimits(1) {
		wiretest.RefusesToEncode(t, v, msg.ErrTooLarge)
		_, err := v.MarshalBinary()
		wiretest.Equal(t, field, model.FaultOf(err).Field)
		_, want := modelOf(v).Encode(modelOf(v).ValueOf(v))
		wiretest.Equal(t, want, model.FaultOf(err))
	}
}

// Shared strings make a value whose size passes 32 bits in little memory.
func TestNoMessageHolds2GiB(t *testing.T) {
	for _, n := range []int{2048, 4097} {
		words := slices.Repeat([]string{strings.Repeat("x", 1<<20)}, n)
		wiretest.RefusesToEncode(t, &Lists{Words: [][]string{words}}, msg.ErrTooLarge)
		wiretest.RefusesToEncode(t, &Hungry{Shelves: []Shelf{{Notes: words}}}, msg.ErrTooLarge)
	}
}
