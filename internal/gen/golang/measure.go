package golang

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
)

// This file prints the first pass of encoding, which checks a value and adds up its size.

// offset returns the size so far.
func (f *function) offset() string {
	if f.unadded == 0 {
		return f.size
	}
	return fmt.Sprint(f.size, "+", f.unadded)
}

// add prints the addition of an amount to the size, along with any constants held back.
func (f *function) add(amount string) {
	if f.unadded != 0 {
		amount = fmt.Sprint(f.unadded, " + ", amount)
	}
	f.line("%s += %s", f.size, amount)
	f.unadded = 0
}

// flush prints the addition of any constants held back. It is needed before a branch or a
// loop, and at the end of one.
func (f *function) flush() {
	if f.unadded != 0 {
		f.line("%s += %d", f.size, f.unadded)
	}
	f.unadded = 0
}

// refuseIf prints a test, and the return of that fault for the place if the test is true.
func (f *function) refuseIf(at place, test, fault string) {
	f.failIf(test, f.expr("$wire.At(%s, %s, %s)", fault, f.offset(), at.where()))
}

// check prints a call that returns a wire.Fault.
func (f *function) check(at place, call string) {
	f.refuseIf(at, "fault := "+call+"; fault != nil", "fault")
}

// measureContent measures a message or a variant, with its extension area.
func (f *function) measureContent(at place) {
	f.measureFields(at, ownLists(at.Struct))
	for _, x := range at.Struct.Area.Extensions {
		if x.Kind == schema.ExtensionList {
			f.add(fmt.Sprintf("%s.EndList(%d)", f.encoder, x.Ext))
			continue
		}
		if value := f.source(at, x.Field); x.Value == value.Type {
			f.measureAlone(value)
		} else {
			f.ifPresent(value, f.measureAlone)
		}
	}
	f.flush()
}

// measureAlone measures an extension field that is no list.
func (f *function) measureAlone(at place) {
	if at.Fixed {
		f.checkValue(at)
		f.unadded += int64(len(fieldHeader(0, 0, at.MinSize))) + at.MinSize
		return
	}
	f.checkLength(at)
	f.unadded += 2
	f.add(f.expr("$wire.Counted(len(%s))", at.expr))
}

// ifPresent prints body for what a pointer points to, if it is not nil.
func (f *function) ifPresent(at place, body func(place)) {
	f.flush()
	f.line("if %s != nil {", at.expr)
	body(at.pointee(at.expr))
	f.flush()
	f.line("}")
}

// measureFields measures a struct's fixed fields, and encodes those extensions to
// their lists.
func (f *function) measureFields(at place, listed []*schema.Field) {
	for _, field := range at.Struct.Fields {
		f.measure(f.source(at, field))
	}
	for _, field := range listed {
		value, wanted := f.source(at, field), "true"
		if value.Kind == schema.KindOptional {
			wanted = value.expr + " != nil"
		}
		list := f.local("list")
		inner := *f
		inner.encoder, inner.size, inner.unadded = "(&"+list+".Encoder)", f.local("valueSize"), 0
		f.line("{ // extension %d\n%s := %s.Add(%[1]d, %[4]s)\nvar %s int64", field.Ext, list, f.encoder, wanted, inner.size)
		inner.measure(value)
		inner.flush()
		inner.refuseIf(value, f.expr("!$wire.Fits(%s.Values, %s)", list, inner.size), f.expr("$wire.NoRoom(%s)", inner.size))
		f.line("dst := $wire.Grow(%s.Values, %s)", list, inner.size)
		inner.write(value)
		f.line("%s.Values = dst\n}", list)
	}
}

