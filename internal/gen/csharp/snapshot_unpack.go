package csharp

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
)

// This file prints the methods that turn a snapshot's rows into a value, one for each table.
// They overwrite every field, so the value need not hold an earlier state. Within them, row is
// the row's index, and its words and blobs start at words[at] and blobs[firstBlob].

// unpacker returns the method behind m's Unpack.
func (g *generator) unpacker(m *schema.Message) string {
	c, root := g.classes[m.Struct.Name], m.Snapshot.Tables[0]
	return g.member("unpack "+m.Name, "Unpack"+m.Struct.ID, func(name string) {
		held := ""
		if c.hasSpares {
			held = ", ref long held"
		}
		g.open("internal static void %s(runtime::State state, %s v%s)", name, c.name, held)
		g.line("var r = default(runtime::Reader);")
		g.line("%s(state, ref r, 0, v);", g.rootUnpacker(m, root))
		if c.hasSpares {
			g.open("if (r.MustTrim(state, ref held))")
			g.trim(root.Type, "v")
			g.close()
		}
		g.close()
	})
}

func (g *generator) rootUnpacker(m *schema.Message, root *schema.Table) string {
	return g.member("unpack root "+m.Name, "Unpack"+m.Struct.ID+"Row", func(name string) {
		g.open("static void %s(runtime::State state, ref runtime::Reader r, int row, %s v)", name, g.typeOf(root.Type))
		g.beginRows(root)
		g.beginRow(root)
		g.unpackFields(m, root.Row, "v")
		g.close()
	})
}

func (g *generator) beginRows(t *schema.Table) {
	g.line("var rows = state.Tables[%d];", t.Index)
	if t.Words > 0 {
		g.line("var words = rows.Words;")
	}
	if t.Blobs > 0 {
		g.line("var blobs = rows.Blobs;")
	}
}

func (g *generator) beginRow(t *schema.Table) {
	if t.Words > 0 {
		g.line("int at = row * %d;", t.Words)
	}
	if t.Blobs > 0 {
		g.line("int firstBlob = row * %d;", t.Blobs)
	}
}

// tableUnpacker returns the method that sets a collection from its rows for one row of its parent.
func (g *generator) tableUnpacker(m *schema.Message, t *schema.Table) string {
	return g.member(fmt.Sprint("unpack table ", m.Name, t.Path), "Unpack"+m.Struct.ID+pathName(m, t.Path), func(name string) {
		g.open("static void %s(runtime::State state, ref runtime::Reader r, int parent, ref %s v)", name, g.typeOf(t.Type))
		g.beginRows(t)
		g.line("int first = rows.Starts[parent], count = rows.Starts[parent + 1] - first;")
		switch t.Kind {
		case schema.TableMap:
			g.unpackMap(m, t)
		case schema.TableArray:
			g.unpackLongArray(m, t)
		default:
			g.unpackList(m, t)
		}
		g.close()
	})
}

// eachRow prints the loop in which body unpacks element i.
func (g *generator) eachRow(t *schema.Table, body func()) {
	g.open("for (int i = 0, row = first; i < count; i++, row++)")
	g.beginRow(t)
	body()
	g.close()
}

func (g *generator) unpackList(m *schema.Message, t *schema.Table) {
	const resize = "var slots = r.Resize(ref v, count);"
	if g.isValue(t.Row.Type) {
		g.line("%s", resize)
	} else {
		// An object stays with its key, so that a game can keep a reference to it.
		key, owner := "e", t.Row.Type
		for _, f := range t.Type.KeyPath() {
			if !g.isValue(owner) {
				key += "?"
			}
			key, owner = g.field(owner.Struct, key, f), f.Type
		}
		g.line("int had = v?.Count ?? 0;")
		g.line("%s", resize)
		g.line("rows.Arrange(slots, had, first, count, e => unchecked((long)(%s ?? 0)));", key)
	}
	g.eachRow(t, func() {
		switch {
		case !g.isValue(t.Row.Type):
			g.unpack(m, t.Row, "slots[i]")
		case t.Row.Type == t.Type.Elem:
			g.line("ref var element = ref slots[i];")
			g.unpack(m, t.Row, "element")
		default:
			g.unpackNullable(m, t.Row, "slots[i]")
		}
	})
}

