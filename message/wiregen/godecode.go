package main

import (
	"fmt"
	"strings"
)

// A decoder writes UnmarshalBinary. It returns at the first failure, so that no
// count is trusted once the bytes have run out.
type decoder struct{ *printer }

func writeDecoder(p *printer, m *layout) {
	v := root(m)
	p.line("\n// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. It reuses the memory")
	p.line("// of v's slices and keeps none of data. After a failure, v is partly overwritten.")
	p.line("func (v *%s) UnmarshalBinary(data []$byte) $error {", m.name)
	p.line("r := $message.NewReader(data)")
	d := decoder{new(printer)}
	d.read(v, false)
	if strings.Contains(d.String(), "b = r.View") {
		p.line("var b []$byte")
	}
	if strings.Contains(d.String(), "texts.Read(") {
		p.line("var texts $wire.Strings")
		d.line("texts.Flush()")
	}
	if len(m.extensions) == 0 {
		d.line("if r.Len() > 0 {\nreturn $wire.Finish(r, data, %q, $nil)\n}\nreturn $nil", m.name)
	} else {
		d.extensions(v)
	}
	p.line("%s}", d)
}

// read writes the lines that read a place. If counted, its bytes are known to be there.
func (d decoder) read(at place, counted bool) {
	at.walk(func(r run) {
		if counted {
			d.line("b = r.View(%d)[:%[1]d]", r.size())
		} else {
			var sizes []string
			for _, leaf := range r {
				sizes = append(sizes, fmt.Sprintf("%s:%d", strings.TrimPrefix(leaf.path, at.path+"."), leaf.minSize))
			}
			d.line("if b = r.View(%d); $len(b) < %[1]d {", r.size())
			d.line("return $wire.Short(r, data, %q, %s)\n}", strings.Join(sizes, " "), at.where())
		}
		d.move(r, fetch, "", 0)
	}, d.readValue)
}

func fetch(at place, offset string) string {
	if at.shape == fixedBlob {
		return fmt.Sprintf("%s = [%d]$byte(b[%s:])", at.expr, at.length, offset)
	}
	return fmt.Sprintf("$wire.Get%s(b[%s:], %s)", scalarName(at.layout), offset, at.pointer())
}

func (d decoder) readValue(at place) {
	if at.isListedString() {
		d.line("if !texts.Read(r, data, %s) {\nreturn $wire.In(r.Err(), %s)\n}", at.pointer(), at.where())
		return
	}
	switch at.shape {
	case text:
		d.setString(at, "r.ReadString"+at.prefixName()+"()")
	case fixedText:
		d.setString(at, fmt.Sprintf("r.ReadFixedString(%d)", at.length))
	case blob:
		d.line("%s = $append(%[1]s[:0], r.View(r.ReadCount%s(1))...)", at.expr, at.prefixName())
	case list:
		d.line("$wire.Resize(%s, r.ReadCount%s(%d))", at.pointer(), at.prefixName(), at.elem.minSize)
	}
	if at.shape != fixedList {
		d.line("if err := r.Err(); err != $nil {\nreturn $wire.In(err, %s)\n}", at.where())
	}
	if at.shape == list && at.elem.skips {
		d.line("$wire.Clear(%s) // of the skipped fields of earlier elements", at.expr)
	}
	if at.elem != nil {
		d.loop(at, func(elem place) { d.read(elem, elem.plain) })
	}
}

func (d decoder) setString(at place, value string) {
	if at.named {
		d.line("$wire.SetString(%s, %s)", at.pointer(), value)
	} else {
		d.line("%s = %s", at.expr, value)
	}
}

func (d decoder) extensions(v place) {
	d.line("\next := [...]$wire.Extension{")
	for _, x := range v.extensions {
		entry := fmt.Sprintf("Name: %q, ID: %d, Kind: $message.Kind%s", x.name, x.id, kindName(x.kind))
		if x.shape == fixedBlob {
			entry += fmt.Sprint(", Size: ", x.length)
		}
		if !x.optional {
			entry += ", Required: $true"
		}
		d.line("{%s},", entry)
	}
	d.line("}\nif err := $wire.Finish(r, data, %q, ext[:]); err != $nil {\nreturn err\n}", v.name)
	for i, x := range v.extensions {
		at, value := v.member(x), fmt.Sprintf("ext[%d].Value", i)
		if !x.optional {
			d.setExtension(at, value)
			continue
		}
		d.line("%s = $nil\nif %s != $nil {", at.expr, value)
		at.expr = "*$wire.New(" + at.pointer() + ")"
		d.setExtension(at, value)
		d.line("}")
	}
	d.line("return $nil")
}

func (d decoder) setExtension(at place, value string) {
	switch {
	case at.shape == scalar:
		d.line("$wire.Get%s(%s, %s)", scalarName(at.layout), value, at.pointer())
	case at.shape == text:
		d.line("$wire.SetString(%s, %s)", at.pointer(), value)
	case at.shape == fixedBlob:
		d.line("%s = [%d]$byte(%s)", at.expr, at.length, value)
	case strings.HasPrefix(at.expr, "*"):
		d.line("%s = $append([]$byte{}, %s...)", at.expr, value)
	default:
		d.line("%s = $append(%[1]s[:0], %s...)", at.expr, value)
	}
}