func (f *function) measure(at place) {
	if f.hasConstantSize(at.Type) {
		f.unadded += at.MinSize
		return
	}
	switch at.Kind {
	case schema.KindStruct:
		if at.IsBody() {
			f.measureBy(at, f.bodyMeasurer(at.Struct), at.pointer())
		} else if hasFunctions(at.Type) {
			f.measureBy(at, f.measurer(at.Type), at.argument())
		} else {
			f.measureFields(at, at.Struct.Extensions)
		}
	case schema.KindUnion:
		f.measureBy(at, f.unionMeasurer(at.Union), at.expr)
	case schema.KindOptional:
		f.unadded++
		f.ifPresent(at, f.measure)
	case schema.KindArray:
		f.measureElements(at)
	case schema.KindList:
		f.measureCount(at)
		f.measureElements(at)
	case schema.KindMap:
		f.measureCount(at)
		f.measureMap(at)
	case schema.KindString, schema.KindBytes:
		f.measureText(at)
	default:
		f.measureNumber(at)
	}
}

// measureBy calls a function that takes the size so far and returns it with more.
func (f *function) measureBy(at place, name, argument string) {
	sum := f.local("sum")
	f.line("%s, err := %s(%s, %s, %s)", sum, name, f.encoder, f.offset(), argument)
	f.failIf("err != nil", f.expr("$wire.In(err, %s)", at.where()))
	f.line("%s = %s", f.size, sum)
	f.unadded = 0
}

func (f *file) measurer(t *schema.Type) string {
	return f.structFunction("measure", t, func(name, param string, each func(*function, func(place))) {
		fn := f.function("return 0, %s")
		f.line("\nfunc %s(e *$wire.Encoder, size int64, %s) (int64, error) {", name, param)
		each(fn, func(at place) {
			fn.measureFields(at, at.Struct.Extensions)
			fn.flush()
		})
		f.line("return size, nil\n}")
	})
}

func (f *function) measureElements(at place) {
	switch {
	case f.hasConstantSize(at.Elem):
		f.add(fmt.Sprintf("%d * int64(len(%s))", at.Elem.MinSize, at.expr))
	case hasFunctions(at.Elem):
		f.measureBy(at, f.measurer(at.Type), at.argument())
	default:
		f.flush()
		f.loop(at, func(elem place) {
			f.measure(elem)
			f.flush()
		})
	}
}

func (f *function) measureMap(at place) {
	call := f.sortCall(at)
	if f.hasConstantSize(at.Key) && f.hasConstantSize(at.Elem) {
		f.line("%s", call)
		f.add(fmt.Sprintf("%d * int64(len(%s))", at.ElemMinSize(), at.expr))
		return
	}
	f.flush()
	var early string
	if f.encodesEarly(at.Type) {
		early = f.local("early")
		f.line("%s := $wire.NewEarly(%s)", early, f.size)
		defer f.line("%s.End(%s)", early, f.encoder)
	}
	pairs, order := f.sortedPairs(call)
	f.eachPair(at, pairs, order, func(key, value place) {
		f.measure(key)
		f.measure(value)
		f.flush()
		if early != "" {
			f.line("if %s.Takes(%s, %s) {\ndst := %[1]s.Room(%[2]s, %[3]s)", early, f.encoder, f.size)
			f.write(key)
			f.write(value)
			f.line("%s.Wrote(dst)\n}", f.encoder)
		}
	})
}

// sortCall returns the call that puts the pairs of the map at a place in order.
func (f *function) sortCall(at place) string {
	switch at.Key.Kind {
	case schema.KindString:
		return f.expr("$wire.SortStrings(%s, %s)", f.encoder, at.expr)
	case schema.KindBytes:
		compare := f.helper("compareKeys", fmt.Sprint(at.Key.Length), func(name string) {
			f.line("\nfunc %s[K ~[%d]byte](a, b K) int { return $bytes.Compare(a[:], b[:]) }", name, at.Key.Length)
		})
		return f.expr("$wire.SortBy(%s, %s, %s)", f.encoder, at.expr, compare)
	}
	return f.expr("$wire.SortIntegers(%s, %s)", f.encoder, at.expr)
}

