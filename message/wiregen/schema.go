package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/gamewire/gamewire/message"
)

// maxValues bounds the generated code, which writes nested structs out in full.
const maxValues = 10_000

// methods are the names that the generated Go takes on each message.
var methods = []string{"AppendBinary", "MarshalBinary", "UnmarshalBinary"}

var scalars = map[types.BasicKind]struct {
	kind message.Kind
	size int64
}{
	types.Bool: {message.KindBool, 1}, types.Uint8: {message.KindUint8, 1}, types.Int8: {message.KindInt8, 1},
	types.Uint16: {message.KindUint16, 2}, types.Int16: {message.KindInt16, 2},
	types.Uint32: {message.KindUint32, 4}, types.Int32: {message.KindInt32, 4},
	types.Uint64: {message.KindUint64, 8}, types.Int64: {message.KindInt64, 8},
	types.Float32: {message.KindFloat32, 4}, types.Float64: {message.KindFloat64, 8},
}

// A schema turns Go types into layouts, and refuses those that have none.
type schema struct {
	*source
	messages []*layout
	records  []*layout              // every struct, messages too, inner ones first
	known    map[types.Type]*layout // the records, by type
	open     []types.Type           // the types now being laid out, outermost first
	declared []token.Pos            // where the named types in use are declared
}

// newSchema lays out the struct types with those names.
func newSchema(src *source, names []string) (*schema, error) {
	s := &schema{source: src, known: map[types.Type]*layout{}}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("%s: -type has %s twice; list it once", s.directive, name)
		}
		l, err := s.message(name)
		if err != nil {
			return nil, err
		}
		s.messages = append(s.messages, l)
	}
	return s, nil
}

func (s *schema) message(name string) (*layout, error) {
	object, ok := s.pkg.Scope().Lookup(name).(*types.TypeName)
	if !ok {
		why := cmp.Or(s.ambiguous[name], fmt.Sprintf("package %s has no type %q outside its tests; check -type", s.pkg.Name(), name))
		return nil, fmt.Errorf("%s: %s", s.directive, why)
	}
	if object.Type().Underlying() == types.Typ[types.Invalid] {
		return nil, s.refuse(object.Pos(), name, errInvalid)
	}
	t, ok := object.Type().(*types.Named)
	if _, isStruct := object.Type().Underlying().(*types.Struct); !ok || !isStruct || t.TypeParams() != nil {
		return nil, s.refuse(object.Pos(), name, errors.New("a message must be a struct type with no type parameters, and no alias; declare one with this as a field"))
	}
	for _, method := range methods {
		if taken, depth, _ := types.LookupFieldOrMethod(t, true, s.pkg, method); taken != nil && len(depth) == 1 {
			return nil, s.refuse(taken.Pos(), name+"."+method, errors.New("wiregen writes a method of this name; rename or remove this one"))
		}
	}
	return s.layout(t, options{}, name)
}

// layout returns the layout of t. An anonymous struct takes the given name.
func (s *schema) layout(t types.Type, tag options, name string) (*layout, error) {
	t = types.Unalias(t)
	if named, ok := t.(*types.Named); ok {
		name = named.Obj().Name()
		// A generic type can nest ever new instances of itself, hence the depth.
		if slices.Contains(s.open, t) || len(s.open) == 100 {
			return nil, fmt.Errorf("%s is recursive, so a peer could nest it without end; use a flat slice whose elements hold indexes", name)
		}
		s.declared = append(s.declared, named.Obj().Pos())
		s.open = append(s.open, t)
		defer func() { s.open = s.open[:len(s.open)-1] }()
	}
	l, err := s.untagged(t, name)
	switch {
	case err != nil:
		return nil, err
	case tag.fixed != 0 && l.shape != text:
		return nil, errors.New("fixed=N is for a string; drop it, or use an array such as [20]byte")
	case tag.fixed != 0:
		l.shape, l.length, l.minSize = fixedText, tag.fixed, tag.fixed
	case tag.prefix != 0 && l.shape != text && l.shape != blob && l.shape != list:
		return nil, fmt.Errorf("len%d is for a string or a slice; drop it", tag.prefix)
	case tag.prefix != 0:
		l.prefix, l.minSize = tag.prefix, int64(tag.prefix/8)
	}
	return l, nil
}

func (s *schema) untagged(t types.Type, name string) (*layout, error) {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if sized, ok := scalars[u.Kind()]; ok {
			return &layout{shape: scalar, kind: sized.kind, minSize: sized.size, plain: true}, nil
		}
		switch u.Kind() {
		case types.String:
			return &layout{shape: text, kind: message.KindString, named: t != u, minSize: 1}, nil
		case types.Int, types.Uint, types.Uintptr:
			return nil, fmt.Errorf("%s has no fixed size; use a sized integer such as int32, which is C#'s int", u)
		case types.Invalid:
			return nil, errInvalid
		}
	case *types.Slice:
		return s.slice(u, name)
	case *types.Array:
		return s.array(u, name)
	case *types.Struct:
		return s.record(t, u, name)
	case *types.Map:
		return nil, errors.New("a map has no order; use a slice of structs that hold a key and a value")
	case *types.Pointer:
		return nil, errors.New(`a pointer is only for an optional extension; drop the * or tag the field wire:"ext=N"`)
	}
	return nil, fmt.Errorf(`%s has no wire form; use another type or tag the field wire:"-"`, types.TypeString(t, (*types.Package).Name))
}

