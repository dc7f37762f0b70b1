package typescript

import "github.com/gamewire/gamewire/internal/schema"

// What values take in V8 with 64-bit pointers, as in Node. Browsers compress
// pointers, and need about half as much.
const (
	slotMemory   = 8  // a property, or an element of an array
	numberMemory = 16 // a number that is too large to lie in its slot
	bigintMemory = 24
	objectMemory = 24
	arrayMemory  = 48
	dateMemory   = 112
	bytesMemory  = 208 // a Uint8Array and its ArrayBuffer
	mapMemory    = 184
	pairMemory   = 56 // in a map's table, which may be half empty

	// pastBudget is more than any budget, and keeps sizes from overflowing.
	pastBudget = 1 << 40
)

// memoryOf returns what every value of t takes outside its slot. Whatever makes the
// value charges this to the budget. Parts that depend on the input, such as a list's
// elements, are charged when they are read.
func (g *generator) memoryOf(t *schema.Type) int64 {
	switch t.Kind {
	case schema.KindInt32, schema.KindUint32, schema.KindFloat32, schema.KindFloat64, schema.KindDuration:
		return numberMemory
	case schema.KindInt64, schema.KindUint64:
		return bigintMemory
	case schema.KindTime:
		return dateMemory
	case schema.KindBytes:
		return bytesMemory + t.Length
	case schema.KindList:
		return arrayMemory
	case schema.KindArray:
		each := g.elementMemory(t.Elem)
		return arrayMemory + min(t.Length, pastBudget/each)*each
	case schema.KindMap:
		return mapMemory
	case schema.KindOptional:
		return g.memoryOf(t.Elem) - g.presenceMemory(t)
	case schema.KindStruct:
		return g.structMemory(t.Struct)
	}
	return 0
}

func (g *generator) structMemory(s *schema.Struct) int64 {
	if g.memory[s] == 0 {
		size := int64(objectMemory)
		for _, f := range s.AllFields() {
			size = min(size+slotMemory+g.memoryOf(f.Type), pastBudget)
		}
		g.memory[s] = size
	}
	return g.memory[s]
}

// presenceMemory returns what is charged when an optional turns out to be there. A
// number is so small that it is charged in advance, which saves a check.
func (g *generator) presenceMemory(optional *schema.Type) int64 {
	if size := g.memoryOf(optional.Elem); size > numberMemory {
		return size
	}
	return 0
}

// elementMemory returns what an element takes, slot included. An array of numbers
// holds them all in its slots.
func (g *generator) elementMemory(elem *schema.Type) int64 {
	size := g.memoryOf(elem)
	if size == numberMemory && elem.Kind != schema.KindOptional {
		size = 0
	}
	return slotMemory + size
}