// sortedPairs returns the variables that hold a call's pairs and their order.
func (f *function) sortedPairs(call string) (pairs, order string) {
	pairs, order = f.local("pairs"), f.local("order")
	f.line("%s, %s := %s", pairs, order, call)
	return pairs, order
}

// eachPair prints a loop over the pairs of the map at a place.
func (f *function) eachPair(at place, pairs, order string, body func(key, value place)) {
	pair, i := f.local("pair"), f.local("i")
	f.line("for %s := range %s {\n%s := &%s[%[2]s[%[1]s]]", i, order, pair, pairs)
	body(at.element(at.Key, pair+".Key", i), at.element(at.Elem, pair+".Value", i))
	f.line("}")
}

// checkLength prints a check of a length against its field's limit. A limit that no
// content can reach needs none, since the total size is checked.
func (f *function) checkLength(at place) {
	if at.Limit() <= schema.MaxContent {
		f.refuseIf(at, fmt.Sprintf("len(%s) > %d", at.expr, at.Limit()), f.expr("$wire.TooLong(len(%s), %d)", at.expr, at.Limit()))
	}
}

func (f *function) measureCount(at place) {
	f.checkLength(at)
	if at.Count == schema.CountUvarint {
		f.add(f.expr("$wire.CountSize(len(%s))", at.expr))
	} else {
		f.unadded += at.MinSize
	}
}

func (f *function) measureText(at place) {
	switch at.Count {
	case schema.CountUvarint:
		f.checkLength(at)
		f.add(f.expr("$wire.Counted(len(%s))", at.expr))
		return
	case schema.CountFixed, schema.CountCString:
		f.check(at, f.expr("$wire.CheckZeroEnded(%s, %s)", at.text(), f.limit(at.Type)))
	default:
		f.checkLength(at)
	}
	f.unadded += at.MinSize
	if !at.Fixed {
		f.add(fmt.Sprintf("int64(len(%s))", at.expr))
	}
}

func (f *function) measureNumber(at place) {
	if at.Encoding == schema.Stepped { // rounded once, for both the check and the size
		steps := f.local("steps")
		f.line("%s := %s", steps, f.steps(at))
		f.check(at, f.expr("$wire.CheckSteps(%s)", steps))
		f.add(f.expr("$wire.UvarintSize($wire.Zigzag(int64(%s)))", steps))
		return
	}
	f.checkValue(at)
	if at.Fixed {
		f.unadded += at.MinSize
	} else {
		f.add(f.expr("$wire.UvarintSize(%s)", f.varint(at)))
	}
}

// checkValue refuses a number that does not fit its field.
func (f *function) checkValue(at place) {
	switch {
	case at.Kind == schema.KindTime:
		f.check(at, f.expr("$wire.CheckTime(%s)", f.time(at)))
	case at.Encoding == schema.Stepped:
		f.check(at, f.expr("$wire.CheckSteps(%s)", f.steps(at)))
	case at.Go.Native:
		f.refuseIf(at, fmt.Sprintf("int64(%s) != int64(%s(%[1]s))", at.expr, at.Kind), f.expr("$wire.TooWide()"))
	}
}

func (f *file) steps(at place) string {
	return f.expr("$wire.Steps(%s, %s)", f.convert(at, "float64"), step(at.Type))
}

// varint returns the uint64 that stands for the number at a place.
func (f *file) varint(at place) string {
	switch {
	case at.Encoding == schema.Stepped:
		return f.expr("$wire.Zigzag(int64(%s))", f.steps(at))
	case !at.Kind.IsInteger():
	case at.Encoding == schema.Zigzag:
		return f.expr("$wire.Zigzag(%s)", f.convert(at, "int64"))
	case at.Encoding == schema.Varint && at.Kind.IsSigned() && at.Kind.Width() < 8:
		return "uint64(" + f.convert(at, "uint32") + ")"
	case at.Encoding == schema.Varint:
		return f.convert(at, "uint64")
	}
	f.unknown(at.Type)
	return "0"
}
