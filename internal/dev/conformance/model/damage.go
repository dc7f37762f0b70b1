package model

import (
	"slices"

	"github.com/gamewire/gamewire/message"
)

// traps are numbers, counts, text and extension fields that a decoder must look at twice.
var traps = [][]byte{
	{}, {0}, {1}, {2}, {9}, {0x7f}, {0xff}, {0x80, 0}, {0x81, 0x80, 0}, {0x80, 1}, {0x80, 2}, {0x81, 2}, {0x80, 0x80, 2}, {0x80, 0x80, 4},
	{0xff, 0xff, 0xff, 0xff}, {0, 0, 0, 0x80}, {0x80, 0, 0, 0},
	{0xfe, 0xff, 0xff, 0xff, 0x0f}, {0xff, 0xff, 0xff, 0xff, 0x07}, {0x80, 0x80, 0x80, 0x80, 0x08}, {0xff, 0xff, 0xff, 0xff, 0x0f}, {0x80, 0x80, 0x80, 0x80, 0x10}, {0xff, 0xfe, 0xff, 0xff, 0x0f},
	{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1}, {0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 2}, {0x7f, 0, 0, 0, 0, 0, 0, 0x7f},
	{2, 0xe4, 0xbd}, {3, 0xed, 0xa0, 0x80}, {2, 0xc0, 0x80},
	{2, 2, 1, 7}, {2, 3, 1, 7}, {99, 99, 2, 1, 2}, {99, 2, 2, 1, 2}, {99, 11, 9}, {99, 1, 0}, {99, 12, 0, 99, 12, 0}, {20, 13, 1, 0}, {0, 1, 1, 9},
	{99, 14, 0}, {99, 14, 1, 0xff},
}

// Damaged returns a content of type t that is probably wrong, or at least unusual.
//
// Damage at a random byte seldom gets past the length of a variant or a list. So this
// damages up to three parts while they are encoded, and the lengths around them stay right.
// Its maps are in any order and may repeat a key, its retired fields have values, and its lengths may pass their max.
func (d Drawer) Damaged(t *Type) []byte {
	d.Faulty, d.damaging = d.Pick(4) == 3, true
	v := d.Value(t)
	var parts, areas int
	counter := encoder{
		spoilBytes:  func(b []byte) []byte { parts++; return b },
		spoilFields: func(fields []message.Field) []message.Field { areas++; return fields },
	}
	if catch(func() { counter.content(t, v, "") }).Failed() {
		return d.Damaged(t) // no bytes can say this value
	}

	var spoiltParts, spoiltAreas []int
	for range OneOf(d, 1, 1, 1, 2, 3, 0) {
		switch d.Pick(4) {
		case 0:
			spoiltParts = append(spoiltParts, 0) // the whole content
		case 1:
			spoiltAreas = append(spoiltAreas, d.noise().IntN(areas))
		default:
			spoiltParts = append(spoiltParts, d.noise().IntN(parts))
		}
	}
	spoiler := encoder{
		spoilBytes: func(b []byte) []byte {
			parts--
			if slices.Contains(spoiltParts, parts) {
				return d.spoilBytes(b)
			}
			return b
		},
		spoilFields: func(fields []message.Field) []message.Field {
			areas--
			if slices.Contains(spoiltAreas, areas) {
				return d.spoilFields(fields)
			}
			return fields
		},
	}
	return spoiler.content(t, v, "")
}

func (d Drawer) spoilBytes(b []byte) []byte {
	at, trap := d.noise().IntN(len(b)+1), OneOf(d, traps...)
	switch damage := d.Pick(7); {
	case damage == 0:
		return b[:at]
	case damage == 1:
		return slices.Concat(b, trap)
	case damage == 2:
		return slices.Concat(b[:at], trap, b[at:])
	case damage == 3 && at < len(b):
		return slices.Concat(b[:at], []byte{b[at] + OneOf[byte](d, 1, 0xff, 0x80)}, b[at+1:])
	case damage == 4:
		return slices.Concat(b[:at], trap, b[at:], make([]byte, len(trap)))[:len(b)]
	}
	return trap
}

func (d Drawer) spoilFields(fields []message.Field) []message.Field {
	stranger := message.Field{ID: uint8(d.Pick(40)), Kind: OneOf(d, message.KindList, message.KindBytes, 0, 15), Value: OneOf(d, traps...)}
	if len(fields) == 0 {
		return []message.Field{stranger}
	}
	i := d.noise().IntN(len(fields))
	switch d.Pick(7) {
	case 0:
		return slices.Delete(fields, i, i+1)
	case 1:
		return fields[:i]
	case 2:
		return slices.Insert(fields, d.Pick(len(fields)+1), fields[i])
	case 3:
		return slices.Insert(fields, i, stranger)
	case 4:
		fields[i].Kind = message.Kind(d.Pick(16))
	case 5:
		fields[i].Value = d.spoilBytes(fields[i].Value)
	default:
		d.noise().Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	}
	return fields
}
