package golang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// This file prints the description of a snapshot's tables, which package
// message/snapshot codes by.

// snapshotPrinter prints what one snapshot needs.
type snapshotPrinter struct {
	*file
	m *schema.Message
	// variables has, for each content, an expression that points to a new variable of its type.
	variables map[*schema.Node]string
}

func (f *file) snapshot(m *schema.Message, receiver string) {
	s := &snapshotPrinter{f, m, map[*schema.Node]string{}}
	root := m.Snapshot.Tables[0].Row
	s.findVariables(root, place{Type: root.Type, expr: f.expr("(*$wire.NewPointee((*%s)(nil)))", f.variantType(m.Struct))})

	f.line("\n// WireSnapshot describes the type to package snapshot.")
	f.line("func (%s) WireSnapshot() *$wire.Snapshot[%s] { return &%s }", receiver, m.Name, f.helper("snapshot", m.Name, s.describe))
}

func (s *snapshotPrinter) describe(name string) {
	s.line("\nvar %s = $wire.Snapshot[%s]{\nTables: []$wire.Table{", name, s.m.Name)
	for _, t := range s.m.Snapshot.Tables {
		s.line("%d: {\nPath: %q, Words: %d, Blobs: %d, RowSize: %d,", t.Index, t.Path, t.Words, t.Blobs, t.FixedRowSize())
		switch t.Kind {
		case schema.TableArray:
			s.line("Parent: %d, Array: true, Limit: %d,", t.Parent.Index, t.Type.Length)
		case schema.TableList, schema.TableMap:
			s.line("Parent: %d, Limit: %s,", t.Parent.Index, s.limit(t.Type))
		}
		s.columns("Keys", t.Keys)
		s.line("Group: $wire.Group{")
		s.group(t.Group)
		s.line("},\n},")
	}
	if slices.ContainsFunc(s.m.Snapshot.Tables, func(t *schema.Table) bool { return t.Retired }) {
		s.line("},\nRead: $wire.RefusePlain[%s],", s.m.Name)
	} else {
		s.line("},\nRead: %s,", s.messageReader(s.m))
	}
	s.line("Pack: %s,\nUnpack: %s,\n}", s.helper("pack", s.m.Name, s.packer), s.helper("unpack", s.m.Name, s.unpacker))
}

func (s *snapshotPrinter) group(g *schema.Group) {
	s.columns("Columns", g.Columns)
	if len(g.Tables) > 0 {
		var indexes []string
		for _, t := range g.Tables {
			indexes = append(indexes, fmt.Sprint(t.Index))
		}
		s.line("Tables: []int{%s},", strings.Join(indexes, ", "))
	}
	if len(g.Extensions) > 0 {
		s.line("Extensions: []$wire.Group{")
		for _, x := range g.Extensions {
			s.line("{\nID: %d, Required: %t, Path: %q,", x.ID, x.Required, x.Path)
			s.group(x)
			s.line("},")
		}
		s.line("},")
	}
}

var columnKinds = map[schema.ColumnKind]string{
	schema.ColumnFixed: "FixedColumn", schema.ColumnVarint: "VarintColumn", schema.ColumnZigzag: "ZigzagColumn",
	schema.ColumnText: "TextColumn", schema.ColumnContent: "ContentColumn",
}

func (s *snapshotPrinter) columns(field string, columns []*schema.Column) {
	if len(columns) == 0 {
		return
	}
	s.line("%s: []$wire.Column{", field)
	for _, c := range columns {
		details := fmt.Sprint("Bits: ", c.Bits)
		switch {
		case c.Kind == schema.ColumnText:
			details = "Limit: " + s.limit(c.Node.Type)
		case c.Kind == schema.ColumnContent:
			details = "Check: " + s.checker(c.Node)
		case c.Time:
			details += ", Time: true"
		case c.Signed && field == "Keys":
			details += ", Signed: true"
		}
		s.line("{Path: %q, Kind: $wire.%s, At: %d, %s},", c.Path, columnKinds[c.Kind], c.At, details)
	}
	s.line("},")
}

