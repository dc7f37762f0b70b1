package csharp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// declareTypes prints the public part of the file.
func (g *generator) declareTypes() {
	messages := map[string]*schema.Message{}
	for _, m := range g.protocol.Messages {
		if c := g.classes[m.Struct.Name]; messages[c.name] == nil {
			messages[c.name] = m
			g.declareClass(c)
			g.declareMessage(c, m)
		}
	}
	for _, s := range g.protocol.Structs {
		if c := g.classes[s.Name]; c.form == s && messages[c.name] == nil {
			g.declareClass(c)
		}
	}
	for _, u := range g.protocol.Unions {
		g.declareUnion(u)
	}
	for _, e := range g.protocol.Enums {
		if e.Kind == schema.KindString {
			g.declareStrings(e)
		} else {
			g.declareEnum(e)
		}
	}
}

func (g *generator) declareClass(c *class) {
	keywords := "sealed partial class"
	if c.isStruct {
		keywords = "partial struct"
	}
	g.blank()
	g.doc(c.form.Doc)
	g.open("public %s %s", keywords, c.name)
	for _, f := range c.form.LiveFields() {
		initializer := ""
		if zero := g.zero(f.Type); zero != "default" && !c.isStruct {
			initializer = " = " + zero
		}
		g.doc(f.Doc)
		g.line("public %s %s%s;", g.typeOf(f.Type), c.fields[f.Name], initializer)
	}
	g.close()
}

// declareMessage prints a message's methods. They are a part of their own, so that
// the first part of the class shows only its fields.
func (g *generator) declareMessage(c *class, m *schema.Message) {
	g.blank()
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
}

// declareRoute prints Class or Flag. A field with that name keeps it.
func (g *generator) declareRoute(c *class, name string, value uint8) {
	constant := c.names.underscored(name)
	g.doc("The " + name + " in this message's header.")
	g.line("public const byte %s = %d;", constant, value)
	g.line("byte wire::IRoutedMessage.%s => %s;", name, constant)
	g.blank()
}

func (g *generator) declareUnion(u *schema.Union) {
	name := typeName(u.Name)
	g.blank()
	g.doc(u.Doc)
	g.line("public partial interface %s { }", name)
	for _, v := range u.Variants {
		g.line("partial class %s : %s { }", g.classes[v.Struct.Name].name, name)
	}
}

// constantNames returns the C# names of e's constants, by Go's.
func constantNames(e *schema.Enum, reserved ...string) map[string]string {
	var names []string
	for _, c := range e.Constants {
		names = append(names, c.Name)
	}
	return newNameSet(reserved).takeAll(names)
}

// declareStrings prints a class of constants, since a C# enum cannot hold strings.
func (g *generator) declareStrings(e *schema.Enum) {
	name := typeName(e.Name)
	members := constantNames(e, slices.Concat(reservedFields, []string{strings.TrimPrefix(name, "@")})...)

	g.blank()
	g.doc(e.Doc)
	g.open("public static class %s", name)
	for _, c := range e.Constants {
		g.doc(c.Doc)
		g.line("public const string %s = %s;", members[c.Name], gen.Quote(c.Value))
	}
	g.close()
}

func (g *generator) declareEnum(e *schema.Enum) {
	members := constantNames(e, "value__")

	g.blank()
	g.doc(e.Doc)
	if e.Flags {
		g.line("[system::Flags]")
	}
	g.open("public enum %s : %s", typeName(e.Name), numberTypes[e.Kind])
	for _, c := range e.Constants {
		g.doc(c.Doc)
		g.line("%s = %s,", members[c.Name], c.Value)
	}
	g.close()
}
