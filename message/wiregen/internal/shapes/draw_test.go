package shapes

import (
	"reflect"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/wiretest"
)

// lengths lie around the edges of one-byte counts.
var lengths = rapid.OneOf(rapid.IntRange(0, 4), rapid.IntRange(0, 20), rapid.SampledFrom([]int{127, 128, 255, 256}))

// A drawer makes values that can be encoded.
type drawer struct {
	*rapid.T
	utf8Only bool
}

func (d drawer) valueOf(t reflect.Type) reflect.Value {
	v := zero(t)
	d.fill(member{Value: v})
	return v
}

func (d drawer) length(v member) int {
	n := lengths.Draw(d.T, "length")
	switch v.option {
	case "len8":
		return min(n, 255)
	case "fixed":
		return min(n, v.number)
	}
	return n
}

func (d drawer) noise(n int) []byte { return wiretest.Noise(rapid.Uint64().Draw(d.T, "seed"), n) }

func (d drawer) fill(v member) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(d.T, "bool"))
	case reflect.String:
		s := string(d.noise(d.length(v)))
		if d.utf8Only {
			s = strings.ToValidUTF8(s, "?")
			if sample := "\ufeff部屋😀"; len(s) > len(sample) {
				s = sample + strings.ToValidUTF8(s[len(sample):], "?")
			}
		}
		if v.option == "fixed" {
			s = strings.ReplaceAll(s, "\x00", "0")
		}
		v.SetString(s)
	case reflect.Pointer:
		if rapid.Bool().Draw(d.T, "present") {
			v.Set(d.valueOf(v.Type().Elem()).Addr())
		}
	case reflect.Slice:
		n := d.length(v)
		if v.Type().Elem().Size() > 4 {
			n %= 4
		}
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		fallthrough
	case reflect.Array:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			copy(v.Bytes(), d.noise(v.Len()))
			return
		}
		for i := range v.Len() {
			d.fill(member{Value: v.Index(i)})
		}
	case reflect.Struct:
		for _, m := range slices.Concat(members(v.Value)) {
			d.fill(m)
		}
	default:
		d.number(v.Value)
	}
}

// number draws any bits, among them those of quiet and signalling NaNs.
func (d drawer) number(v reflect.Value) {
	bits := rapid.OneOf(rapid.Uint64(), rapid.SampledFrom([]uint64{0x7ff00000_7f800001, 0xfff80000_ffc00000, 0x80000000_80008080})).Draw(d.T, "bits")
	switch v.Type().Size() {
	case 1:
		*as[uint8](v) = uint8(bits)
	case 2:
		*as[uint16](v) = uint16(bits)
	case 4:
		*as[uint32](v) = uint32(bits)
	default:
		*as[uint64](v) = bits
	}
}

// traps are counts, and starts of extension fields, that a decoder must look at twice.
var traps = [][]byte{
	{0xff}, {0x80, 0}, {0xff, 0xff, 0xff, 0xff, 0x07}, {0x80, 0x80, 0x80, 0x80, 0x08}, {0x80, 0x80, 0x80, 0x80, 0x10}, {0xff, 0xff, 0xff, 0xff},
	{2, 2, 1, 7}, {2, 3, 1, 7}, {99, 99, 2, 1, 2}, {99, 2, 2, 1, 2}, {99, 11, 9}, {99, 1, 0}, {99, 12, 0, 99, 12, 0}, {20, 13, 1, 0}, {0, 1, 1, 9},
}

// damaged returns data cut short, changed or lengthened.
func (d drawer) damaged(data []byte) []byte {
	// The remainder evens out rapid's liking for small numbers.
	at := int(rapid.Uint32().Draw(d.T, "at")*2654435761>>8) % (len(data) + 1)
	trap := rapid.SampledFrom(traps).Draw(d.T, "trap")
	switch rapid.IntRange(0, 3).Draw(d.T, "damage") {
	case 0:
		return data[:at:at]
	case 1:
		return slices.Concat(data[:at], trap, data[at:])
	case 2:
		return slices.Concat(trap, data)
	}
	return slices.Concat(data, trap)
}
