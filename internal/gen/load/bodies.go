package load

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// A nested struct is sent as a body, with a length and an extension area of its own, if its
// field says so or leads back to the struct that has the field.
//
// A released field must not change when a later one closes a cycle through it. Later fields are
// extensions or lie in new variants. So the way back from a fixed field counts only if it is all
// fixed fields, and no way counts that passes a variant or a field that is tagged as a body.

// An edge is a field that holds a struct, perhaps within slices, arrays, maps and pointers.
type edge struct {
	to        types.Type
	extension bool
}

// leadsBack reports whether a field of owner, with that type, must hold its struct as a body.
func (l *loader) leadsBack(owner, field types.Type, extension bool) bool {
	start, indirect := structIn(field)
	if start == nil || !indirect && !extension { // a cycle of fixed fields is cut at its slice, map or pointer
		return false
	}
	seen := map[string]bool{}
	for queue := []types.Type{start}; len(queue) > 0; queue = queue[1:] {
		key := identity(queue[0])
		if seen[key] || growsWithoutEnd(queue[0]) {
			continue
		}
		seen[key] = true
		for _, e := range l.edgesOf(queue[0]) {
			if extension || !e.extension {
				queue = append(queue, e.to)
			}
		}
	}
	return seen[identity(owner)]
}

func (l *loader) edgesOf(t types.Type) []edge {
	edges, known := l.edges[identity(t)]
	if known {
		return edges
	}
	fields := t.Underlying().(*types.Struct)
	for i := range fields.NumFields() {
		o, _ := parseTag(fields.Tag(i)) // addField reports a bad one
		if to, _ := structIn(fields.Field(i).Type()); to != nil && !o.skip && !o.asBody {
			edges = append(edges, edge{to, o.extension})
		}
	}
	l.edges[identity(t)] = edges
	return edges
}

// structIn returns the struct that t is or holds, or nil. indirect says that a slice, a map
// or a pointer lies on the way.
func structIn(t types.Type) (inner types.Type, indirect bool) {
	for range schema.MaxDepth { // which ends a type such as: type Nest []Nest
		switch u := t.Underlying().(type) {
		case *types.Array:
			t = u.Elem()
		case *types.Slice:
			t, indirect = u.Elem(), true
		case *types.Map:
			t, indirect = u.Elem(), true
		case *types.Pointer:
			t, indirect = u.Elem(), true
		case *types.Struct:
			if isTime(t) {
				return nil, false
			}
			return types.Unalias(t), indirect
		default:
			return nil, false
		}
	}
	return nil, false
}

// growsWithoutEnd reports whether t seems to come from a generic type that holds ever
// larger instances of itself.
func growsWithoutEnd(t types.Type) bool {
	const mostNesting = 10
	name := identity(t)
	return strings.Count(name, "[")+strings.Count(name, "*") > mostNesting
}

// bodyOf returns the node of the struct t as a body. The struct may be one that is still being
// loaded, so the node gets it later. As with a variant, no option reaches into it.
func (l *loader) bodyOf(t types.Type, at *origin) (*schema.Type, error) {
	code := l.spell(t)
	switch {
	case code == "":
		return nil, fmt.Errorf("%s is sent as a body, and generated code in another package cannot name it; export it", shortName(t))
	case growsWithoutEnd(t):
		return nil, errors.New("its type arguments nest without end; give the struct no type parameters")
	}
	node := &schema.Type{Kind: schema.KindStruct, Encoding: schema.Body, Go: schema.GoType{Code: code, Skips: holdsSkipped(t)}}
	l.later = append(l.later, func() {
		inline, err := l.typeOf(t, numbers{}, at)
		if err != nil {
			l.refuse(l.where(positionOf(t)), shortName(t), err)
			node.Kind, node.Encoding = schema.KindUint8, schema.LittleEndian // so that the other checks can run
			return
		}
		node.Struct = inline.Struct
		node.Struct.Go.Code = code // which an anonymous struct lacks so far
	})
	return node, nil
}

// positionOf returns where a struct is declared.
func positionOf(t types.Type) token.Pos {
	if named, ok := t.(*types.Named); ok {
		return named.Obj().Pos()
	}
	for v := range t.Underlying().(*types.Struct).Fields() {
		return v.Pos()
	}
	return token.NoPos
}

// holdsSkipped is [schema.GoType.Skips] for a type that has not been loaded yet.
func holdsSkipped(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return holdsSkipped(u.Elem())
	case *types.Struct:
		for i := range u.NumFields() {
			if o, _ := parseTag(u.Tag(i)); o.skip || holdsSkipped(u.Field(i).Type()) {
				return true
			}
		}
	}
	return false
}

// takesNoBytes reports whether a value of t has nothing but extensions. A slice of those is
// sent as bodies, whose lengths keep a few bytes from standing for any number of elements.
func takesNoBytes(t *schema.Type) bool {
	switch {
	case t.IsBody():
		return false
	case t.Kind == schema.KindStruct:
		return !slices.ContainsFunc(t.Struct.Fields, func(f *schema.Field) bool { return !takesNoBytes(f.Type) })
	case t.Kind == schema.KindArray:
		return t.Length == 0 || takesNoBytes(t.Elem)
	}
	return t.Count == schema.CountFixed && t.Length == 0
}
