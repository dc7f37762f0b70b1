package schema

import "slices"

// A number on the wire does not say what it means: two messages, variants, fields or
// constants may have the same bytes. So across versions each is known by its names,
// the current one and those that it had before. Two are the same if they share one.

// Names returns the message's name and then its earlier ones.
func (m *Message) Names() []string { return append([]string{m.Name}, m.Was...) }

// Names returns the variant's name and then its earlier ones.
func (v *Variant) Names() []string { return append([]string{v.Name}, v.Was...) }

// Names returns the field's name and then its earlier ones.
func (f *Field) Names() []string { return append([]string{f.Name}, f.Was...) }

// lastName returns the name that the field has in Go, or had before it was retired.
func (f *Field) lastName() string {
	if f.Retired && len(f.Was) > 0 {
		return f.Was[0]
	}
	return f.Name
}

// Names returns the constant's name and then its earlier ones.
func (c Constant) Names() []string { return append([]string{c.Name}, c.Was...) }

type named interface{ Names() []string }

// sameName reports whether a and b share a name.
func sameName[T named](a, b T) bool {
	others := b.Names()
	return slices.ContainsFunc(a.Names(), func(name string) bool { return slices.Contains(others, name) })
}

// byName indexes items by each of their names. Of two with one name the first
// counts, as it does in a fingerprint.
func byName[T named](items []T) map[string]T {
	index := map[string]T{}
	for _, item := range slices.Backward(items) {
		for _, name := range item.Names() {
			index[name] = item
		}
	}
	return index
}

// allConstants returns the constants that versions must agree on. e may be nil.
func (e *Enum) allConstants() []Constant {
	if e == nil {
		return nil
	}
	return slices.Concat(e.Constants, e.Unexported)
}

// enumAt returns the constants of t, or of its key if it is a map, or nil if there
// are none. t lies that many elements deep in f's type.
func (f *Field) enumAt(depth int, t *Type) *Enum {
	if t.Key != nil {
		t = t.Key
	}
	if t.Kind == KindString {
		return nil
	}
	if constants := f.Unexported[depth]; t.Enum == nil && len(constants) > 0 {
		return &Enum{Unexported: constants}
	}
	return t.Enum
}
