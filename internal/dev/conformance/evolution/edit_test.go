package evolution

import (
	"go/token"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
)

// An edit changes one declaration that a message uses, if it can.
type edit struct {
	name  string
	of    sort
	apply func(a author, d *declaration, index int) bool
}

// try applies e to some declaration, and reports whether one suited it.
func (a author) try(e edit) bool {
	used := a.used()
	candidates := slices.DeleteFunc(a.before(len(used), e.of), func(i int) bool { return !used[i] })
	for len(candidates) > 0 {
		pick := a.Pick(len(candidates))
		if i := candidates[pick]; e.apply(a, &a.declarations[i], i) {
			return true
		}
		candidates = slices.Delete(candidates, pick, pick+1)
	}
	return false
}

// onField makes an edit of one field that suits it. It spares a struct's first
// field, which the options of other structs rely on.
func onField(name string, suits func(field) bool, change func(a author, f *field, owner int)) edit {
	return edit{name, structSort, func(a author, d *declaration, owner int) bool {
		suitable := d.matching(suits)
		if len(suitable) > 0 {
			change(a, &d.fields[model.OneOf(a.Drawer, suitable...)], owner)
		}
		return len(suitable) > 0
	}}
}

func (d *declaration) matching(suits func(field) bool) (indexes []int) {
	for i, f := range d.fields {
		if i > 0 && suits(f) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func anyField(field) bool      { return true }
func isFixed(f field) bool     { return f.id == 0 }
func isExtension(f field) bool { return f.id > 0 }

func addField(name string, draw func(a author, owner int) field) edit {
	return edit{name, structSort, func(a author, d *declaration, owner int) bool {
		d.fields = slices.Insert(d.fields, 1+a.Pick(len(d.fields)), draw(a, owner))
		return true
	}}
}

// renameNested renames a type that no number stands for, which needs no was.
func renameNested(a author, d *declaration, index int) bool {
	if a.isNumbered(index) {
		return false
	}
	d.name = a.newName("Renamed")
	return true
}

func renameWithWas(a author, d *declaration, _ int) bool {
	d.was = append(slices.Clone(d.was), d.name)
	d.name = a.newName("Renamed")
	return true
}

// replaceNumbered makes an edit that puts a new type, with the same fields, in the
// place of one that suits it. In the source this is a rename with no was.
func replaceNumbered(name string, suits func(a author, index int) bool) edit {
	return edit{name, structSort, func(a author, d *declaration, index int) bool {
		if !suits(a, index) {
			return false
		}
		d.name = a.newName("Other")
		d.meaning = d.name
		d.was = nil
		return true
	}}
}

// onConstant makes an edit of one constant that suits it.
func onConstant(name string, suits func(constant) bool, change func(a author, d *declaration, c *constant)) edit {
	return edit{name, enumSort, func(a author, d *declaration, _ int) bool {
		i := a.Pick(len(d.constants))
		if !suits(d.constants[i]) {
			return false
		}
		change(a, d, &d.constants[i])
		return true
	}}
}

func anyConstant(constant) bool    { return true }
func isUnexported(c constant) bool { return !token.IsExported(c.name) }

// swapTwo makes an edit that exchanges something between two fields.
func swapTwo(name string, suits func(field) bool, swap func(f, g *field)) edit {
	return edit{name, structSort, func(a author, d *declaration, _ int) bool {
		suitable := d.matching(suits)
		if len(suitable) < 2 {
			return false
		}
		i := a.Pick(len(suitable) - 1)
		swap(&d.fields[suitable[i]], &d.fields[suitable[i+1]])
		return true
	}}
}

var addOptionalExtension = addField("add an optional extension", func(a author, owner int) field { return a.extension(owner, true) })

func isLive(f field) bool { return !f.retired }

// widened returns f with a wider varint or a higher max, if it has either.
func widened(f field) (wider field, ok bool) {
	limit, isLimited := map[string]string{"max=2": "max=3", "max=3": ""}[f.option]
	word, isNarrow := map[string]string{
		"uint16 varint": "uint", "uint varint": "uint64", "int8 varint": "int32", "int8 zigzag": "int", "int zigzag": "int64", "int32 zigzag": "int64",
	}[f.typ.word+" "+f.option]
	if isLimited {
		f.option = limit
	} else if isNarrow {
		f.typ = expression{word: word}
	}
	return f, isLimited || isNarrow
}

var widen = edit{"widen a varint or raise a max", structSort, func(a author, d *declaration, index int) bool {
	suitable := d.matching(func(f field) bool { _, ok := widened(f); return ok })
	if index < a.rigid || len(suitable) == 0 {
		return false
	}
	f := &d.fields[model.OneOf(a.Drawer, suitable...)]
	*f, _ = widened(*f)
	return true
}}

// compatibleEdits are those that the documentation allows.
var compatibleEdits = []edit{
	addOptionalExtension, addOptionalExtension, addOptionalExtension,
	{"add a message", structSort, func(a author, _ *declaration, _ int) bool { a.addMessage(); return true }},
	{"add a variant", unionSort, func(a author, d *declaration, index int) bool {
		// It may be an enum, or a struct that holds the union.
		content := model.OneOf(a.Drawer, append(a.reachable(index), a.before(index, enumSort)...)...)
		if slices.Contains(d.former, content) || slices.ContainsFunc(d.variants, func(v variant) bool { return v.content == content }) {
			return false
		}
		a.serial++
		d.variants = append(d.variants, variant{100 + a.serial, content})
		return true
	}},
	{"add an extension that may lead back to its struct", structSort, func(a author, d *declaration, index int) bool {
		other := model.OneOf(a.Drawer, index, model.OneOf(a.Drawer, a.reachable(index)...))
		a.lastID++
		d.fields = append(d.fields, field{name: a.newName("Back"), typ: a.holderOf(other), id: a.lastID, optional: true, body: other > index})
		return true
	}},
	onField("retire a field", isLive, func(_ author, f *field, _ int) { f.retired = true }),
	widen, widen,
	{"remove an optional extension", structSort, func(_ author, d *declaration, _ int) bool {
		i := slices.IndexFunc(d.fields, func(f field) bool { return isExtension(f) && (f.optional || f.typ.word == "*") })
		if i >= 0 {
			d.fields = slices.Delete(d.fields, i, i+1)
		}
		return i >= 0
	}},
	{"remove a message", structSort, func(a author, _ *declaration, index int) bool {
		i := slices.IndexFunc(a.messages, func(m route) bool { return m.content == index })
		if i < 0 || len(a.messages) <= 2 {
			return false
		}
		a.messages = slices.Delete(a.messages, i, i+1)
		return true
	}},
	{"remove a variant", unionSort, func(a author, d *declaration, _ int) bool {
		if len(d.variants) == 1 {
			return false
		}
		i := a.Pick(len(d.variants))
		d.former = append(slices.Clone(d.former), d.variants[i].content)
		d.variants = slices.Delete(d.variants, i, i+1)
		return true
	}},
	{"remove the constants of a value", enumSort, func(a author, d *declaration, _ int) bool {
		value := model.OneOf(a.Drawer, d.constants...).value
		others := slices.DeleteFunc(slices.Clone(d.constants), func(c constant) bool { return c.value == value })
		if len(others) > 0 {
			d.constants, d.former = others, append(slices.Clone(d.former), value)
		}
		return len(others) > 0
	}},
	{"add a constant", enumSort, func(a author, d *declaration, _ int) bool {
		value := a.Pick(6)
		if slices.Contains(d.former, value) {
			return false
		}
		d.constants = slices.Insert(d.constants, a.Pick(len(d.constants)+1), a.constant(value))
		return true
	}},
	{"rename a nested struct", structSort, renameNested},
	{"rename a union", unionSort, renameNested},
	{"rename an enum", enumSort, renameNested},
	{"rename a struct with was", structSort, renameWithWas},
	{"rename a struct with was", structSort, renameWithWas},
	onConstant("rename a constant with was", anyConstant, func(a author, _ *declaration, c *constant) {
		c.was = append(slices.Clone(c.was), c.name)
		c.name = a.constantName()
	}),
	onField("rename a field with was", func(f field) bool { return f.was == "" && !f.retired }, func(a author, f *field, _ int) { f.name, f.was = a.newName("Renamed"), f.name }),
	{"declare an extension elsewhere in its struct", structSort, func(_ author, d *declaration, _ int) bool {
		i := slices.IndexFunc(d.fields, isExtension)
		if i >= 0 {
			d.fields = slices.Concat(d.fields[:i], d.fields[i+1:], d.fields[i:i+1])
		}
		return i >= 0
	}},
}

// riskyEdits usually break peers. Whether one has is found by trying its bytes, since
// it may, say, replace a type by the same type.
var riskyEdits = []edit{
	addField("add a fixed field", author.field),
	addField("add a required extension", func(a author, owner int) field { return a.extension(owner, false) }),
	{"remove a field", structSort, func(a author, d *declaration, _ int) bool {
		i := 1 + a.Pick(len(d.fields)-1)
		d.fields = slices.Delete(d.fields, i, i+1)
		return true
	}},
	swapTwo("swap two fields", isFixed, func(f, g *field) { *f, *g = *g, *f }),
	swapTwo("swap the names of two fields", anyField, func(f, g *field) { f.name, f.was, g.name, g.was = g.name, g.was, f.name, f.was }),
	swapTwo("swap two IDs", isExtension, func(f, g *field) { f.id, g.id = g.id, f.id }),
	onField("change a type", anyField, func(a author, f *field, owner int) { f.typ, f.option, f.body = a.expression(owner, 2), "", false }),
	onField("change an option", anyField, func(a author, f *field, owner int) { f.option = a.option(owner, *f) }),
	onField("widen a signed varint to 64 bits", func(f field) bool { return f.typ.word == "int8" && f.option == "varint" },
		func(_ author, f *field, _ int) { f.typ = expression{word: "int64"} }),
	onField("widen an integer of fixed width", func(f field) bool { return f.typ.word == "uint16" && f.option == "" },
		func(_ author, f *field, _ int) { f.typ = expression{word: "uint64"} }),
	onField("retire a field with another type", isFixed, func(_ author, f *field, _ int) {
		f.typ, f.option, f.body, f.retired = expression{word: "bool"}, "", false, true
	}),
	{"send a struct as a body", structSort, func(a author, d *declaration, _ int) bool {
		for _, i := range d.matching(func(f field) bool { return f.typ.word == "" && !f.body }) {
			if f := &d.fields[i]; a.declarations[f.typ.declared].sort == structSort {
				f.body, f.option = true, ""
				return true
			}
		}
		return false
	}},
	onField("use an ID again", isExtension, func(a author, f *field, _ int) { f.name, f.was = a.newName("Other"), "" }),
	onField("make a pointer extension a required value", func(f field) bool { return isExtension(f) && f.typ.word == "*" && !strings.HasPrefix(f.name, "Back") },
		func(_ author, f *field, _ int) { f.typ, f.optional = *f.typ.elem, false }),
	onField("make a fixed field an extension", isFixed, func(a author, f *field, _ int) { a.lastID++; f.id, f.optional = a.lastID, true }),
	{"move an extension to the struct around it", structSort, func(a author, d *declaration, _ int) bool {
		for _, i := range d.matching(func(f field) bool { return isFixed(f) && f.typ.word == "" }) {
			inner := &a.declarations[d.fields[i].typ.declared]
			if x := slices.IndexFunc(inner.fields, isExtension); x >= 0 {
				d.fields, inner.fields = append(d.fields, inner.fields[x]), slices.Concat(inner.fields[:x], inner.fields[x+1:])
				return true
			}
		}
		return false
	}},
	{"swap two variants", unionSort, func(_ author, d *declaration, _ int) bool {
		last := len(d.variants) - 1
		d.variants[0].content, d.variants[last].content = d.variants[last].content, d.variants[0].content
		return last > 0
	}},
	{"renumber a constant", enumSort, func(a author, d *declaration, _ int) bool {
		d.constants[a.Pick(len(d.constants))].value += 1 + a.Pick(9)
		return true
	}},
	onConstant("renumber an unexported constant", isUnexported, func(a author, _ *declaration, c *constant) { c.value += 1 + a.Pick(9) }),
	onConstant("swap an unexported constant with the first", isUnexported, func(_ author, d *declaration, c *constant) {
		c.value, d.constants[0].value = d.constants[0].value, c.value
	}),
	onConstant("use a constant's value again", anyConstant, func(a author, _ *declaration, c *constant) { *c = a.constant(c.value) }),
	replaceNumbered("use a route again", func(a author, index int) bool {
		return slices.ContainsFunc(a.messages, func(m route) bool { return m.content == index })
	}),
	replaceNumbered("give a call another reply", func(a author, index int) bool {
		return slices.ContainsFunc(a.messages, func(m route) bool { return m.reply == index })
	}),
	replaceNumbered("use a variant's number again", func(a author, index int) bool {
		return a.isNumbered(index) && !slices.Contains(a.contents(), index)
	}),
	{"give a route to a copy of its message, and move the message", structSort, func(a author, d *declaration, index int) bool {
		i := slices.IndexFunc(a.messages, func(m route) bool { return m.content == index })
		if i < 0 {
			return false
		}
		name := a.newName("Other")
		a.messages = append(a.messages, route{a.messages[i].flag, len(a.declarations), a.messages[i].reply})
		a.messages[i].flag = 200
		a.declarations = append(a.declarations, declaration{sort: structSort, name: name, meaning: name, fields: d.fields})
		return true
	}},
	{"swap two Flags", structSort, func(a author, _ *declaration, _ int) bool {
		a.messages[0].flag, a.messages[1].flag = a.messages[1].flag, a.messages[0].flag
		return true
	}},
}
