package inspect

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message"
)

// The Class of control messages, and the Flags of those that need more than their fields
// shown. "Control messages" in docs/wire-formats.md has the format.
const (
	controlClass = 255

	flagHello   = 1
	flagWelcome = 4
	flagCall    = 8
	flagReply   = 9
	flagFailure = 10
	flagCancel  = 11
	flagAck     = 16
)

// reasons are those of a Goodbye or a Failure.
var reasons = func() *schema.Enum {
	enum := &schema.Enum{Kind: schema.KindUint8}
	for i, name := range []string{"Kicked", "Idle", "Shutdown", "Incompatible", "BadMessage", "InternalError", "Refused", "NoHandler", "Busy"} {
		enum.Constants = append(enum.Constants, schema.Constant{Name: name, Value: strconv.Itoa(i + 1)})
	}
	return enum
}()

// controls describes each control message, by its Flag. The names have a prefix, so that a
// game can have a Ping of its own.
var controls = func() map[uint8]*schema.Struct {
	u8 := func(name string) *schema.Field { return controlField(name, schema.Type{Kind: schema.KindUint8}) }
	u32 := func(name string) *schema.Field { return controlField(name, schema.Type{Kind: schema.KindUint32}) }
	control := func(name string, fields ...*schema.Field) *schema.Struct {
		return &schema.Struct{Name: "peer." + name, Fields: fields}
	}
	mark := controlField("Mark", schema.Type{Kind: schema.KindString, Count: schema.CountFixed, Length: 4})
	digest := controlField("Digest", schema.Type{Kind: schema.KindBytes, Count: schema.CountFixed, Length: 16})
	reason := controlField("Reason", schema.Type{Kind: schema.KindUint8, Enum: reasons})
	text := controlField("Text", schema.Type{Kind: schema.KindString})
	return map[uint8]*schema.Struct{
		flagHello:   control("Hello", mark, u8("Version"), digest),
		2:           control("Query"),
		3:           control("Fingerprint", controlField("Fingerprint", schema.Type{Kind: schema.KindBytes})),
		flagWelcome: control("Welcome", u8("Version"), u32("SizeLimit"), u32("IntervalMillis"), u32("Patience")),
		5:           control("Goodbye", reason, text),
		6:           control("Ping", u32("Stamp"), u32("RoundTripMicros")),
		7:           control("Pong", u32("Stamp")),
		flagCall:    control("Call", u32("ID"), u8("Class"), u8("Flag")),
		flagReply:   control("Reply", u32("ID")),
		flagFailure: control("Failure", u32("ID"), reason, text),
		flagCancel:  control("Cancel", u32("ID")),
		flagAck:     control("Ack", u8("Class"), u8("Flag"), u32("Seq")),
	}
}()

// welcomeEnd is the last field of a Welcome, which a server may leave out.
var welcomeEnd = &schema.Struct{Fields: []*schema.Field{controlField("SendLimit", schema.Type{Kind: schema.KindUint32})}}

func controlField(name string, t schema.Type) *schema.Field {
	t.MinSize = 1 // a lower bound, which tells the decoder that the value takes bytes
	return &schema.Field{Name: name, Type: &t}
}

// identifyControl works out what a known control message is about. A Call or a Reply
// stands for the declared message that it carries, where that is known.
func (c *Conversation) identifyControl(flag uint8, content []byte) entry {
	const idLen, routeLen, digestAt, digestLen = 4, 2, 5, 16
	p := c.protocol
	e := entry{name: controls[flag].Name, control: controls[flag], content: content}
	switch {
	case flag == flagHello && len(content) >= digestAt+digestLen:
		if !slices.Contains(p.digests, [digestLen]byte(content[digestAt:])) {
			e.note = "the client was generated from another version of the protocol"
		}
	case flag == flagAck && len(content) >= routeLen:
		e.about = p.nameOf(message.Route{Class: content[0], Flag: content[1]})
	case flag == flagCall && len(content) >= idLen+routeLen:
		route := message.Route{Class: content[idLen], Flag: content[idLen+1]}
		id := binary.LittleEndian.Uint32(content)
		c.beginCall(id, route)
		e = p.identifyRoute(route, content[idLen+routeLen:])
		e.idName, e.id = "call", id
		if e.declared != nil && e.declared.Role != schema.RoleCall {
			e.declared, e.note = nil, "the schema does not declare it as a call"
		}
	case (flag == flagReply || flag == flagFailure || flag == flagCancel) && len(content) >= idLen:
		id := binary.LittleEndian.Uint32(content)
		route, found := c.findCall(id, flag != flagCancel) // a cancelled call is still answered
		if found {
			e.about = p.nameOf(route)
		}
		if flag != flagReply {
			break
		}
		e.control, e.content, e.idName, e.id = nil, content[idLen:], "reply", id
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
func (d *decoder) control(c *cursor.Cursor, s *schema.Struct) bool {
	d.both("{")
	if !d.fields(c, nil, s) {
		return false
	}
	if s == controls[flagWelcome] && c.Len() >= 4 && !d.fields(c, nil, welcomeEnd) {
		return false
	}
	if c.Len() > 0 {
		d.member("$rest")
		d.blob(string(c.View(c.Len())), false)
	}
	d.both("}")
	return true
}
