package typescript

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// isScalar reports whether one call to a DataView reads or writes t.
func isScalar(t *schema.Type) bool {
	fixedWidth := t.Encoding == schema.LittleEndian || t.Encoding == schema.BigEndian
	return fixedWidth && t.Kind.Width() > 0 && (t.Kind.Width() < 8 || t.Kind == schema.KindFloat64)
}

// joinsRun reports whether t is a scalar, or a Flat struct of nothing else.
func joinsRun(t *schema.Type) bool {
	if t.Kind == schema.KindStruct && t.Flat && t.MinSize > 0 {
		return !slices.ContainsFunc(t.Struct.Fields, func(f *schema.Field) bool { return !joinsRun(f.Type) })
	}
	return isScalar(t)
}

// pieces returns s.Pieces with only scalars left in the runs. Arrays and 64-bit
// integers need a call in JavaScript, beside which a bounds check costs nothing.
func pieces(s *schema.Struct) (all []schema.Piece) {
	for _, piece := range s.Pieces {
		for i, f := range piece.Fields {
			joins := piece.Run && joinsRun(f.Type)
			if i == 0 || !joins || !all[len(all)-1].Run {
				all = append(all, schema.Piece{Run: joins})
			}
			last := &all[len(all)-1]
			last.Fields = append(last.Fields, f)
			last.Size += f.Type.MinSize
		}
	}
	return all
}

// accessor returns the end of the name of a scalar's DataView methods, and the
// argument for its byte order.
func accessor(t *schema.Type) (name, order string) {
	if t.Kind == schema.KindBool {
		return "Uint8", ""
	}
	if t.Kind.Width() > 1 && t.Encoding == schema.LittleEndian {
		order = ", true"
	}
	return gen.Title(string(t.Kind)), order
}

// plus returns the place that lies offset bytes after the variable at.
func plus(at string, offset int64) string {
	if offset == 0 {
		return at
	}
	return fmt.Sprint(at, " + ", offset)
}

// bounds returns the least and the greatest value of an integer of up to 32 bits,
// as two arguments.
func bounds(k schema.Kind) string {
	bits := 8 * k.Width()
	if k.IsSigned() {
		return fmt.Sprint(int64(-1)<<(bits-1), ", ", int64(1)<<(bits-1)-1)
	}
	return fmt.Sprint("0, ", int64(1)<<bits-1)
}

// runtimeCall says which of the runtime's functions handles a number that is no
// scalar, a string or bytes. The functions are named read and write plus name, and
// both end with the same arguments.
func (g *generator) runtimeCall(t *schema.Type) (name, arguments string) {
	switch {
	case t.Kind == schema.KindString && t.Count == schema.CountCString:
		return "CString", ", " + limit(t)
	case t.Kind == schema.KindString || t.Kind == schema.KindBytes:
		name = gen.Title(string(t.Kind))
		if t.Count == schema.CountFixed {
			return "Fixed" + name, fmt.Sprint(", ", t.Length)
		} else if t.Count == schema.CountUvarint && t.Max == 0 {
			return name, ""
		}
		return name, ", " + g.count(t)
	case t.Kind == schema.KindTime, t.Kind == schema.KindDuration:
		return gen.Title(string(t.Kind)), ", " + g.encoding(t)
	case t.Kind.IsInteger() && t.Kind.Width() == 8:
		return "BigInt", fmt.Sprint(", ", g.encoding(t), ", ", t.Kind.IsSigned())
	case t.Kind.IsInteger():
		return "Varint", ", " + g.encoding(t) + ", " + bounds(t.Kind)
	}
	return g.unknown("type", t.String()), ""
}

// stepSize returns the number whose multiples a stepped float is sent as.
func stepSize(t *schema.Type) string { return strconv.FormatFloat(t.Step, 'g', -1, 64) }

// fromSteps returns an expression for the float that a number of steps stands for, at t's precision.
func (g *generator) fromSteps(t *schema.Type, steps string) string {
	if least, most, clamps := t.StepRange(); clamps {
		steps = fmt.Sprintf("%s.min(%[1]s.max(%s, %d), %d)", g.global("Math"), steps, least, most)
	}
	return g.rounded(t, steps+" * "+stepSize(t))
}

// rounded returns an expression for number at the precision of the float type t.
func (g *generator) rounded(t *schema.Type, number string) string {
	if t.Kind == schema.KindFloat32 {
		return g.global("Math") + ".fround(" + number + ")"
	}
	return number
}

func (g *generator) encoding(t *schema.Type) string {
	switch t.Encoding {
	case schema.LittleEndian:
		return "$.LITTLE_ENDIAN"
	case schema.BigEndian:
		return "$.BIG_ENDIAN"
	case schema.Varint:
		return "$.VARINT"
	case schema.Zigzag:
		return "$.ZIGZAG"
	}
	return g.unknown("encoding", string(t.Encoding))
}

var countForms = map[schema.Op]string{
	schema.OpCount: "$.COUNT", schema.OpCount8: "$.COUNT8",
	schema.OpCount16: "$.COUNT16", schema.OpCount16BE: "$.COUNT16_BE",
	schema.OpCount32: "$.COUNT32", schema.OpCount32BE: "$.COUNT32_BE",
}

// count returns the form and the limit of t's count, as two arguments.
func (g *generator) count(t *schema.Type) string {
	if t.CountOp() == schema.OpCount && t.Count != schema.CountUvarint {
		return g.unknown("count", string(t.Count))
	}
	return countForms[t.CountOp()] + ", " + limit(t)
}

func limit(t *schema.Type) string {
	if t.Limit() == math.MaxInt32 {
		return "$.MAX_COUNT"
	}
	return fmt.Sprint(t.Limit())
}
