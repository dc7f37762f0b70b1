package load

import (
	"errors"
	"fmt"
	"go/types"
	"math"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

var basicKinds = map[types.BasicKind]schema.Kind{
	types.Bool: schema.KindBool, types.String: schema.KindString,
	types.Int8: schema.KindInt8, types.Uint8: schema.KindUint8, types.Int16: schema.KindInt16, types.Uint16: schema.KindUint16,
	types.Int32: schema.KindInt32, types.Uint32: schema.KindUint32, types.Int64: schema.KindInt64, types.Uint64: schema.KindUint64,
	types.Int: schema.KindInt32, types.Uint: schema.KindUint32, types.Float32: schema.KindFloat32, types.Float64: schema.KindFloat64,
}

// typeOf returns a new node for t under the options n. An anonymous struct within
// t is named after at.
func (l *loader) typeOf(t types.Type, n numbers, at *origin) (*schema.Type, error) {
	t = types.Unalias(t)
	named, isNamed := t.(*types.Named)
	if isNamed && named.Obj().Pkg() != nil { // the predeclared error has no package
		if l.nestsWithoutEnd(named) {
			return nil, fmt.Errorf("%s is recursive with no struct or union on the way, or nests over %d deep; put the slice, map or pointer in a struct", named.Obj().Name(), schema.MaxDepth)
		}
		if file := l.fileAt(named.Obj().Pos()); file != nil && file.standard && len(file.constraints()) > 0 {
			return nil, fmt.Errorf("%s differs between systems; use a type of your own", shortName(t))
		}
		l.open, at = append(l.open, named), &origin{named: named}
		defer func() { l.open = l.open[:len(l.open)-1] }()
	}
	node, err := l.shapeOf(t, n, at)
	if err != nil {
		return nil, err
	}
	node.Go.Size, node.Go.Named = l.memoryOf(t).size, isNamed && !isStandard(t, "Time")
	if isNamed && node.Kind != schema.KindStruct {
		l.restateType(l.source, named)
	}
	l.nodes = append(l.nodes, node)
	return node, nil
}

// nestsWithoutEnd reports whether t is within itself. A generic type can also nest
// ever new instances of itself, so only a few of those are allowed.
func (l *loader) nestsWithoutEnd(t *types.Named) bool {
	const maxInstances = 5
	instances := 0
	for _, open := range l.open {
		if open.Origin() == t.Origin() {
			instances++
			if instances == maxInstances || types.Identical(open, t) {
				return true
			}
		}
	}
	return len(l.open) == schema.MaxDepth
}

func (l *loader) shapeOf(t types.Type, n numbers, at *origin) (*schema.Type, error) {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Kind() == types.Invalid {
			return nil, errInvalid
		}
		if u.Kind() == types.Uintptr {
			return nil, errors.New("uintptr is an address in one process; use uint64")
		}
		if kind, ok := basicKinds[u.Kind()]; ok {
			return l.basic(t, kind, u.Kind() == types.Int || u.Kind() == types.Uint, n), nil
		}
	case *types.Slice:
		if isByte(u.Elem()) {
			return &schema.Type{Kind: schema.KindBytes}, nil
		}
		elem, err := l.typeOf(u.Elem(), n, at)
		if err == nil && takesNoBytes(elem) {
			n.body = true
			elem, err = l.typeOf(u.Elem(), n, at)
		}
		return &schema.Type{Kind: schema.KindList, Elem: elem}, err
	case *types.Array:
		return l.array(u, n, at)
	case *types.Map:
		return l.mapOf(u, n, at)
	case *types.Pointer:
		elem, err := l.typeOf(u.Elem(), n, at)
		if err == nil && (elem.Kind == schema.KindOptional || elem.Kind == schema.KindUnion) {
			err = errors.New("what it points to can be nil too, and clients have only one null; drop the *")
		}
		return &schema.Type{Kind: schema.KindOptional, Elem: elem}, err
	case *types.Struct:
		if isTime(t) {
			return number(schema.KindTime, n), nil
		}
		if n.body {
			return l.bodyOf(t, at)
		}
		return l.structOf(t, u, n, at)
	case *types.Interface:
		return l.unionOf(t)
	}
	return nil, fmt.Errorf(`%s has no wire form; use another type or tag the field wire:"-"`, shortName(t))
}

func (l *loader) basic(t types.Type, kind schema.Kind, native bool, n numbers) *schema.Type {
	if isStandard(t, "Duration") {
		return number(schema.KindDuration, n)
	}
	node := number(kind, n)
	if named, ok := t.(*types.Named); ok && kind.IsInteger() {
		l.addConstants(node, named)
	} else if ok && kind == schema.KindString {
		l.addStringConstants(node, named)
	}
	node.Go.Native = native
	return node
}

