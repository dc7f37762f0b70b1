package model

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
)

// Drawer makes random values and damaged contents.
type Drawer struct {
	// Pick returns a number from 0 to n-1. Smaller numbers lead to simpler results,
	// so that a property test can shrink them.
	Pick func(n int) int
	// UTF8 keeps strings to valid UTF-8, as clients' strings are.
	UTF8 bool
	// Faulty lets some values be ones that cannot be encoded.
	Faulty bool

	damaging bool
	depth    int // of the variants and bodies around the current value
}

// Seeded returns a Drawer whose results depend only on seed.
func Seeded(seed uint64) Drawer { return Drawer{Pick: rand.New(rand.NewPCG(seed, 0)).IntN} }

// OneOf returns one of choices.
func OneOf[T any](d Drawer, choices ...T) T { return choices[d.Pick(len(choices))] }

// noise makes many random bits from one pick.
func (d Drawer) noise() *rand.Rand { return rand.New(rand.NewPCG(uint64(d.Pick(1<<30)), 0)) }

// fault reports whether the value at hand should be one that cannot be encoded.
func (d Drawer) fault() bool { return d.Faulty && d.Pick(8) == 7 }

// A value that can contain itself is zero within this many variants and bodies. To keep values
// small, half of all drawn bodies are zero too, and in a sample a body counts twice.
const deepest = 3

// Value returns a value of type t. Its maps are in no order.
func (d Drawer) Value(t *Type) (v Value) {
	if t.isContent() {
		d.depth++
	}
	if d.depth > deepest || t.body && d.Pick(2) == 0 {
		return t.Zero()
	}
	switch t.Kind {
	case Bool:
		v.Bits = uint64(d.Pick(2))
	case Integer, Duration:
		v.Bits = t.narrow(d.integer())
		if t.Native && bits.UintSize == 64 && d.fault() {
			v = signed(OneOf[int64](d, 1<<32, math.MinInt32-1, 1<<40))
			if t.Signed && v.Bits == 1<<32 {
				v.Bits = 1 << 31
			}
		}
	case Float:
		return d.float(t)
	case Time:
		if d.fault() {
			return signed(OneOf(d, firstTime-1, lastTime+1, 1<<62))
		}
		return signed(OneOf(d, 0, -1, firstTime, lastTime, int64(d.integer())%-firstTime, 1_800_000_000_000_000+int64(d.Pick(1<<30))))
	case String, Bytes, ByteArray:
		v.Text = d.text(t)
	case Slice, Array, Struct:
		n := t.Len + len(t.Fields)
		if t.Kind == Slice {
			n = d.length(t)
		}
		for i := range n {
			item := t.itemType(i).Zero()
			if !t.isRetired(i) || d.damaging {
				item = d.Value(t.itemType(i))
			}
			v.Items = append(v.Items, item)
		}
	case Map:
		seen := map[mapKey]bool{}
		for range d.length(t) {
			key := d.Value(t.Key)
			if d.damaging && len(v.Items) > 0 && d.Pick(16) == 15 {
				key = v.Items[0]
			} else if seen[key.asKey()] {
				continue
			}
			v.Items, seen[key.asKey()] = append(v.Items, key, d.Value(t.Elem)), true
		}
	case Pointer:
		if d.Pick(3) > 0 {
			v.Items = []Value{d.Value(t.Elem)}
		}
	case Union:
		if i := d.Pick(len(t.Variants) + 1); i > 0 {
			return Value{Bits: uint64(t.Variants[i-1].Number), Items: []Value{d.Value(t.Variants[i-1].Type)}}
		}
	}
	return v
}

// integer favours the edges of every width, fixed or varint, with either sign.
func (d Drawer) integer() uint64 {
	edge := uint64(1) << OneOf(d, 0, 6, 7, 8, 13, 14, 15, 16, 21, 27, 28, 31, 32, 35, 49, 53, 56, 62, 63)
	return OneOf(d, edge-1, edge, -edge, -edge-1, d.noise().Uint64(), d.noise().Uint64()%edge)
}

