package inspect

import (
	"sync"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message"
)

// Options says which messages are shown, and how.
type Options struct {
	JSON bool
	// Short is the most elements to show of a list or a map, and the most [BytesPerItem]
	// of a string or bytes. 0 shows everything.
	Short int
	// Only, unless it is nil, names the messages to show, and Skip those to leave out. A
	// call's name covers its answers, and a snapshot's covers its acknowledgements.
	Only, Skip Names
	// Secrets shows credentials and the secrets of sessions, which are otherwise hidden.
	Secrets bool
}

// Shows reports whether a message is picked. about names the call that it answers or the
// snapshot that it acknowledges, or is empty.
func (o *Options) Shows(name, about string) bool {
	return (o.Only == nil || o.Only[name] || o.Only[about]) && !o.Skip[name] && (o.Only[name] || !o.Skip[about])
}

// Conversation is one connection. It remembers the unanswered calls, since a reply does
// not name its type. Its directions may be used concurrently.
type Conversation struct {
	protocol *Protocol

	mu    sync.Mutex
	calls map[uint32]message.Route
}

// NewConversation returns a Conversation that has seen nothing yet.
func (p *Protocol) NewConversation() *Conversation {
	return &Conversation{protocol: p, calls: map[uint32]message.Route{}}
}

func (c *Conversation) beginCall(id uint32, route message.Route) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls[id] = route
}

func (c *Conversation) findCall(id uint32, answered bool) (route message.Route, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	route, found = c.calls[id]
	if answered {
		delete(c.calls, id)
	}
	return route, found
}

// Direction describes what one side of a conversation sends. It must be given every
// message in order, picked or not, and is for one goroutine at a time.
type Direction struct {
	conversation *Conversation
	options      Options
	replicas     map[*schema.Message]*replica
}

// NewDirection returns a Direction of c.
func (c *Conversation) NewDirection(options Options) *Direction {
	return &Direction{c, options, map[*schema.Message]*replica{}}
}

// Result is what a message turned out to be.
type Result struct {
	// Name is that of the declared message, or one like "peer.Ping" or "7/1".
	Name string
	// Shown says that the options pick the message. If not, nothing was appended.
	Shown bool
	// Err says how the bytes do not fit the schema. The description has it too.
	Err error
}

// entry is a message whose type has been looked up. With neither declared nor control,
// the type is unknown and note or fault says why.
type entry struct {
	name     string
	about    string // see Options.Shows
	idName   string // "call", "reply", "order", "input" or empty
	id       uint32
	note     string
	fault    error // that was found before any field was read
	declared *schema.Message
	control  *controlLayout
	content  []byte
}

func (p *Protocol) identifyRoute(route message.Route, content []byte) entry {
	if m := p.byRoute[route]; m != nil {
		return entry{name: m.Name, declared: m, content: content}
	}
	return entry{name: RouteName(route), note: "the schema has no message with this Class and Flag", content: content}
}

// Append appends the description of m to a line that has been begun. In JSON, that is
// members of an object which the caller opens and closes.
func (d *Direction) Append(line []byte, m message.Message) ([]byte, Result) {
	if !d.options.Secrets {
		damaged := IsDamagedSecret(m)
		m.Content, _ = Hide(m)
		if damaged {
			return d.appendEntry(line, entry{name: controls[m.Flag].name, fault: errDamagedSecret, content: m.Content})
		}
	}
	if m.Class == control.Class && controls[m.Flag] != nil {
		return d.appendEntry(line, d.conversation.identifyControl(m.Flag, m.Content))
	}
	return d.appendEntry(line, d.conversation.protocol.identifyRoute(message.Route{Class: m.Class, Flag: m.Flag}, m.Content))
}

// Type is a declared message, whether or not it has a Class and Flag.
type Type struct{ declared *schema.Message }

// Type returns the message with that name. The error lists the nearest names.
func (p *Protocol) Type(name string) (*Type, error) {
	if p.byName[name] == nil {
		return nil, p.noSuchName(name)
	}
	return &Type{p.byName[name]}, nil
}

// AppendAs is [Direction.Append] for a content whose type the caller knows.
func (d *Direction) AppendAs(line []byte, t *Type, content []byte) ([]byte, Result) {
	return d.appendEntry(line, entry{name: t.declared.Name, declared: t.declared, content: content})
}

func (d *Direction) appendEntry(line []byte, e entry) ([]byte, Result) {
	out := &decoder{writer: writer{buf: line, json: d.options.JSON, short: d.options.Short, constants: d.conversation.protocol.constants}}
	result := Result{Name: e.name, Shown: d.options.Shows(e.name, e.about), Err: e.fault}
	if !result.Shown {
		out.muted++
	}
	out.next()
	out.either("", `"name":`)
	out.word(e.name)
	if e.idName != "" {
		out.member(e.idName)
		out.integer(int64(e.id))
	}
	if e.about != "" {
		out.member("for")
		out.word(e.about)
	}

	out.start(len(e.content))
	decoded := e.declared != nil || e.control != nil
	switch {
	case !decoded:
	case e.declared != nil && e.declared.Role == schema.RoleSnapshot && (e.idName == "" || e.idName == "input"):
		if d.replicas[e.declared] == nil {
			d.replicas[e.declared] = newReplica(e.declared)
		}
		e.note, result.Err = d.replicas[e.declared].describe(out, e.content)
		decoded = e.note == ""
	default:
		c := cursor.New(e.content)
		result.Err = out.body(e.name, func() bool {
			if e.control != nil {
				return out.control(&c, e.control, d.options.Secrets)
			}
			return out.content(&c, e.declared.Struct)
		})
	}
	if e.note != "" {
		out.member("note")
		out.quoted(e.note)
	}
	if result.Err != nil {
		out.member("error")
		out.quoted(result.Err.Error())
	}
	if (!decoded || result.Err != nil) && result.Shown {
		out.member("content")
		out.blob(string(e.content), false)
	}
	return out.buf, result
}

// body writes the fields of the message with that name by calling write. If that fails,
// it takes back what was written.
func (d *decoder) body(name string, write func() bool) error {
	start := len(d.buf)
	d.next()
	d.either("", `"fields":`)
	if write() {
		return nil
	}
	d.buf = d.buf[:start]
	return d.err(name)
}