func isByte(t types.Type) bool { return types.Identical(t, types.Typ[types.Byte]) }

func (s *schema) slice(t *types.Slice, name string) (*layout, error) {
	if isByte(t.Elem()) {
		return &layout{shape: blob, kind: message.KindBytes, minSize: 1}, nil
	}
	elem, err := s.nested(t.Elem(), options{}, name)
	if err != nil {
		return nil, err
	}
	if elem.minSize == 0 {
		return nil, errors.New("its elements take no bytes, so nothing would bound their count; send the count as an integer")
	}
	return &layout{shape: list, elem: elem, minSize: 1, values: elem.values}, nil
}

func (s *schema) array(t *types.Array, name string) (*layout, error) {
	elem, err := s.nested(t.Elem(), options{}, name)
	if err != nil {
		return nil, err
	}
	if t.Len() >= math.MaxInt32 || t.Len()*elem.minSize >= math.MaxInt32 {
		return nil, errTooLarge
	}
	l := &layout{shape: fixedList, elem: elem, length: t.Len(), minSize: t.Len() * elem.minSize, skips: elem.skips, values: elem.values}
	l.plain = elem.plain || l.minSize == 0
	if isByte(t.Elem()) {
		l.shape, l.kind = fixedBlob, message.KindBytes
	}
	return l, nil
}

var errTooLarge = errors.New("no message can hold 2 GiB; make it smaller")

// nested is layout for a value within a message.
func (s *schema) nested(t types.Type, tag options, name string) (*layout, error) {
	l, err := s.layout(t, tag, name)
	if err == nil && len(l.extensions) > 0 {
		return nil, fmt.Errorf("%s has the extension %s, but extensions end a message and cannot nest; move it to the outer struct", l.name, l.extensions[0].name)
	}
	return l, err
}

func (s *schema) record(t types.Type, fields *types.Struct, name string) (*layout, error) {
	if l := s.known[t]; l != nil {
		return l, nil
	}
	l := &layout{shape: record, name: name, plain: true}
	for i := range fields.NumFields() {
		v := fields.Field(i)
		err := s.addField(l, v, fields.Tag(i))
		if err == nil {
			continue
		}
		if v.Pkg() != s.pkg {
			// The user's own field is the place to mend.
			return nil, fmt.Errorf("%s.%s.%s: %w", v.Pkg().Name(), name, v.Name(), err)
		}
		return nil, s.refuse(v.Pos(), name+"."+v.Name(), err)
	}
	slices.SortFunc(l.extensions, func(a, b field) int { return cmp.Compare(a.id, b.id) })
	s.known[t], s.records = l, append(s.records, l)
	return l, nil
}

func (s *schema) addField(l *layout, v *types.Var, rawTag string) error {
	tag, err := parseTag(rawTag)
	switch {
	case err != nil:
		return err
	case tag.skip:
		l.skips = true
		return nil
	case v.Name() == "_":
		return errors.New(`a blank field cannot be read; name it to send it as padding, or tag it wire:"-"`)
	case !v.Exported() && v.Pkg() != s.pkg:
		return errors.New("it is unexported, so its data would be lost; send the value as a number, a string or a struct of your own, or tag the field wire:\"-\"")
	case tag.extension:
		return s.addExtension(l, v, tag.id)
	}
	inner, err := s.nested(v.Type(), tag, l.name+v.Name())
	if err != nil {
		return err
	}
	l.fields = append(l.fields, field{name: v.Name(), layout: inner})
	l.minSize, l.values = l.minSize+inner.minSize, l.values+1+inner.values
	l.plain, l.skips = l.plain && inner.plain, l.skips || inner.skips
	if l.minSize >= math.MaxInt32 {
		return errTooLarge
	}
	if l.values > maxValues {
		return fmt.Errorf("the struct has over %d fields, counting nested ones; use arrays or slices", maxValues)
	}
	return nil
}

func (s *schema) addExtension(l *layout, v *types.Var, id uint8) error {
	for _, other := range l.extensions {
		if other.id == id {
			return fmt.Errorf("extension ID %d is taken by %s; choose another", id, other.name)
		}
	}
	t := v.Type()
	pointer, optional := t.Underlying().(*types.Pointer)
	if optional {
		t = pointer.Elem()
	}
	inner, err := s.layout(t, options{}, v.Name())
	if err != nil {
		return err
	}
	if inner.kind == 0 || inner.minSize == 0 {
		return errors.New("an extension is a bool, a number, a string, a []byte or a [N]byte; give each part an ID, or marshal it into a []byte")
	}
	l.extensions = append(l.extensions, field{name: v.Name(), layout: inner, id: id, optional: optional})
	return nil
}