// checker returns the function that decodes a content to a variable of its own. A
// replica tries each new content that way before it touches the caller's value.
func (s *snapshotPrinter) checker(n *schema.Node) string {
	subject := fmt.Sprint(s.m.Name, "_", len(s.declared))
	return s.helper("checkContent", subject, func(name string) {
		variable := "v := " + s.variables[n]
		if n.Type.Go.Code != "" {
			s.line("\ntype %s_Type = %s", name, s.code(n.Type.Go.Code))
			variable = fmt.Sprintf("var value %s_Type\nv := &value", name)
		}
		s.line("\nfunc %s(d *$wire.Decoder) error {\n%s", name, variable)
		s.function("return %s").readBlob(n, place{Type: n.Type, expr: "(*v)"})
		s.line("return nil\n}")
	})
}

// findVariables fills in s.variables. A type from another package may have no name
// that this file can use, so the compiler is left to infer it from the message's.
func (s *snapshotPrinter) findVariables(n *schema.Node, at place) {
	inner := func(t *schema.Type, maker, of string) place {
		return place{Type: t, expr: s.expr("(*$wire.%s(%s))", maker, of)}
	}
	switch n.Kind {
	case schema.NodeContent:
		s.variables[n] = at.pointer()
	case schema.NodeOptional:
		s.findVariables(n.Children[0], inner(at.Elem, "NewPointee", at.expr))
	case schema.NodeTable:
		row := inner(at.Elem, "NewElement", at.slice())
		if n.Table.Kind == schema.TableMap {
			row = inner(at.Elem, "NewValue", at.expr)
		} else if n.Table.Row.Type != at.Elem {
			row = inner(at.Elem.Elem, "NewPointee", row.expr)
		}
		s.findVariables(n.Table.Row, row)
	default:
		s.eachChild(n, at, s.findVariables)
	}
}

// eachChild calls visit for the fields of a struct or the elements of a short array.
func (f *file) eachChild(n *schema.Node, at place, visit func(*schema.Node, place)) {
	for i, child := range n.Children {
		if n.Kind == schema.NodeStruct {
			visit(child, f.memberOrZero(at, child.Field))
		} else {
			visit(child, place{child.Type, fmt.Sprintf("%s[%d]", at.expr, i), fmt.Sprintf("%s[%d]", at.path, i), at.indexes})
		}
	}
}

// row is how generated code reaches one row of a table.
type row struct {
	*schema.Table
	words, blobs string // variables that point to arrays
	index        string // in its table, while unpacking
}

func (r row) word(at int) string { return fmt.Sprintf("%s[%d]", r.words, at) }
func (r row) blob(at int) string { return fmt.Sprintf("%s[%d]", r.blobs, at) }

// newRow declares the variables of row i, given the slices of a table's words and
// blobs. blobType is the type of one blob.
func (f *function) newRow(t *schema.Table, words, blobs, blobType, i string) row {
	r := row{Table: t, words: f.local("row"), blobs: f.local("blobs")}
	declare := func(name, value string) {
		f.line("%s := %s", name, value)
		if hasRetired(t.Row) { // which may be all that would have used it
			f.line("_ = %s", name)
		}
	}
	if t.Words > 0 {
		declare(r.words, f.expr("(*[%d]uint32)(%s[%[1]d*%[3]s:])", t.Words, words, i))
	}
	if t.Blobs > 0 {
		declare(r.blobs, f.expr("(*[%d]$wire.%s)(%s[%[1]d*%[4]s:])", t.Blobs, blobType, blobs, i))
	}
	return r
}

// hasRetired reports whether n is or holds a retired field, within its row.
func hasRetired(n *schema.Node) bool {
	return n.IsRetired() || slices.ContainsFunc(n.Children, hasRetired)
}
