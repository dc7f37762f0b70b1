package golang

import (
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// message prints the methods of m.
func (f *file) message(m *schema.Message) {
	// go vet objects to any copy of a lock, so such a struct goes by pointer throughout.
	receiver, v := m.Name, "v"
	if m.Struct.Go.Locks {
		receiver, v = "*"+m.Name, "(*v)"
	}
	f.appendBinary(m, receiver, v)
	f.line("\n// MarshalBinary implements [encoding.BinaryMarshaler].")
	f.line("func (v %s) MarshalBinary() ([]byte, error) {\nb, err := v.AppendBinary(nil)\nreturn b[:len(b):len(b)], err\n}", receiver)
	f.unmarshalBinary(m)

	if m.Role != schema.RoleContent {
		f.wireDecode(m, receiver)
	}
	f.roleMethods(m, receiver)
	if m.Snapshot != nil {
		f.snapshot(m, receiver)
	}
}

// roleMethods prints the methods that say how a type may be sent, so that sending it in
// another way does not compile. A struct would inherit those of a message that it embeds,
// so it hides each that it must not have behind a method that satisfies no interface.
func (f *file) roleMethods(m *schema.Message, receiver string) {
	embeds := m.Struct.Go.Skips || slices.ContainsFunc(m.Struct.AllFields(), func(field *schema.Field) bool { return field.Embedded })
	hide := func(method string) {
		if embeds {
			f.line("\n// %s hides that of any embedded message.\nfunc (%s) %[1]s(hidden bool) {}", method, receiver)
		}
	}
	if !m.Routed() {
		hide("WireRoute")
		return
	}
	f.line("\n// WireRoute returns the Class and Flag of the type's directive.")
	f.line("func (%s) WireRoute() $message.Route { return $message.Route{Class: %d, Flag: %d} }", receiver, m.Class, m.Flag)
	f.line("\n// WireProtocol returns the protocol that the type belongs to.")
	f.line("func (%s) WireProtocol() *$message.Protocol { return %s }", receiver, f.protocolName())

	if m.Role == schema.RoleMessage {
		f.line("\n// WireMessage marks a type that is neither a call nor a snapshot.\nfunc (%s) WireMessage() {}", receiver)
	} else {
		hide("WireMessage")
	}
	if m.Reply == nil {
		hide("WireReply")
		return
	}
	reply := f.code(m.Reply.Struct.Go.Code)
	if m.Reply.Struct.Go.Locks {
		reply = "*" + reply
	}
	f.line("\n// WireReply returns the zero value of the type that answers this call.")
	f.line("func (%s) WireReply() (reply %s) { return reply }", receiver, reply)
}

func (f *file) appendBinary(m *schema.Message, receiver, v string) {
	fn, at := f.function("return dst, %s"), whole(m.Struct, v, m.Name)
	f.line("\n// AppendBinary implements [encoding.BinaryAppender].")
	f.line("func (v %s) AppendBinary(dst []byte) ([]byte, error) {", receiver)
	const maxInlinedFields = 12
	if run, ok := soleRun(m.Struct); ok && len(run.Leaves()) <= maxInlinedFields {
		f.line("return $wire.Inline(func() ([]byte, error) {\ndst := dst")
		defer f.line("})\n}")
	} else {
		defer f.line("}")
	}
	if f.contentTraits(m.Struct).encoder {
		f.line("e := $wire.NewEncoder()\ndefer e.Release()")
	} else {
		fn.encoder = "nil"
	}
	f.line("var size int64")
	fn.measureContent(at)
	f.line("if !$wire.HasRoom(dst, size) {\nvar err error")
	f.line("dst, err = $wire.MakeRoom(dst, size, %s)", at.where())
	fn.failIf("err != nil", "err")
	f.line("}\n")
	fn.writeContent(at)
	f.line("return dst, nil")
}

func (f *file) unmarshalBinary(m *schema.Message) {
	f.line("\n// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. It reuses the memory")
	f.line("// of v's slices and keeps none of data. After a failure, v is partly overwritten.")
	f.line("func (v *%s) UnmarshalBinary(data []byte) error {", m.Name)
	run, ok := soleRun(m.Struct)
	if !ok {
		f.line("return %s($wire.NewDecoder(data, %d), v)\n}", f.messageReader(m), f.contentTraits(m.Struct).expansion)
		return
	}
	// A single run needs no decoder.
	fn := f.function("return %s")
	at := whole(m.Struct, "(*v)", m.Name)
	f.line("if len(data) != %d {", run.Size)
	fn.call(at, f.expr("$wire.CheckRun(data, %d, %q)", run.Size, runSizes(run)))
	f.line("}")
	if run.Size > 0 {
		f.line("b := data[:%d]", run.Size)
		fn.moveFields(at, run.Fields, fn.get, fn.local("b"), 0)
	}
	f.line("return nil\n}")
}

// messageReader returns the name of a function that reads all of a decoder's input as m.
func (f *file) messageReader(m *schema.Message) string {
	return f.helper("readMessage", m.Name, func(name string) {
		fn := f.function("return %s")
		if f.contentTraits(m.Struct).memory {
			fn.failure = "return " + f.forgetter(m.Struct) + "(v, %s)"
		}
		f.line("\nfunc %s(d *$wire.Decoder, v *%s) error {", name, m.Name)
		fn.readContent(whole(m.Struct, "(*v)", m.Name))
		f.line("return nil\n}")
	})
}

// soleRun returns the fields of a struct that is one run of fixed-size fields, as most
// small messages are.
func soleRun(s *schema.Struct) (schema.Piece, bool) {
	if s.Plain && len(s.Pieces) == 1 && s.Pieces[0].Run {
		return s.Pieces[0], true
	}
	return schema.Piece{}, false
}

func (f *file) wireDecode(m *schema.Message, receiver string) {
	allocate, pointer := "", "&v"
	if m.Struct.Go.Locks {
		allocate, pointer = f.expr("$wire.New(&v)\n"), "v"
	}
	f.line("\n// WireDecode returns a new value from a message's content.")
	f.line("func (%s) WireDecode(content []byte) (v %[1]s, err error) {", receiver)
	f.line("%serr = v.UnmarshalBinary(content)\nreturn v, err\n}", allocate)

	f.line("\n// WireDecodeWithin is WireDecode with a memory budget of the caller's choice. It")
	f.line("// also returns the memory that it took.")
	f.line("func (%s) WireDecodeWithin(content []byte, maxMemory int64) (v %[1]s, memory int64, err error) {", receiver)
	if _, ok := soleRun(m.Struct); ok {
		f.line("%serr = v.UnmarshalBinary(content)\nreturn v, %d, err\n}", allocate, m.Struct.Go.Size)
		return
	}
	f.line("%sd := $wire.NewDecoder(content, %d)\nd.SetBudget(maxMemory)", allocate, f.contentTraits(m.Struct).expansion)
	f.line("err = %s(d, %s)", f.messageReader(m), pointer)
	f.line("return v, %d + d.Spent(maxMemory), err\n}", m.Struct.Go.Size)
}
