package csharp

import (
	"math"

	"github.com/gamewire/gamewire/internal/schema"
)

// What objects take on 64 bits, on .NET or Mono, whichever is more.
const (
	referenceSize = 8
	objectHeader  = 16
	arrayOverhead = 40 // Reader.ArrayOverhead in the runtime
	listObject    = 32
	mapObject     = 112
)

// footprint is the memory of a C# value, for the reader's budget.
type footprint struct {
	size, align int64 // of the variable
	heap        int64 // of the objects that its zero value refers to

	varies    bool // some values refer to more than the zero value does
	hasSpares bool // a list or a map within it can keep more than the value needs
}

// total is what one more element of this type costs.
func (f footprint) total() int64 { return saturate(f.size + f.heap) }

// saturate keeps a size small enough that a product of two cannot overflow.
func saturate(size int64) int64 { return min(size, math.MaxInt32) }

func roundUp(size, align int64) int64 { return (size + align - 1) / align * align }

func reference(heap int64, varies, hasSpares bool) footprint {
	return footprint{referenceSize, referenceSize, saturate(heap), varies, hasSpares}
}

// boxed returns the footprint of a class with those fields. Any class may be a
// message, which has one more field if its memory varies.
func (f footprint) boxed() footprint {
	size := objectHeader + roundUp(f.size, referenceSize)
	if f.varies {
		size += 8
	}
	return reference(size+f.heap, f.varies, f.hasSpares)
}

// fieldsFootprint lays s's fields out in order. A runtime may pack them tighter.
func (g *generator) fieldsFootprint(s *schema.Struct) footprint {
	all := footprint{align: 1}
	for _, field := range s.AllFields() {
		f := g.footprintOf(field.Type)
		all = footprint{
			roundUp(all.size, f.align) + f.size, max(all.align, f.align), saturate(all.heap + f.heap),
			all.varies || f.varies, all.hasSpares || f.hasSpares,
		}
	}
	all.size = roundUp(max(all.size, 1), all.align)
	return all
}

func (g *generator) footprintOf(t *schema.Type) footprint {
	switch {
	case isNumber(t):
		return footprint{size: t.Kind.Width(), align: t.Kind.Width()}
	case isArray(t):
		elem := g.footprintOf(elementOf(t))
		return reference(arrayOverhead+t.Length*elem.total(), elem.varies, elem.hasSpares)
	}
	switch t.Kind {
	case schema.KindString:
		return reference(0, true, false)
	case schema.KindList, schema.KindBytes:
		return reference(listObject, true, true)
	case schema.KindMap:
		return reference(mapObject, true, true)
	case schema.KindStruct:
		return g.classes[t.Struct.Name].footprint
	case schema.KindOptional:
		elem := g.footprintOf(t.Elem)
		if g.isValue(t.Elem) {
			return footprint{size: elem.align + elem.size, align: elem.align}
		}
		return reference(0, true, elem.hasSpares)
	case schema.KindUnion:
		hasSpares := false
		for _, v := range t.Union.Variants {
			hasSpares = hasSpares || g.classes[v.Struct.Name].hasSpares
		}
		return reference(0, true, hasSpares)
	}
	g.unknown(t)
	return reference(0, false, false)
}

// mapMemory returns what a map's tables take for each place in them, and what a
// reader charges for each pair and for having any.
//
// A place is a bucket, an entry with a hash code and a link, and a pair to reuse. The
// number of places is a prime, which is at most a quarter and three more than the count.
func (g *generator) mapMemory(t *schema.Type) (place, perPair, once int64) {
	key, value := g.footprintOf(t.Key), g.footprintOf(t.Elem)
	align := max(key.align, value.align, 4)
	place = 4 + 8 + 2*(roundUp(key.size, align)+roundUp(value.size, align))
	return place, saturate(place + place/4 + value.heap), 3*place + 2*arrayOverhead
}
