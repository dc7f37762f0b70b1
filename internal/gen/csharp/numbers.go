package csharp

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gamewire/gamewire/internal/schema"
)

const swap = "system::Buffers.Binary.BinaryPrimitives.ReverseEndianness"

// rawType returns the integer type that holds the bits of a number.
func rawType(t *schema.Type) string {
	switch t.Kind {
	case schema.KindBool:
		return "byte"
	case schema.KindFloat32:
		return "int"
	case schema.KindFloat64, schema.KindTime, schema.KindDuration:
		return "long"
	}
	return numberTypes[t.Kind]
}

// isMemoryImage reports whether t's bytes on the wire are those of its C# value.
func isMemoryImage(t *schema.Type) bool {
	return isNumber(t) && t.Plain && t.Encoding == schema.LittleEndian && t.Kind != schema.KindBool && t.Kind != schema.KindDuration
}

// varintBits returns the width of the varint that carries t.
func varintBits(t *schema.Type) int64 { return max(32, 8*t.Kind.Width()) }

func stepOf(t *schema.Type) string { return strconv.FormatFloat(t.Step, 'g', -1, 64) + "d" }

// fromSteps returns the float that a number of steps stands for.
func (g *generator) fromSteps(t *schema.Type, steps string) string {
	if least, most, clamps := t.StepRange(); clamps {
		steps = fmt.Sprintf("system::Math.Clamp(%s, %d, %d)", steps, least, most)
	}
	// The first cast rounds the product to a double, as Go does, on a runtime that keeps more.
	return fmt.Sprintf("(%s)(double)(%s * %s)", g.typeOf(t), steps, stepOf(t))
}

// readNumber prints the reading of a number outside a fixed run.
func (g *generator) readNumber(t *schema.Type, target, fail string) {
	if t.Fixed {
		g.line("if (!r.Has(b, at, %d)) %s", t.MinSize, fail)
		g.setFixed(t, target, g.fixedAt(t, "at"), "at", fail)
		g.line("at += %d;", t.MinSize)
		return
	}
	method, wide, bits := "Zigzag", "long", varintBits(t)
	switch {
	case t.Encoding == schema.Stepped:
		bits = 32
	case t.Encoding == schema.Varint && t.Kind.IsSigned():
		method = "Varint"
	case t.Encoding == schema.Varint:
		method, wide = "Uvarint", "ulong"
	case t.Encoding != schema.Zigzag:
		g.unknown(t)
	}
	raw, next := g.local("raw"), g.local("next")
	g.line("int %s = r.%s(b, at, %d, out %s %s);", next, method, bits, wide, raw)
	if t.Kind.IsInteger() && bits == 32 {
		g.line("if (%s < 0) { r.BlameWidth(); %s }", next, fail)
	} else {
		g.line("if (%s < 0) %s", next, fail)
	}
	if t.Encoding == schema.Stepped {
		g.line("%s = %s;", target, g.fromSteps(t, raw))
	} else {
		if t.Kind.Width() < 4 {
			g.line("if (!r.Fits(at, (long)%s, %s.MinValue, %[2]s.MaxValue)) %s", raw, rawType(t), fail)
		}
		g.setNumber(t, target, "("+rawType(t)+")"+raw, "at", fail)
	}
	g.line("at = %s;", next)
}

// fixedAt returns the bits of the fixed-width number at that position of b.
func (g *generator) fixedAt(t *schema.Type, at string) string {
	if rawType(t) == "byte" {
		return "b[" + at + "]"
	}
	return g.loneNumber(t, at, sliceOfB)
}

// setFixed is setNumber for bits that are still in the wire's byte order.
func (g *generator) setFixed(t *schema.Type, target, raw, at, fail string) {
	if t.Encoding == schema.BigEndian {
		raw = swap + "(" + raw + ")"
	}
	g.setNumber(t, target, raw, at, fail)
}

// setNumber prints the conversion of raw, an expression of t's rawType, to target.
func (g *generator) setNumber(t *schema.Type, target, raw, at, fail string) {
	switch {
	case t.Kind == schema.KindTime:
		g.line("if (!r.Time(%s, %s, out %s)) %s", at, raw, target, fail)
	case t.Kind == schema.KindDuration:
		g.line("%s = runtime::Values.Duration(%s);", target, raw)
	case t.Kind == schema.KindBool:
		g.line("%s = %s != 0;", target, raw)
	case t.Kind == schema.KindFloat32:
		g.line("%s = system::BitConverter.Int32BitsToSingle(%s);", target, raw)
	case t.Kind == schema.KindFloat64:
		g.line("%s = system::BitConverter.Int64BitsToDouble(%s);", target, raw)
	case t.Enum != nil:
		g.line("%s = (%s)%s;", target, g.typeOf(t), raw)
	default:
		g.line("%s = %s;", target, raw)
	}
}

// writeNumber prints the writing of a number outside a fixed run.
func (g *generator) writeNumber(t *schema.Type, value, fail string) {
	if t.Encoding == schema.Stepped {
		g.advance(fmt.Sprintf("w.Step(at, %s, %s)", value, stepOf(t)), fail)
		return
	}
	raw := g.bitsOf(t, value, "at", fail)
	switch {
	case t.Fixed && rawType(t) == "byte":
		g.line("at = w.Byte(at, %s);", raw)
	case t.Fixed:
		g.line("%s = %s;", g.loneNumber(t, "at", roomInW), raw)
		g.line("at += %d;", t.MinSize)
	case t.Encoding == schema.Zigzag:
		g.line("at = w.Zigzag(at, %s);", raw)
	case t.Encoding == schema.Varint && t.Kind.IsSigned():
		g.line("at = w.Varint(at, %d, %s);", varintBits(t), raw)
	case t.Encoding == schema.Varint:
		g.line("at = w.Uvarint(at, %s);", raw)
	default:
		g.unknown(t)
	}
}

// bitsOf returns value as t's rawType, in the wire's byte order. It first prints
// the check of a value that may not fit.
func (g *generator) bitsOf(t *schema.Type, value, at, fail string) string {
	raw := value
	switch {
	case t.Kind == schema.KindTime:
		raw = g.local("microseconds")
		g.line("if (!w.Time(%s, %s, out long %s)) %s", at, value, raw, fail)
	case t.Kind == schema.KindDuration:
		raw = g.local("nanoseconds")
		g.line("if (!w.Duration(%s, %s, out long %s)) %s", at, value, raw, fail)
	case t.Kind == schema.KindBool:
		raw = value + " ? (byte)1 : (byte)0"
	case t.Kind == schema.KindFloat32:
		raw = "system::BitConverter.SingleToInt32Bits(" + value + ")"
	case t.Kind == schema.KindFloat64:
		raw = "system::BitConverter.DoubleToInt64Bits(" + value + ")"
	case t.Enum != nil:
		raw = "(" + rawType(t) + ")" + value
	}
	if t.Encoding == schema.BigEndian {
		return swap + "(" + raw + ")"
	}
	return raw
}

// saturate fits a size to an int. No value that large can be sent.
func saturate(size int64) int64 { return min(size, math.MaxInt32) }