// number returns a node of that kind, encoded as n says if it is a number.
func number(kind schema.Kind, n numbers) *schema.Type {
	t := &schema.Type{Kind: kind}
	switch {
	case kind.IsFloat() && n.step != 0:
		t.Encoding, t.Step = schema.Stepped, n.step
	case kind.IsInteger() && n.integers != "" && kind.IsSigned():
		t.Encoding = n.integers
	case kind.IsInteger() && n.integers != "":
		t.Encoding = schema.Varint
	case kind.Width() > 1 && n.bigEndian:
		t.Encoding = schema.BigEndian
	}
	return t
}

func (l *loader) array(t *types.Array, n numbers, at *origin) (*schema.Type, error) {
	switch {
	case t.Len() < 0:
		return nil, errInvalid
	case t.Len() >= math.MaxInt32:
		return nil, errTooLarge
	case isByte(t.Elem()):
		return &schema.Type{Kind: schema.KindBytes, Count: schema.CountFixed, Length: t.Len()}, nil
	}
	elem, err := l.typeOf(t.Elem(), n, at)
	if err != nil {
		return nil, err
	}
	return &schema.Type{Kind: schema.KindArray, Length: t.Len(), Elem: elem, Go: schema.GoType{Skips: elem.Go.Skips}}, nil
}

func (l *loader) mapOf(t *types.Map, n numbers, at *origin) (*schema.Type, error) {
	var key *schema.Type
	keyErr := fmt.Errorf("a map's key must be an integer, a string or a byte array, not %s; use one, or a slice of structs that hold a key and a value", shortName(t.Key()))
	if canBeKey(t.Key()) {
		key, keyErr = l.typeOf(t.Key(), n, at)
	}
	elem, elemErr := l.typeOf(t.Elem(), n, at)
	if keyErr == errInvalid || elemErr == errInvalid {
		return nil, errInvalid
	}
	return &schema.Type{Kind: schema.KindMap, Key: key, Elem: elem}, errors.Join(keyErr, elemErr)
}

func canBeKey(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&(types.IsBoolean|types.IsFloat) == 0 && !isStandard(t, "Duration")
	case *types.Array:
		return isByte(u.Elem()) && u.Len() != 0
	}
	return false
}

// applyCount applies the options that are about a field's own length. They reach
// through a pointer, but not into elements.
func applyCount(t *schema.Type, o options, n numbers) error {
	if t.Kind == schema.KindOptional {
		t = t.Elem
	}
	counted := t.Count == schema.CountUvarint && slices.Contains([]schema.Kind{schema.KindString, schema.KindBytes, schema.KindList, schema.KindMap}, t.Kind)
	var countErr, maxErr error
	switch {
	case o.count == schema.CountUvarint:
	case o.count == schema.CountFixed && t.Kind != schema.KindString:
		countErr = errors.New("fixed=N is for a string; drop it, or use an array such as [20]byte")
	case o.count == schema.CountCString && t.Kind != schema.KindString:
		countErr = errors.New("cstring is for a string; drop it, or put the string in a struct and tag it there")
	case !counted:
		countErr = fmt.Errorf("%s is for a string, a slice or a map; drop it", o.count)
	default:
		t.Count, t.Length = o.count, o.length
	}
	if n.bigEndian && (t.Count == schema.Count16 || t.Count == schema.Count32) {
		t.Encoding = schema.BigEndian
	}
	switch {
	case o.max == 0:
	case !counted || t.Count == schema.CountFixed:
		maxErr = errors.New("max=N limits the length of a string, a slice or a map, and this field has no length that can vary; drop it")
	case o.max > t.Limit():
		maxErr = fmt.Errorf("%s cannot count to %d; lower max or use a wider count", t.Count, o.max)
	default:
		t.Max = o.max
	}
	return errors.Join(countErr, maxErr)
}

func isByte(t types.Type) bool { return types.Identical(t, types.Typ[types.Byte]) }

// isStandard reports whether t is the type of that name in package time.
func isStandard(t types.Type, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "time" && named.Obj().Name() == name
}

// isTime reports whether t is time.Time, or a type declared over it.
func isTime(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok || fields.NumFields() == 0 || fields.Field(0).Pkg().Path() != "time" {
		return false
	}
	standard := fields.Field(0).Pkg().Scope().Lookup("Time")
	return standard != nil && types.Identical(fields, standard.Type().Underlying())
}

func shortName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// identity returns a key that is the same for identical named types. Each
// anonymous struct in the source has its own.
func identity(t types.Type) string {
	if _, named := t.(*types.Named); named {
		return types.TypeString(t, nil)
	}
	return fmt.Sprintf("%p", t)
}
