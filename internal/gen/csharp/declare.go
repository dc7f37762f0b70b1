package csharp

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// declareTypes prints the public part of the file.
func (g *generator) declareTypes(origins map[string]string) {
	messages := map[string]*schema.Message{}
	for _, m := range g.protocol.Messages {
		if c := g.classes[m.Struct.Name]; messages[c.name] == nil {
			messages[c.name] = m
			g.declareClass(c, origins[m.Struct.Name])
			g.declareMessage(c, m, origins[m.Struct.Name])
		}
	}
	for _, s := range g.protocol.Structs {
		if c := g.classes[s.Name]; c.form == s && messages[c.name] == nil {
			g.declareClass(c, origins[s.Name])
		}
	}
	for _, u := range g.protocol.Unions {
		g.declareUnion(u, origins[u.Name])
	}
	for _, e := range g.protocol.Enums {
		g.declareEnum(e, origins[e.Name])
	}
}

// origins returns the Go type behind each name, with its package's path. An
// anonymous struct has the origin of the first struct that holds it.
func (g *generator) origins(home string) map[string]string {
	origins := map[string]string{}
	note := func(name string, code schema.GoCode) {
		if code != "" && code[0] != 0 {
			code = schema.GoCode(schema.GoQualifier(home)+".") + code
		}
		origins[name] = cmp.Or(origins[name], strings.ReplaceAll(string(code), "\x00", ""))
	}
	for _, e := range g.protocol.Enums {
		note(e.Name, e.Go.Code)
	}
	for _, u := range g.protocol.Unions {
		note(u.Name, u.Go.Code)
	}
	for _, s := range g.protocol.Structs {
		note(s.Name, s.Go.Code)
	}
	var noteType func(t *schema.Type, holder string)
	noteType = func(t *schema.Type, holder string) {
		switch {
		case t == nil:
		case t.Struct != nil:
			origins[t.Struct.Name] = cmp.Or(origins[t.Struct.Name], holder)
		default:
			noteType(t.Key, holder)
			noteType(t.Elem, holder)
		}
	}
	for i := len(g.protocol.Structs) - 1; i >= 0; i-- {
		s := g.protocol.Structs[i]
		for _, f := range s.AllFields() {
			noteType(f.Type, origins[s.Name])
		}
	}
	return origins
}

func (g *generator) declareClass(c *class, origin string) {
	kind, keywords := kindClass, "sealed partial class"
	if c.needsClass {
		kind = kindNeededClass
	} else if c.isStruct {
		kind, keywords = kindStruct, "partial struct"
	}
	g.beginDeclaration(declaration{kind: kind, name: c.name, origin: origin})
	g.doc(c.form.Doc)
	g.open("public %s %s", keywords, c.name)
	for _, f := range c.form.AllFields() {
		initializer := ""
		if zero := g.zero(f.Type); zero != "default" && !c.isStruct {
			initializer = " = " + zero
		}
		g.doc(f.Doc)
		g.line("public %s %s%s;", g.typeOf(f.Type), c.fields[f.Name], initializer)
	}
	g.close()
	g.endDeclaration()
}

// declareMessage prints a message's methods. They are a part of their own because
// another file may declare the same struct without its being a message there.
func (g *generator) declareMessage(c *class, m *schema.Message, origin string) {
	g.beginDeclaration(declaration{kind: kindMethods, name: c.name, origin: origin})
	if m.Routed() {
		g.open("partial class %s : %s", c.name, g.routedInterface(m))
		g.declareRoute(c, "Class", m.Class)
		g.declareRoute(c, "Flag", m.Flag)
		g.declareReply(m)
	} else {
		g.open("partial class %s : wire::IMessage", c.name)
	}
	codec, held := fmt.Sprintf("global::%s.%s", g.namespace, g.codec), ""
	if c.hasSpares {
		held = ", ref " + heldName
		g.line("long %s;", heldName)
		g.blank()
	}
	g.line("/// <inheritdoc/>")
	g.line("public void ReadFrom(system::ReadOnlySpan<byte> content) =>")
	g.line("    %s.%s(runtime::Bytes.Input(content), this%s);", codec, g.messageReader(m), held)
	g.blank()
	g.line("/// <inheritdoc/>")
	g.line("public void WriteTo(system::Buffers.IBufferWriter<byte> output) => %s.%s(output, this);", codec, g.messageWriter(m))
	g.blank()
	g.doc("Reads all that is left of the reader's stream, which must be seekable and hold one message's content.")
	g.line("public static %s Read(system::IO.BinaryReader reader) => runtime::Streams.Read(reader, new %[1]s(), %q);", c.name, m.Name)
	g.blank()
	g.doc("Writes the message's content, or throws and writes nothing.")
	g.line("public void Write(system::IO.BinaryWriter writer) => runtime::Streams.Write(writer, this);")
	if m.Snapshot != nil {
		g.declareSnapshot(c, m, codec, held)
	}
	g.close()
	g.endDeclaration()
}

// declareRoute prints Class or Flag. A field with that name keeps it.
func (g *generator) declareRoute(c *class, name string, value uint8) {
	constant := c.names.underscored(name)
	g.doc("The " + name + " in this message's header.")
	g.line("public const byte %s = %d;", constant, value)
	g.line("byte wire::IRoutedMessage.%s => %s;", name, constant)
	g.blank()
}

func (g *generator) declareUnion(u *schema.Union, origin string) {
	name := typeName(u.Name)
	g.beginDeclaration(declaration{kind: kindUnion, name: name, origin: origin})
	g.doc(u.Doc)
	g.line("public partial interface %s { }", name)
	for _, v := range u.Variants {
		g.line("partial class %s : %s { }", g.classes[v.Struct.Name].name, name)
	}
	g.endDeclaration()
}

func (g *generator) declareEnum(e *schema.Enum, origin string) {
	var names []string
	for _, c := range e.Constants {
		names = append(names, c.Name)
	}
	members := newNameSet([]string{"value__"}).takeAll(names)

	g.beginDeclaration(declaration{kind: kindEnum, name: typeName(e.Name), origin: origin})
	g.doc(e.Doc)
	g.open("public enum %s : %s", typeName(e.Name), numberTypes[e.Kind])
	for _, c := range e.Constants {
		g.doc(c.Doc)
		g.line("%s = %s,", members[c.Name], c.Value)
	}
	g.close()
	g.endDeclaration()
}
