package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// This file prints a snapshot's tables as data for the runtime's replica.
// snapshot_unpack.go prints the functions that turn their rows into values.

// snapshotPrinter prints the tables of one message.
type snapshotPrinter struct {
	*generator
	message string
}

// snapshotTables prints m's tables, and returns their names in order, with commas between.
func (g *generator) snapshotTables(m *schema.Message) string {
	s := snapshotPrinter{g, m.Struct.ID}
	names := make([]string, len(m.Snapshot.Tables))
	// A constant must follow those that it refers to, so children come first.
	for i, t := range slices.Backward(m.Snapshot.Tables) {
		names[i] = s.tableName(t)
		g.helper(names[i], names[i], func(out *printer) { s.table(out, t, m.Snapshot) })
	}
	return strings.Join(names, ", ")
}

// listsType returns a type that has a property for each list that entities come to and go
// from. The property's type is the list's key, or a tuple that starts with its parents' keys.
func (g *generator) listsType(snapshot *schema.Snapshot) string {
	var lists []string
	for _, t := range snapshot.Tables[1:] {
		if t.Kind == schema.TableArray || t.Retired {
			continue
		}
		key := g.typeOf(t.Key.Type)
		for outer := t.Parent; outer.Parent != nil; outer = outer.Parent {
			key = g.typeOf(outer.Key.Type) + ", " + key
		}
		if t.Parent.Parent != nil {
			key = "[" + key + "]"
		}
		lists = append(lists, fmt.Sprintf("%q: %s", strings.TrimPrefix(t.Path, snapshot.Tables[0].Path+"."), key))
	}
	if len(lists) == 0 {
		return "object"
	}
	return "{ " + strings.Join(lists, "; ") + " }"
}

func (s snapshotPrinter) tableName(t *schema.Table) string {
	return fmt.Sprint("table$", s.message, "$", t.Index)
}

func (s snapshotPrinter) table(out *printer, t *schema.Table, snapshot *schema.Snapshot) {
	parent, limit, keyType, key := -1, "1", "undefined", "() => undefined"
	if t.Parent != nil {
		parent, limit, keyType = t.Parent.Index, limitOf(t), s.typeOf(t.Key.Type)
		key = "(words, at) => " + s.unpackNumber(t.Key)
	}
	var children, keys []string
	for _, other := range snapshot.Tables {
		if other.Parent == t {
			children = append(children, fmt.Sprint(other.Index))
		}
	}
	for _, c := range t.Keys {
		keys = append(keys, wordColumn(c))
	}
	out.open("const %s: $.Table<%s, %s> = {", s.tableName(t), s.typeOf(t.Row.Type), keyType)
	out.line("index: %d, parent: %d, children: [%s], path: %q,", t.Index, parent, strings.Join(children, ", "), t.Path)
	out.line("words: %d, blobs: %d, times: [%s], limit: %s, rowSize: %d, isArray: %t,",
		t.Words, t.Blobs, strings.Join(timeWords(t.Group), ", "), limit, t.FixedRowSize(), t.Kind == schema.TableArray)
	out.list("keys", keys)
	s.group(out, t, t.Group)
	out.line("key: %s,", key)
	out.line("unpack: %s,", s.rowUnpacker(t))
	out.close("};")
}

// limitOf returns the most rows that t may have for one row of its parent.
func limitOf(t *schema.Table) string {
	if t.Kind == schema.TableArray {
		return fmt.Sprint(t.Type.Length)
	}
	return fmt.Sprint(t.Type.Limit())
}

// timeWords returns the words at which a time starts, in g and its extensions.
func timeWords(g *schema.Group) (words []string) {
	for _, c := range g.Columns {
		if c.Time {
			words = append(words, fmt.Sprint(c.At))
		}
	}
	for _, x := range g.Extensions {
		words = append(words, timeWords(x)...)
	}
	return words
}

// group prints the properties of the runtime's ColumnGroup.
func (s snapshotPrinter) group(out *printer, t *schema.Table, g *schema.Group) {
	var columns, tables []string
	for _, c := range g.Columns {
		if c.Kind < schema.ColumnText {
			columns = append(columns, wordColumn(c))
		} else {
			columns = append(columns, s.blobColumn(t, c))
		}
	}
	for _, child := range g.Tables {
		tables = append(tables, s.tableName(child))
	}
	out.list("columns", columns)
	out.line("tables: [%s],", strings.Join(tables, ", "))
	if len(g.Extensions) == 0 {
		out.line("extensions: [],")
		return
	}
	out.open("extensions: [")
	for _, x := range g.Extensions {
		out.open("{")
		out.line("id: %d, required: %t, path: %q,", x.ID, x.Required, x.Path)
		s.group(out, t, x)
		out.close("},")
	}
	out.close("],")
}

func wordColumn(c *schema.Column) string {
	return fmt.Sprintf("{ kind: %d, path: %q, at: %d, bits: %d, signed: %t }", c.Kind, c.Path, c.At, c.Bits, c.Signed)
}

func (s snapshotPrinter) blobName(t *schema.Table, at int) string {
	return fmt.Sprint("blob$", s.message, "$", t.Index, "$", at)
}

// blobColumn prints c as a constant, whose type then types its values, and returns its name.
func (s snapshotPrinter) blobColumn(t *schema.Table, c *schema.Column) string {
	name, of := s.blobName(t, c.At), c.Node.Type
	return s.helper(name, name, func(out *printer) {
		out.open("const %s: $.BlobColumn<%s> = {", name, s.typeOf(of))
		defer out.close("};")
		if c.Kind == schema.ColumnText {
			out.line("kind: %d, path: %q, at: %d, limit: %s,", c.Kind, c.Path, c.At, limit(of))
			out.line("read: $.readWhole%s,", gen.Title(string(of.Kind)))
			return
		}
		out.line("kind: %d, path: %q, at: %d, limit: $.MAX_COUNT,", c.Kind, c.Path, c.At)
		out.open("read(r) {")
		finish := "$.skipArea(r);"
		if area := c.Node.Area; len(area.Extensions) > 0 {
			out.line("$.findLists(r, %s);", s.area(area))
			finish = fmt.Sprintf("$.readArea(r, %s);", s.area(area))
		}
		out.line("const value = %s;", s.read(of, "r", name))
		out.line("%s", finish)
		out.line("return value;")
		out.close("},")
	})
}
