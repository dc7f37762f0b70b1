package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
)

// MaxDepth is how deep structs may nest within one content, and how deep variants and bodies
// may nest within one message.
const MaxDepth = cursor.MaxDepth

// Resolve checks p, links its names to what they name and works out every derived
// field. It also puts p.Structs in an order in which each follows those that it uses,
// but for those that lead back to it.
func (p *Protocol) Resolve() error {
	r := resolver{
		structs: map[string]*Struct{}, unions: map[string]*Union{}, enums: map[string]*Enum{},
		heights: map[*Struct]int{},
	}
	messages := map[string]*Message{}
	if err := cmp.Or(
		index(messages, p.Messages, "message", func(m *Message) string { return m.Name }),
		index(r.structs, p.Structs, "struct", func(s *Struct) string { return s.ID }),
		index(r.unions, p.Unions, "union", func(u *Union) string { return u.Name }),
		index(r.enums, p.Enums, "enum", func(e *Enum) string { return e.Name }),
	); err != nil {
		return err
	}
	for _, s := range p.Structs {
		if _, _, err := r.resolveStruct(s.ID, 0); err != nil {
			return err
		}
	}
	for _, m := range p.Messages {
		m.Struct, m.Reply = r.structs[m.StructID], messages[m.ReplyName]
		switch {
		case !slices.Contains([]Role{RoleMessage, RoleCall, RoleSnapshot, RoleReply, RoleContent}, m.Role):
			return fmt.Errorf("message %q: unknown role %q", m.Name, m.Role)
		case m.Struct == nil:
			return fmt.Errorf("message %q: there is no struct %q", m.Name, m.StructID)
		case (m.Role == RoleCall) != (m.Reply != nil):
			return fmt.Errorf("message %q: a call, and only a call, names another message as its reply", m.Name)
		case m.Role == RoleSnapshot:
			m.Snapshot = planSnapshot(m)
		}
	}
	p.Structs = findDepths(p.Structs)
	return nil
}

func index[T any](byName map[string]*T, items []*T, what string, name func(*T) string) error {
	for _, item := range items {
		if item == nil || name(item) == "" {
			return fmt.Errorf("a %s has no name", what)
		}
		if byName[name(item)] != nil {
			return fmt.Errorf("%s %q is described twice", what, name(item))
		}
		byName[name(item)] = item
	}
	return nil
}

type resolver struct {
	structs map[string]*Struct
	unions  map[string]*Union
	enums   map[string]*Enum
	heights map[*Struct]int // of the structs that are done: how many structs deep each goes
}

var errTooDeep = fmt.Errorf("structs are recursive with no body between them, or nest over %d deep", MaxDepth)

// resolveStruct resolves a struct that lies within depth others, and returns its height.
func (r *resolver) resolveStruct(id string, depth int) (s *Struct, height int, err error) {
	s = r.structs[id]
	if s == nil {
		return nil, 0, fmt.Errorf("there is no struct %q", id)
	}
	height = r.heights[s]
	if depth+max(height, 1) > MaxDepth {
		return nil, 0, errTooDeep
	} else if height > 0 {
		return s, height, nil
	}
	for _, f := range s.AllFields() {
		if f == nil {
			return nil, 0, fmt.Errorf("struct %q has a null field", id)
		}
		inner, err := r.resolveType(f.Type, depth+1)
		if errors.Is(err, errTooDeep) {
			return nil, 0, err
		} else if err != nil {
			return nil, 0, fmt.Errorf("%q.%q: %w", id, f.Name, err)
		}
		height = max(height, inner)
	}
	slices.SortStableFunc(s.Extensions, func(a, b *Field) int { return cmp.Compare(a.Ext, b.Ext) })
	s.measure()
	s.findAreas()
	r.heights[s] = height + 1
	return s, height + 1, nil
}

func (r *resolver) resolveType(t *Type, depth int) (height int, err error) {
	if t == nil {
		return 0, errors.New("a type is missing")
	}
	if err := t.check(); err != nil {
		return 0, err
	}
	switch t.Kind {
	case KindStruct:
		// A body's size does not depend on its struct, which may be the one that is being resolved.
		t.Struct = r.structs[t.Name]
		if !t.IsBody() || t.Struct == nil {
			t.Struct, height, err = r.resolveStruct(t.Name, depth)
		}
	case KindUnion:
		err = r.linkUnion(t)
	case KindMap:
		_, err = r.resolveType(t.Key, depth)
		if err == nil {
			height, err = r.resolveType(t.Elem, depth)
		}
	case KindList, KindArray, KindOptional:
		height, err = r.resolveType(t.Elem, depth)
	default:
		t.Enum = r.enums[t.Name]
		if t.Name != "" && t.Enum == nil {
			err = fmt.Errorf("there is no enum %q", t.Name)
		}
	}
	if err == nil {
		t.Size = t.measure()
	}
	return height, err
}

// linkUnion links a union's variants to their structs, which need not be resolved yet.
func (r *resolver) linkUnion(t *Type) error {
	t.Union = r.unions[t.Name]
	if t.Union == nil {
		return fmt.Errorf("there is no union %q", t.Name)
	}
	for _, v := range t.Union.Variants {
		if v == nil || v.Number == 0 {
			return fmt.Errorf("union %q has a variant with no number", t.Name)
		}
		v.Struct = r.structs[v.StructID]
		if v.Struct == nil {
			return fmt.Errorf("there is no struct %q", v.StructID)
		}
	}
	return nil
}

// check refuses options and parts that t's kind cannot have.
func (t *Type) check() error {
	encodings, counts := []Encoding{LittleEndian}, []Count{CountUvarint}
	switch t.Kind {
	case KindFloat32, KindFloat64:
		encodings = append(encodings, BigEndian, Stepped)
	case KindString:
		counts = append(counts, CountCString)
		fallthrough
	case KindBytes:
		counts = append(counts, CountFixed)
		fallthrough
	case KindList, KindMap:
		encodings, counts = append(encodings, BigEndian), append(counts, Count8, Count16, Count32)
	case KindStruct:
		encodings = append(encodings, Body)
	case KindBool, KindArray, KindOptional, KindUnion:
	default:
		if !t.Kind.IsInteger() {
			return fmt.Errorf("unknown kind %q", t.Kind)
		}
		encodings = append(encodings, BigEndian, Varint, Zigzag)
	}
	hasElem := slices.Contains([]Kind{KindList, KindArray, KindMap, KindOptional}, t.Kind)
	switch {
	case !slices.Contains(encodings, t.Encoding):
		return fmt.Errorf("a %s cannot have the encoding %q", t.Kind, t.Encoding)
	case !slices.Contains(counts, t.Count):
		return fmt.Errorf("a %s cannot have the count %q", t.Kind, t.Count)
	case (t.Encoding == Stepped) != (t.Step > 0):
		return errors.New("the step encoding, and no other, has a step above 0")
	case t.Length < 0 || t.Length > math.MaxInt32 || t.Max < 0:
		return errors.New("a length or a max is out of range")
	case t.Elem != nil && !hasElem, t.Key != nil && t.Kind != KindMap:
		return fmt.Errorf("a %s cannot have that key or elem", t.Kind)
	}
	return nil
}
