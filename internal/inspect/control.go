package inspect

import (
	"slices"
	"strconv"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/schema"
)

// reasons are those of a Goodbye or a Failure.
var reasons = func() *schema.Enum {
	enum := &schema.Enum{Kind: schema.KindUint8}
	for i, name := range control.ReasonNames[1:] {
		enum.Constants = append(enum.Constants, schema.Constant{Name: name, Value: strconv.Itoa(i + 1)})
	}
	return enum
}()

// controlLayout is a control message in the terms of a schema, so that it is shown as any other.
type controlLayout struct {
	name   string           // with a prefix, so that a game can have a Ping of its own
	parts  []*schema.Struct // the message may end before any but the first
	secret secretPlace
}

// controls has each control message, by its Flag.
var controls = func() map[uint8]*controlLayout {
	all := map[uint8]*controlLayout{}
	for flag := range 256 {
		described := control.Describe(uint8(flag))
		if described.Name == "" {
			continue
		}
		layout := &controlLayout{name: "peer." + described.Name, secret: findSecret(described)}
		for _, fields := range described.Parts {
			part := new(schema.Struct)
			for _, f := range fields {
				part.Fields = append(part.Fields, &schema.Field{Name: f.Name, Type: controlType(f)})
			}
			layout.parts = append(layout.parts, part)
		}
		all[uint8(flag)] = layout
	}
	return all
}()

func controlType(f control.Field) *schema.Type {
	t := new(schema.Type)
	t.MinSize = 1 // a lower bound, which tells the decoder that the value takes bytes
	switch f.Kind {
	case control.KindUint8:
		t.Kind = schema.KindUint8
	case control.KindUint32:
		t.Kind = schema.KindUint32
		t.MinSize = 4
	case control.KindFloat64:
		t.Kind = schema.KindFloat64
		t.MinSize = 8
	case control.KindReason:
		t.Kind = schema.KindUint8
		t.Enum = reasons
	case control.KindBytes, control.KindSecret:
		t.Kind = schema.KindBytes
	case control.KindText:
		t.Kind = schema.KindString
	}
	if f.Length > 0 {
		t.Count = schema.CountFixed
		t.Length = int64(f.Length)
	}
	return t
}

// identifyControl works out what a known control message is about. One that carries a declared
// message, as a Call does, stands for that message where it is known.
func (c *Conversation) identifyControl(flag uint8, content []byte) entry {
	p := c.protocol
	e := entry{name: controls[flag].name, control: controls[flag], content: content}
	m, err := control.Parse(flag, content)
	if err != nil {
		return e // showing its fields will say what is wrong
	}
	switch flag {
	case control.Hello:
		if !slices.Contains(p.digests, m.Digest) {
			e.note = "the client was generated from another version of the protocol"
		}
	case control.Ack:
		e.about = p.nameOf(m.Route)
	case control.Unreliable:
		e = p.identifyRoute(m.Route, m.Content)
		e.idName, e.id = "order", m.Order
	case control.AfterInput:
		e = p.identifyRoute(m.Route, m.Content)
		e.idName, e.id = "input", m.LastInput
	case control.Call:
		c.beginCall(m.ID, m.Route)
		e = p.identifyRoute(m.Route, m.Content)
		e.idName, e.id = "call", m.ID
		if e.declared != nil && e.declared.Role != schema.RoleCall {
			e.declared, e.note = nil, "the schema does not declare it as a call"
		}
	case control.Reply, control.Failure, control.Cancel:
		route, found := c.findCall(m.ID, flag != control.Cancel) // a cancelled call is still answered
		if found {
			e.about = p.nameOf(route)
		}
		if flag != control.Reply {
			break
		}
		e.control, e.content = nil, m.Content
		e.idName, e.id = "reply", m.ID
		if request := p.byRoute[route]; !found {
			e.note = "the capture lacks its call, so its type is unknown"
		} else if request == nil || request.Reply == nil {
			e.note = "the schema lacks its call, so its type is unknown"
		} else {
			e.name, e.declared = request.Reply.Name, request.Reply
		}
	}
	return e
}

// control reads a control message, which may have grown by any bytes after its last field.
func (d *decoder) control(c *cursor.Cursor, layout *controlLayout, showSecret bool) bool {
	d.both("{")
	for i, part := range layout.parts {
		if i > 0 && int64(c.Len()) < part.Fields[0].Type.MinSize {
			break
		}
		for _, f := range part.Fields {
			d.member(f.Name)
			muted := d.muted
			if f.Name == layout.secret.field && !showSecret {
				d.word("hidden")
				d.muted++
			}
			ok := d.value(c, nil, f.Type)
			d.muted = muted
			if !ok {
				return d.within("." + f.Name)
			}
		}
	}
	if c.Len() > 0 {
		d.member("$rest")
		d.blob(string(c.View(c.Len())), false)
	}
	d.both("}")
	return true
}
