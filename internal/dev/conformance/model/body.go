package model

import (
	"reflect"
	"slices"
	"strings"
)

// maxDepth is how deep variants and bodies may nest.
const maxDepth = 100

// NewBody returns a struct that is sent as a body, and has no fields yet. Its fields may hold it.
func NewBody(name string) *Type { return &Type{Kind: Struct, Name: name, body: true} }

// NewValueVariant returns the struct that a variant which is a named number or string is sent as.
func NewValueVariant(name string, value *Type) *Type {
	return &Type{Kind: Struct, Name: name, Fields: []Field{NewField("Value", value, "")}}
}

// isContent reports whether t holds a content of its own. Such a type is shared and never
// copied, since it may contain itself.
func (t *Type) isContent() bool { return t.body || t.Kind == Union }

func hasOption(f reflect.StructField, prefix string) bool {
	return slices.ContainsFunc(strings.Split(f.Tag.Get("wire"), ","), func(option string) bool { return strings.HasPrefix(option, prefix) })
}

// holdsBody reports whether the struct within a field of owner is a body.
func holdsBody(owner reflect.Type, f reflect.StructField) bool {
	inner, indirect := innermost(f.Type)
	extension := hasOption(f, "ext=")
	return hasOption(f, "body") || (indirect || extension) && leadsTo(inner, owner, extension, map[reflect.Type]bool{})
}

func innermost(t reflect.Type) (inner reflect.Type, indirect bool) {
	for slices.Contains([]reflect.Kind{reflect.Array, reflect.Slice, reflect.Map, reflect.Pointer}, t.Kind()) {
		indirect = indirect || t.Kind() != reflect.Array
		t = t.Elem()
	}
	return t, indirect
}

func leadsTo(from, to reflect.Type, throughExtensions bool, seen map[reflect.Type]bool) bool {
	if from == to || from.Kind() != reflect.Struct || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(sentFields(from), func(f reflect.StructField) bool {
		inner, _ := innermost(f.Type)
		return !hasOption(f, "body") && (throughExtensions || !hasOption(f, "ext=")) && leadsTo(inner, to, throughExtensions, seen)
	})
}
