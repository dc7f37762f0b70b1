package main

import (
	"fmt"
	"math"
	"strings"

	// Vendoring the command must bring this along, for the code that it writes.
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// An encoder writes AppendBinary, which first measures and checks the whole
// value, so that it grows dst once and cannot fail half way.
type encoder struct {
	*printer
	constant int64    // bytes that are yet to be added to size,
	terms    []string // and expressions that are
}

func writeEncoder(p *printer, m *layout) {
	e, v := &encoder{printer: p}, root(m)
	p.line("\n// AppendBinary implements [encoding.BinaryAppender].")
	p.line("func (v %s) AppendBinary(dst []$byte) ([]$byte, $error) {", m.name)
	p.line("var size $int64")
	e.measure(v)
	for _, x := range m.extensions {
		e.extension(v, x, e.measureExtension)
	}
	e.flush()
	p.line("if size > $wire.Room(dst) {\nreturn dst, $wire.NoRoom(size, %q)\n}", m.name)
	p.line("dst = $wire.Grow(dst, size)\n")

	body := &encoder{printer: new(printer)}
	body.put(v)
	for _, x := range m.extensions {
		body.extension(v, x, body.putExtension)
	}
	if strings.Contains(body.String(), "dst, b =") {
		p.line("var b []$byte")
	}
	p.line("%sreturn dst, $nil\n}", body)

	p.line("\n// MarshalBinary implements [encoding.BinaryMarshaler].")
	p.line("func (v %s) MarshalBinary() ([]$byte, $error) {", m.name)
	p.line("b, err := v.AppendBinary($nil)\nreturn b[:$len(b):$len(b)], err\n}")
}

func (e *encoder) add(constant int64, format string, args ...any) {
	e.constant += constant
	e.terms = append(e.terms, fmt.Sprintf(format, args...))
}

// flush brings size up to date.
func (e *encoder) flush() {
	if e.constant > 0 {
		e.terms = append([]string{fmt.Sprint(e.constant)}, e.terms...)
	}
	if len(e.terms) > 0 {
		e.line("size += %s", strings.Join(e.terms, " + "))
	}
	e.constant, e.terms = 0, nil
}

func (e *encoder) measure(at place) {
	at.walk(func(r run) { e.constant += r.size() }, e.measureValue)
}

func (e *encoder) measureValue(at place) {
	length := "$len(" + at.expr + ")"
	if limit := at.countLimit(); limit < math.MaxInt32 {
		e.flush()
		e.line("if %s > %d {\nreturn dst, $wire.TooLong(size, %[1]s, %[2]d, %s)\n}", length, limit, at.where())
	}
	switch {
	case at.shape == fixedText:
		e.flush()
		e.line("if err := $wire.CheckFixed(size, %s, %d, %s); err != $nil {\nreturn dst, err\n}", at.expr, at.length, at.where())
		e.constant += at.length
	case at.elem == nil && at.prefix == 0:
		e.add(0, "$wire.Counted(%s)", length)
	case at.elem == nil:
		e.add(at.minSize, "$int64(%s)", length)
	case at.shape == list && at.prefix == 0:
		e.add(0, "$wire.CountSize(%s)", length)
	case at.shape == list:
		e.constant += at.minSize
	}
	switch {
	case at.elem == nil:
	case at.elem.plain && at.elem.minSize == 1:
		e.add(0, "$int64(%s)", length)
	case at.elem.plain:
		e.add(0, "%d*$int64(%s)", at.elem.minSize, length)
	default:
		e.flush()
		e.loop(at, func(elem place) {
			e.measure(elem)
			e.flush()
		})
	}
}

func (e *encoder) put(at place) { at.walk(e.putRun, e.putValue) }

func (e *encoder) putRun(r run) {
	e.line("dst, b = $wire.Next(dst, %d)", r.size())
	e.move(r, store, "", 0)
}

func store(at place, offset string) string {
	if at.shape == fixedBlob {
		return fmt.Sprintf("*(*[%d]$byte)(b[%s:]) = %s", at.length, offset, at.expr)
	}
	return fmt.Sprintf("$wire.Put%s(b[%s:], %s)", scalarName(at.layout), offset, at.expr)
}

func (e *encoder) putValue(at place) {
	count := fmt.Sprintf("dst = $wire.AppendCount(dst, %d, $len(%s))", at.prefix, at.expr)
	switch {
	case at.shape == fixedText:
		e.line("dst = $wire.AppendFixed(dst, %s, %d)", at.expr, at.length)
	case at.shape == text && at.prefix == 0 && !at.named:
		e.line("dst = $wire.AppendString(dst, %s)", at.expr)
	case at.shape == fixedList:
		e.loop(at, e.put)
	case at.shape == list:
		e.line("%s", count)
		e.loop(at, e.put)
	default:
		e.line("%s\ndst = $append(dst, %s...)", count, at.expr)
	}
}

// extension calls write for the extension x, inside a test for nil if it is optional.
func (e *encoder) extension(v place, x field, write func(place, field)) {
	at := v.member(x)
	if !x.optional {
		write(at, x)
		return
	}
	e.flush()
	e.line("if %s != $nil {", at.expr)
	at.expr = "*" + at.expr
	write(at, x)
	e.flush()
	e.line("}")
}

func (e *encoder) measureExtension(at place, x field) {
	e.constant += int64(len(extensionHeader(x)))
	e.measure(at)
}

func (e *encoder) putExtension(at place, x field) {
	header := strings.ReplaceAll(fmt.Sprint(extensionHeader(x)), " ", ", ")
	e.line("dst = $append(dst, %s) // extension %d, %v", strings.Trim(header, "[]"), x.id, x.kind)
	e.put(at)
}

// extensionHeader returns x's ID and kind, and its length unless that varies.
func extensionHeader(x field) []byte {
	header := []byte{x.id, byte(x.kind)}
	if x.plain {
		return wire.AppendCount(header, 0, int(x.minSize))
	}
	return header
}
