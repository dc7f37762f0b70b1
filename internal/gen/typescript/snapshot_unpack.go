package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// rowUnpacker returns the function that makes the value of one of t's rows.
func (s snapshotPrinter) rowUnpacker(t *schema.Table) string {
	// Strict compilers refuse a parameter that is unused, unless its name says so.
	parameters := "_words, _at"
	if hasNode(t.Row, schema.NodeNumber) || hasNode(t.Row, schema.NodeOptional) {
		parameters = "words, at"
	}
	if hasNode(t.Row, schema.NodeText) || hasNode(t.Row, schema.NodeContent) || hasNode(t.Row, schema.NodeTable) {
		parameters += ", state, row"
	}
	return fmt.Sprintf("(%s) => (%s)", parameters, s.unpack(t, t.Row))
}

// hasNode reports whether n, or a node under it in the same row, is of that kind and is unpacked.
func hasNode(n *schema.Node, kind schema.NodeKind) bool {
	if n.IsRetired() {
		return false
	}
	return n.Kind == kind || slices.ContainsFunc(n.Children, func(child *schema.Node) bool { return hasNode(child, kind) })
}

// unpack returns an expression for the value of n, in a row of t.
func (s snapshotPrinter) unpack(t *schema.Table, n *schema.Node) string {
	switch n.Kind {
	case schema.NodeNumber:
		return s.unpackNumber(n)
	case schema.NodeText, schema.NodeContent:
		return fmt.Sprintf("$.unpackBlob(state, %s, row, %s) ?? %s", s.tableName(t), s.blobName(t, n.At), s.zero(n.Type))
	case schema.NodeOptional:
		return fmt.Sprintf("%s === 0 ? null : %s", word(n.At), s.unpack(t, n.Children[0]))
	case schema.NodeStruct:
		children := map[*schema.Field]*schema.Node{}
		for _, child := range n.Children {
			children[child.Field] = child
		}
		return literal(n.Type.Struct, "", func(f *schema.Field) string { return s.unpack(t, children[f]) })
	case schema.NodeArray:
		var elements []string
		for _, child := range n.Children {
			elements = append(elements, s.unpack(t, child))
		}
		if n.Type.Kind == schema.KindBytes {
			return fmt.Sprintf("new %s([%s])", s.global("Uint8Array"), strings.Join(elements, ", "))
		}
		return "[" + strings.Join(elements, ", ") + "]"
	case schema.NodeTable:
		arguments := "(state, " + s.tableName(n.Table) + ", row)"
		switch n.Table.Kind {
		case schema.TableMap:
			return "$.unpackMap" + arguments
		case schema.TableArray:
			return "$.unpackArray" + arguments + " ?? " + s.zero(n.Type)
		}
		return "$.unpackList" + arguments
	}
	return s.unknown("node", fmt.Sprint(n.Kind))
}

// word returns one of the row's words. It is always there, which the compiler cannot know.
func word(at int) string {
	return fmt.Sprintf("(words[%s] ?? 0)", plus("at", int64(at)))
}

func (g *generator) unpackNumber(n *schema.Node) string {
	t, first := n.Type, word(n.At)
	both := first + ", " + word(n.At+1)
	if t.Encoding == schema.Stepped {
		return g.fromSteps(t, first)
	}
	switch t.Kind {
	case schema.KindBool:
		return first + " !== 0"
	case schema.KindInt8, schema.KindInt16:
		return fmt.Sprintf("(%s << %d) >> %[2]d", first, 32-8*t.Kind.Width())
	case schema.KindUint32:
		return first + " >>> 0"
	case schema.KindInt64, schema.KindUint64:
		return fmt.Sprintf("$.joinBigInt(%s, %t)", both, t.Kind.IsSigned())
	case schema.KindFloat32:
		return "$.wordFloat32" + first
	case schema.KindFloat64:
		return "$.joinFloat64(" + both + ")"
	case schema.KindDuration:
		return "$.joinDuration(" + both + ")"
	case schema.KindTime:
		return "new " + g.global("Date") + "($.joinMilliseconds(" + both + "))"
	}
	return first
}
