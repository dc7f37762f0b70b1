package golang

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// place is one value within a message, as the generated code reaches it.
type place struct {
	*schema.Type
	expr    string   // addressable, such as v.Pos.X or (*p)
	path    string   // from the function's argument, such as .Entities[].Name
	indexes []string // the loop variables that fill in the path
}

// whole returns the place of a function's own struct.
func whole(s *schema.Struct, expr, path string) place { return place{s.Area.Before, expr, path, nil} }

// pointee returns the place that a pointer points to.
func (at place) pointee(pointer string) place {
	return place{at.Elem, "(*" + pointer + ")", at.path, at.indexes}
}

// pointer returns the place's address.
func (at place) pointer() string {
	if inner, ok := at.throughPointer(); ok {
		return inner
	}
	return "&" + at.expr
}

// throughPointer returns p, if the place is exactly (*p).
func (at place) throughPointer() (string, bool) {
	inner, ok := strings.CutPrefix(at.expr, "(*")
	if inner, closed := strings.CutSuffix(inner, ")"); ok && closed {
		return inner, true
	}
	return "", false
}

func (at place) member(field *schema.Field) place {
	if field.Self {
		return place{field.Type, at.expr, at.path + "." + field.Name, at.indexes}
	}
	base, ok := at.throughPointer()
	if !ok {
		base = at.expr
	}
	return place{field.Type, base + "." + field.Name, at.path + "." + field.Name, at.indexes}
}

// element returns the place, with type t, of element i of the collection at at.
func (at place) element(t *schema.Type, expr, i string) place {
	return place{t, expr, at.path + "[]", append(slices.Clip(at.indexes), i)}
}

// where returns the arguments that name the place in an error.
func (at place) where() string {
	return strings.Join(append([]string{strconv.Quote(at.path)}, at.indexes...), ", ")
}

// slice returns a list or an array as a slice.
func (at place) slice() string {
	if at.Kind == schema.KindArray {
		return at.expr + "[:]"
	}
	return at.expr
}

// text returns a string's place as a plain string.
func (at place) text() string {
	if at.Go.Named {
		return "string(" + at.expr + ")"
	}
	return at.expr
}
