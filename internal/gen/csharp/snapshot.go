package csharp

import (
	"fmt"
	"math"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// This file prints the description of a snapshot's tables, by which the runtime's replica decodes.

// declareSnapshot prints the members that a snapshot has beyond those of a message.
// codec and held are the codec class and the argument for the message's held memory.
func (g *generator) declareSnapshot(c *class, m *schema.Message, codec, held string) {
	for _, t := range m.Snapshot.Tables {
		if (t.Kind == schema.TableList || t.Kind == schema.TableMap) && !t.Retired {
			g.blank()
			g.doc("The List of an EntityKey that is in " + t.Path + ".")
			g.line("public const string %s = %q;", c.names.underscored(pathName(m, t.Path)+"Path"), t.Path)
		}
	}
	g.blank()
	g.line("runtime::Table[] wire::ISnapshot.Describe() => %s.%s();", codec, g.describer(m))
	g.line("void wire::ISnapshot.Unpack(runtime::State state) => %s.%s(state, this%s);", codec, g.unpacker(m), held)
}

// pathName joins the steps of a path within m, so that World.Teams[].Players is TeamsPlayers.
func pathName(m *schema.Message, path string) string {
	return gen.Title(notInName.ReplaceAllString(strings.TrimPrefix(path, m.Name), ""))
}

// describer returns the method that makes m's tables.
func (g *generator) describer(m *schema.Message) string {
	return g.member("describe "+m.Name, "Describe"+m.Struct.ID, func(name string) {
		g.open("internal static runtime::Table[] %s() => new runtime::Table[]", name)
		for _, t := range m.Snapshot.Tables {
			g.describeGroup(fmt.Sprintf("new runtime::Table(%q, %d, %d, %d, ", t.Path, t.Words, t.Blobs, t.FixedRowSize()), t.Group)
			if t.Parent == nil {
				g.line("})),")
				continue
			}
			g.open("}), keys: new runtime::Column[]")
			g.describeColumns(t.Keys)
			g.depth--
			depth, limit := 0, t.Type.Limit()
			for outer := t; outer.Parent != nil; outer = outer.Parent {
				depth++
			}
			if t.Kind == schema.TableArray {
				limit = t.Type.Length
			}
			g.line("}, wideKey: %t, parent: %d, depth: %d, limit: %d, isArray: %t),",
				t.Key.Wide(), t.Parent.Index, depth, limit, t.Kind == schema.TableArray)
		}
		g.depth--
		g.line("};")
	})
}

// describeGroup prints prefix and a group's constructor, up to the brace that ends its last array.
func (g *generator) describeGroup(prefix string, group *schema.Group) {
	options := ""
	if group.Path != "" {
		options = fmt.Sprintf("id: %d, required: %t, path: %q, ", group.ID, group.Required, group.Path)
	}
	if len(group.Tables) > 0 {
		var indexes []string
		for _, t := range group.Tables {
			indexes = append(indexes, fmt.Sprint(t.Index))
		}
		options += "tables: new[] { " + strings.Join(indexes, ", ") + " }, "
	}
	g.open("%snew runtime::Group(%scolumns: new runtime::Column[]", prefix, options)
	g.describeColumns(group.Columns)
	g.depth--
	if len(group.Extensions) > 0 {
		g.open("}, extensions: new runtime::Group[]")
		for _, x := range group.Extensions {
			g.describeGroup("", x)
			g.line("}),")
		}
		g.depth--
	}
}

var wordKinds = map[schema.ColumnKind]string{schema.ColumnFixed: "Fixed", schema.ColumnVarint: "Varint", schema.ColumnZigzag: "Zigzag"}

func (g *generator) describeColumns(columns []*schema.Column) {
	for _, c := range columns {
		t, kind, options := c.Node.Type, wordKinds[c.Kind], ""
		switch c.Kind {
		case schema.ColumnContent:
			kind, options = "Content", ", read: "+g.contentTrier(c.Node)
		case schema.ColumnText:
			kind = gen.Title(string(t.Kind))
			if t.Limit() < math.MaxInt32 {
				options = fmt.Sprint(", limit: ", t.Limit())
			}
		default:
			options = fmt.Sprint(", bits: ", c.Bits)
			if c.Time {
				options += ", time: true"
			} else if c.Signed {
				options += ", signed: true"
			}
		}
		g.line("new runtime::Column(%q, runtime::ColumnKind.%s, %d%s),", c.Path, kind, c.At, options)
	}
}

// contentTrier returns the method with which a replica checks a new content, in a value
// of its own.
func (g *generator) contentTrier(n *schema.Node) string {
	return g.member("try blob "+identity(n.Type), "Try"+describe(n.Type), func(name string) {
		g.open("static int %s(system::Span<byte> b, ref runtime::Reader r, ref object? scratch)", name)
		if g.isValue(n.Type) { // a body; other numbers and structs are columns
			g.line("%s v = default;", g.typeOf(n.Type))
			g.line("return %s(b, ref r, ref v);", g.blobReader(n))
			g.close()
			return
		}
		if n.Type.Kind == schema.KindUnion {
			// One value would be replaced whenever two entities in a row are of different
			// variants. So there is one for each first byte, which starts the variant's number.
			g.line("var variants = (%[1]s[])(scratch ??= new %[1]s[256]);", g.typeOf(n.Type))
			g.line("return %s(b, ref r, ref variants[b[0]]);", g.blobReader(n))
			g.close()
			return
		}
		g.line("var v = (%s)scratch;", g.typeOf(n.Type))
		g.line("int end = %s(b, ref r, ref v);", g.blobReader(n))
		g.line("scratch = v;")
		g.line("return end;")
		g.close()
	})
}

// blobReader returns the method that reads a content column's value and its extension area.
func (g *generator) blobReader(n *schema.Node) string {
	return g.member("read blob "+identity(n.Type), "ReadBlob"+describe(n.Type), func(name string) {
		g.open("static int %s(system::Span<byte> b, ref runtime::Reader r, ref %s v)", name, g.typeOf(n.Type))
		g.line("int at = 0;")
		if n.Area.HasLists() {
			g.line("r.OpenLists(b, at, %s);", g.areaOf(n.Area))
		}
		g.read(n.Type, "v", "return -1;")
		if n.Area.HasLists() {
			g.line("var walk = new runtime::AreaWalk(%s, at);", g.areaOf(n.Area))
			g.line("r.NextExtension(b, ref walk);")
			g.line("return r.CloseLists(r.EndArea(b, ref walk));")
		} else {
			g.line("return r.SkipArea(b, at);")
		}
		g.close()
	})
}
