package evolution

import (
	"slices"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
)

// model returns the model of a type.
func (p *protocol) model(e expression) *model.Type {
	return modeller{p, map[int]*model.Type{}}.typeOf(e, false)
}

type modeller struct {
	*protocol
	shared map[int]*model.Type // the unions and bodies so far, which may not be whole yet
}

func (m modeller) typeOf(e expression, asBody bool) *model.Type {
	switch {
	case e.key != nil:
		return &model.Type{Kind: model.Map, Key: m.typeOf(*e.key, false), Elem: m.typeOf(*e.elem, asBody)}
	case e.word == "[2]":
		return &model.Type{Kind: model.Array, Len: 2, Elem: m.typeOf(*e.elem, asBody)}
	case e.word == "[]":
		return &model.Type{Kind: model.Slice, Elem: m.typeOf(*e.elem, asBody)}
	case e.word == "*":
		return &model.Type{Kind: model.Pointer, Elem: m.typeOf(*e.elem, asBody)}
	case e.word != "":
		return model.Unions{}.TypeOf(leaves[e.word])
	}
	d := m.declarations[e.declared]
	t := &model.Type{Kind: model.Struct, Name: d.name}
	switch {
	case d.sort == enumSort:
		return m.typeOf(expression{word: d.base}, false)
	case (asBody || d.sort == unionSort) && m.shared[e.declared] != nil:
		return m.shared[e.declared]
	case d.sort == unionSort:
		t.Kind = model.Union
		m.shared[e.declared] = t
	case asBody:
		t = model.NewBody(d.name)
		m.shared[e.declared] = t
	}
	for _, f := range d.fields {
		t.Fields = append(t.Fields, model.NewField(f.goName(), m.typeOf(f.typ, m.holdsBody(e.declared, f)), f.tag()))
	}
	for _, v := range d.variants {
		content := m.typeOf(expression{declared: v.content}, false)
		if content.Kind != model.Struct {
			content = model.NewValueVariant(m.declarations[v.content].name, content)
		}
		t.Variants = append(t.Variants, model.Variant{Number: uint32(v.number), Type: content})
	}
	return t
}

// holdsBody reports whether the struct within a field of owner is sent as a body.
func (p *protocol) holdsBody(owner int, f field) bool {
	seen := map[int]bool{}
	var leadsBack func(field) bool
	leadsBack = func(next field) bool {
		inner, _ := next.typ.innermost()
		if inner.word != "" || next.body || isExtension(next) && isFixed(f) || seen[inner.declared] {
			return false
		}
		seen[inner.declared] = true
		return inner.declared == owner || slices.ContainsFunc(p.declarations[inner.declared].fields, leadsBack)
	}
	_, indirect := f.typ.innermost()
	return f.body || (indirect || isExtension(f)) && leadsBack(f)
}
