package golang

import (
	"slices"

	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/internal/schema"
)

// traits are the properties of a type that decide which Go code it needs.
type traits struct {
	checked bool // the measuring pass has to check a value, even if its size is fixed
	encoder bool // it has a map, an extension list or a depth to count, and so needs a wire.Encoder
	memory  bool // a decoded value can point to other memory
	// expansion bounds the memory budget that a value uses for each byte of its encoding.
	expansion int64
}

func (a traits) and(b traits) traits {
	return traits{a.checked || b.checked, a.encoder || b.encoder, a.memory || b.memory, max(a.expansion, b.expansion)}
}

// maxExpansion leaves a decoder no budget for the unused capacity of reused slices.
const maxExpansion = 1 << 30

// facts caches the traits of structs, since the number of paths to one can be exponential.
type facts struct{ contents map[*schema.Struct]traits }

func newFacts() *facts { return &facts{map[*schema.Struct]traits{}} }

func (f *facts) traitsOf(t *schema.Type) traits {
	// holding returns the traits of a value that allocates cost bytes for each input bytes
	// of its encoding, to hold something with the traits inner.
	holding := func(inner traits, cost, input int64) traits {
		inner.memory, inner.expansion = true, min(inner.expansion+cost/input+1, maxExpansion)
		return inner
	}
	switch t.Kind {
	case schema.KindStruct:
		if t.IsBody() {
			return f.contentTraits(t.Struct).and(traits{encoder: true})
		}
		// A nested struct's extensions all go to lists.
		return f.contentTraits(t.Struct).and(traits{checked: t.Grown, encoder: t.Grown})
	case schema.KindArray:
		if t.Length == 0 {
			return traits{}
		}
		return f.traitsOf(t.Elem)
	case schema.KindList:
		// The allocation's fixed overhead goes with the count's byte, not with an element.
		overhead := budget.Allocation(0)
		return holding(f.traitsOf(t.Elem), t.Elem.Go.Size*5/4+1, t.Elem.MinSize).and(traits{expansion: overhead})
	case schema.KindMap:
		return holding(f.traitsOf(t.Elem).and(traits{encoder: true}), budget.Map(1, pairSize(t)), t.ElemMinSize())
	case schema.KindOptional:
		return holding(f.traitsOf(t.Elem), budget.Allocation(t.Elem.Go.Size), 1+t.Elem.MinSize)
	case schema.KindUnion:
		all := traits{memory: true, encoder: t.Union.Counted}
		for _, v := range t.Union.Variants {
			all = all.and(holding(f.contentTraits(v.Struct), budget.Variable(v.Struct.Go.Size), 2+v.Struct.MinSize))
		}
		return all
	case schema.KindString:
		return traits{checked: true, memory: true}
	case schema.KindBytes:
		if t.Count != schema.CountFixed {
			return traits{memory: true, expansion: budget.Allocation(1)}
		}
	}
	return traits{checked: t.Go.Native || t.Kind == schema.KindTime}
}

// contentTraits is for a struct as a message or a variant.
func (f *facts) contentTraits(s *schema.Struct) traits {
	if s.Deep { // it may contain itself
		return traits{checked: true, encoder: true, memory: true, expansion: maxExpansion}
	}
	all, known := f.contents[s]
	if !known {
		all.encoder = s.Area.HasLists()
		for _, field := range s.AllFields() {
			all = all.and(f.traitsOf(field.Type))
		}
		f.contents[s] = all
	}
	return all
}

// hasConstantSize reports whether t's size is a constant and there is nothing to check.
func (f *facts) hasConstantSize(t *schema.Type) bool { return t.Fixed && !f.traitsOf(t).checked }

func pairSize(t *schema.Type) int64 { return t.Key.Go.Size + t.Elem.Go.Size }

// ownLists returns the extensions of s that are lists when s is a content.
func ownLists(s *schema.Struct) []*schema.Field {
	return slices.DeleteFunc(slices.Clone(s.Extensions), func(field *schema.Field) bool {
		x, _ := s.Area.Find(field.Ext)
		return x.Kind != schema.ExtensionList
	})
}