func (g *generator) unpackMap(m *schema.Message, t *schema.Table) {
	g.line("if (!(v is runtime::Map%s map)) v = map = %s;", g.pairOf(t.Type), g.zero(t.Type))
	g.line("var pairs = rows.Arrange(ref r, map, first, count, pair => unchecked((long)pair.Key));")
	elem := t.Type.Elem
	isObject := !g.isValue(elem) && (elem.Kind != schema.KindOptional || !g.isValue(elem.Elem))
	g.eachRow(t, func() {
		g.line("var value = pairs[i].Value;")
		g.unpack(m, t.Row, "value")
		if isObject {
			g.line("if (map.Count == count && (object?)value == (object?)pairs[i].Value) continue;")
		}
		g.line("%s key;", g.typeOf(t.Type.Key))
		g.unpack(m, t.Key, "key")
		g.line("map[key] = value;")
	})
}

func (g *generator) unpackLongArray(m *schema.Message, t *schema.Table) {
	g.makeArray(t.Type, "v")
	g.line("if (count == 0) %s(v);", g.arrayClearer(t.Type))
	g.eachRow(t, func() { g.unpack(m, t.Row, "v[i]") })
}

// makeArray prints the statement that replaces an array that the user has spoiled, or not made yet.
func (g *generator) makeArray(t *schema.Type, target string) {
	g.line("if (%s?.Length != %d) %[1]s = %[3]s;", target, t.Length, g.zero(t))
}

// unpack prints the statements that set the variable target from the current row.
func (g *generator) unpack(m *schema.Message, n *schema.Node, target string) {
	blob := "blobs[" + plus("firstBlob", int64(n.At)) + "]"
	switch n.Kind {
	case schema.NodeNumber:
		g.unpackNumber(n, target)
	case schema.NodeText:
		if n.Type.Kind == schema.KindString {
			g.line("r.Share(%s.Text, ref %s);", blob, target)
		} else {
			g.line("r.Blob(state.BytesOf(%s), ref %s);", blob, target)
		}
	case schema.NodeContent:
		g.line("if (%s.Length > 0) %s(state.BytesOf(%[1]s), ref r, ref %[3]s);", blob, g.blobReader(n), target)
		g.open("else")
		g.clear(n.Type, target)
		g.close()
	case schema.NodeOptional:
		g.line("if (words[%s] == 0) %s = null;", plus("at", int64(n.At)), target)
		g.open("else")
		if child := n.Children[0]; g.isValue(child.Type) {
			g.unpackNullable(m, child, target)
		} else {
			g.unpack(m, child, target)
		}
		g.close()
	case schema.NodeTable:
		g.line("%s(state, ref r, row, ref %s);", g.tableUnpacker(m, n.Table), target)
	case schema.NodeArray:
		g.makeArray(n.Type, target)
		for i, child := range n.Children {
			g.unpack(m, child, fmt.Sprintf("%s[%d]", target, i))
		}
	default:
		if !g.isValue(n.Type) {
			object := g.local("x")
			g.line("var %s = %s;", object, g.madeIfNull(n.Type.Struct, target))
			target = object
		}
		g.unpackFields(m, n, target)
	}
}

func (g *generator) unpackFields(m *schema.Message, n *schema.Node, value string) {
	for _, child := range n.Children {
		if !child.IsRetired() {
			g.unpack(m, child, g.field(n.Type.Struct, value, child.Field))
		}
	}
}

// unpackNullable sets a Nullable, whose value cannot be changed in place.
func (g *generator) unpackNullable(m *schema.Message, n *schema.Node, target string) {
	value := g.local("value")
	g.line("%s %s = default;", g.typeOf(n.Type), value)
	g.unpack(m, n, value)
	g.line("%s = %s;", target, value)
}

func (g *generator) unpackNumber(n *schema.Node, target string) {
	t, at := n.Type, plus("at", int64(n.At))
	raw, rawIs := "words["+at+"]", "uint"
	if n.Wide() {
		raw, rawIs = "runtime::Rows.Wide(words, "+at+")", "long"
	}
	switch {
	case t.Kind == schema.KindTime:
		g.line("%s = runtime::Rows.Time(words, %s);", target, at)
	case t.Encoding == schema.Stepped:
		g.line("%s = %s;", target, g.fromSteps(t, "unchecked((int)"+raw+")"))
	case t.Kind == schema.KindBool || rawType(t) == rawIs:
		g.setNumber(t, target, raw, "", "")
	default:
		g.setNumber(t, target, fmt.Sprintf("unchecked((%s)%s)", rawType(t), raw), "", "")
	}
}