func (d Drawer) float(t *Type) Value {
	if t.encoding != "step" {
		// The first two of each width are a signalling and a quiet NaN.
		if t.Bits == 32 {
			return Value{Bits: uint64(OneOf(d, 0, 0x7f800001, 0xffc00000, 0x80000000, 0x7f800000, d.noise().Uint32(), d.noise().Uint32()))}
		}
		return Value{Bits: OneOf(d, 0, 0x7ff00000_00000001, 0xfff80000_00000000, 1<<63, 0xfff<<52, d.noise().Uint64(), d.noise().Uint64())}
	}
	if d.fault() {
		return t.ofFloat(t.step * OneOf(d, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxInt32+0.5, math.MinInt32-0.75, 1e12))
	}
	// Halves are where a different rounding would show. A float32 near the ends of
	// int32 would round past them.
	steps := float64(int32(d.integer()))
	if t.Bits == 32 {
		steps = math.Trunc(steps * 0.99)
	}
	return t.ofFloat(t.step * max(min(steps+OneOf(d, 0, 0.5, -0.5, 0.49999999999999994, d.noise().Float64()), math.MaxInt32), math.MinInt32))
}

// length keeps most lists short, and sometimes takes small elements to the edges
// of one-byte counts.
func (d Drawer) length(t *Type) int {
	n := d.Pick(4)
	if small := t.Elem == nil || t.Elem.Kind <= Duration; small && d.Pick(4) == 3 {
		n = d.Pick(40)
		if d.Pick(4) == 3 {
			n = OneOf(d, 127, 128, 255, 256)
		}
	}
	if limit := t.limit(); limit <= 255 && d.fault() {
		return limit + 1
	}
	return min(n, t.limit())
}

func (d Drawer) text(t *Type) string {
	n := t.Len
	if t.Kind != ByteArray {
		n = d.length(t)
	}
	// U+FF5E and the emoji sort one way in UTF-8 and the other way in UTF-16.
	letters := OneOf(d, []string{"a", "b", "Z", " "}, []string{"a", "\x00", "\x7f", "é", "部", "\ufeff", "\uff5e", "\ufffd", "😀"}, nil)
	if letters == nil && t.Kind == String && d.UTF8 {
		letters = []string{"屋"}
	}
	noise, text := d.noise(), make([]byte, 0, n)
	for len(text) < n {
		if letters == nil {
			text = append(text, byte(noise.Uint32()))
		} else if letter := letters[noise.IntN(len(letters))]; len(text)+len(letter) <= n {
			text = append(text, letter...)
		} else {
			text = append(text, '.')
		}
	}
	if slices.Contains([]string{"fixed", "cstring"}, t.count) && !d.fault() {
		return strings.ReplaceAll(string(text), "\x00", "0")
	}
	return string(text)
}

// Sample returns a small value with something in every slice, map, pointer and union.
// Successive elements hold successive variants.
func (t *Type) Sample() Value { return t.sample(0, 0) }

func (t *Type) sample(place, depth int) Value {
	v := t.Zero()
	if t.isContent() {
		depth++
	}
	if t.body {
		depth++
	}
	if depth > deepest {
		return v
	}
	switch t.Kind {
	case Bool:
		v.Bits = 1
	case Integer, Duration, Time:
		v.Bits = uint64(100 + place)
	case Float:
		return t.ofFloat(2)
	case String, Bytes:
		v.Text = strings.Repeat(string(rune('a'+place)), min(3, t.limit()))
	case Slice:
		v.Items = make([]Value, min(2, t.limit()))
	case Map:
		v.Items = make([]Value, 2*min(2, t.limit()))
	case Pointer:
		return Value{Items: []Value{t.Elem.sample(place, depth)}}
	case Union:
		variant := t.Variants[place%len(t.Variants)]
		return Value{Bits: uint64(variant.Number), Items: []Value{variant.Type.sample(place, depth)}}
	}
	for i := range v.Items {
		if !t.isRetired(i) {
			v.Items[i] = t.itemType(i).sample((place+i)%26, depth)
		}
		if t.Kind == Map && t.Key.Kind == ByteArray && i%2 == 0 {
			v.Items[i].Text = strings.Repeat(string(rune('a'+i)), t.Key.Len)
		}
	}
	return v
}
