// Package schema describes a protocol as pure data: its messages, and how each
// of their values lies on the wire.
//
// The loader builds a [Protocol] from Go types, [Parse] reads one from wire.json,
// and the back ends read nothing else. What they all need is worked out here,
// once: sizes, fixed runs, limits, extension areas and fingerprints.
//
// Fields that wire.json lacks are either derived by [Protocol.Resolve], or
// describe the source, such as doc comments, and are set by the loader alone.
package schema

import "slices"

// Protocol is a set of messages and all the named types that they use.
type Protocol struct {
	Package string `json:"package"`
	// Widens says that its peers skip a message with a value that they cannot hold, so they
	// can play with a version that has wider varints or other limits. Those of commit d6cb0cb cannot.
	Widens bool `json:"widens,omitempty"`

	Messages []*Message `json:"messages"`
	Structs  []*Struct  `json:"structs"`
	Unions   []*Union   `json:"unions,omitempty"`
	Enums    []*Enum    `json:"enums,omitempty"`

	// Includes has the fingerprint that each included package has as a protocol of its own.
	Includes []string `json:"-"`
}

// Role says what a message is for.
type Role string

// The roles. The first three come from directives and have a Class and Flag.
const (
	RoleMessage  Role = "message"
	RoleCall     Role = "call"
	RoleSnapshot Role = "snapshot"
	RoleReply    Role = "reply"   // only a call's reply
	RoleContent  Role = "content" // only listed in -type
)

// Message is a struct that is encoded as a whole content.
type Message struct {
	// Name is the Go type's name. In every language, an error's path starts with it.
	Name     string   `json:"name"`
	Was      []string `json:"was,omitempty"` // its earlier names
	Role     Role     `json:"role"`
	Class    uint8    `json:"class,omitempty"`
	Flag     uint8    `json:"flag,omitempty"`
	StructID string   `json:"struct"`
	// Unreliable says that the message may be lost, and so may go in a datagram. Versions may differ in it.
	Unreliable bool `json:"unreliable,omitempty"`
	// ReplyName names the message that answers a call.
	ReplyName string `json:"reply,omitempty"`

	Struct *Struct  `json:"-"`
	Reply  *Message `json:"-"`
	Go     GoSource `json:"-"`
	// Elsewhere says that the Go type is another package's, and has its methods there.
	Elsewhere bool `json:"-"`
	// Snapshot is set for RoleSnapshot, unless the message has over MaxNodes values.
	Snapshot *Snapshot `json:"-"`
}

// Routed reports whether m has a Class and Flag.
func (m *Message) Routed() bool { return m.Role != RoleReply && m.Role != RoleContent }

// Struct is one wire form of a struct type.
//
// Tag options such as step reach into a struct, so one type can have several
// forms. They share a Name and their fields' names and kinds, and differ in ID. A
// client declares one class for each Name, and one codec for each ID.
type Struct struct {
	ID     string   `json:"id"` // an identifier, unique among the structs
	Name   string   `json:"name"`
	Fields []*Field `json:"fields"`
	// Extensions are the fields tagged ext=N, by ascending ID.
	Extensions []*Field `json:"extensions,omitempty"`

	Doc    string   `json:"-"`
	Go     GoType   `json:"-"`
	Source GoSource `json:"-"`

	Size   `json:"-"`
	Pieces []Piece `json:"-"` // Fields, grouped into fixed runs
	// Area is the extension area of a content that is this struct: a message or
	// a union's variant.
	Area *Area `json:"-"`

	// Deep says that variants and bodies can nest more than MaxDepth deep within a value,
	// as they can if the struct contains itself.
	Deep bool `json:"-"`

	listed []Extension // what one nested instance adds to the enclosing area
}

// AllFields returns the fixed fields and then the extensions.
func (s *Struct) AllFields() []*Field { return slices.Concat(s.Fields, s.Extensions) }

// LiveFields returns those of AllFields that are not retired, and so hold a value.
func (s *Struct) LiveFields() []*Field {
	return slices.DeleteFunc(s.AllFields(), func(f *Field) bool { return f.Retired })
}

// Field is one member of a struct that is sent.
type Field struct {
	Name string   `json:"name"`
	Was  []string `json:"was,omitempty"` // its earlier names
	Type *Type    `json:"type"`
	// Retired says that no value has the field any more. It is written as zero, and read
	// only to be dropped. Its Name is an underscore and then its last name.
	Retired bool `json:"retired,omitempty"`
	// Key marks the integer that identifies a list's element in snapshots, or the
	// embedded struct that has that integer.
	Key bool `json:"key,omitempty"`

	// Unexported has the constants of integers in Type that are no [Enum], because
	// clients get none of their constants. Its key is how many times Elem leads from
	// Type to the integer, or to the map that has the integer as its key.
	Unexported map[int][]Constant `json:"unexported,omitempty"`

	// Ext is an extension's ID, and Required says that a reader refuses its absence.
	Ext      uint8 `json:"ext,omitempty"`
	Required bool  `json:"required,omitempty"`

	Doc      string `json:"-"`
	Position string `json:"-"` // the file and line of its declaration
	Embedded bool   `json:"-"`
	// Self marks the one field of a variant that in Go is no struct, but the value itself.
	Self bool `json:"-"`
	// GoType spells a retired field's type.
	GoType GoCode `json:"-"`

	// listArea is the area that ends an extension's list of values.
	listArea *Area
}

// Union is an interface whose values are numbered variants.
type Union struct {
	Name     string     `json:"name"`
	Variants []*Variant `json:"variants"` // by ascending number

	Doc string `json:"-"`
	Go  GoType `json:"-"`
	// Counted says that a Deep struct holds the union, so its variants count towards MaxDepth.
	// No other union can be nested that deep, and so none need spend time on counting.
	Counted bool `json:"-"`
}

// Variant is one of a union's structs. A struct may be a variant of several unions.
type Variant struct {
	Number   uint32   `json:"number"`
	Name     string   `json:"name"`          // the Go type's
	Was      []string `json:"was,omitempty"` // its earlier names
	StructID string   `json:"struct"`

	Struct *Struct `json:"-"`
	// Pointer says that Go holds a pointer to the struct in the interface.
	Pointer bool `json:"-"`
	// ValueFits says that the struct itself implements the interface too.
	ValueFits bool `json:"-"`
}

// Enum is a named integer or string type with constants. Other values are valid too. A
// string means what it spells, so versions need not agree on a string's constants.
type Enum struct {
	Name      string     `json:"name"`
	Kind      Kind       `json:"kind"`
	Constants []Constant `json:"constants"` // in the order of their declarations
	// Unexported are the constants that clients do not get. They can be sent like
	// the others, so versions must agree on them too.
	Unexported []Constant `json:"unexported,omitempty"`

	// Flags says that the constants are bits, which a value may combine.
	Flags bool `json:"-"`

	Doc    string   `json:"-"`
	Go     GoType   `json:"-"`
	Source GoSource `json:"-"`
}

// Constant is a named value of an [Enum]. Several may have one value.
type Constant struct {
	Name  string   `json:"name"`
	Was   []string `json:"was,omitempty"` // its earlier names
	Value string   `json:"value"`         // a string, or an integer in decimal

	Doc string `json:"-"`
}

// Only returns the part of p that the wanted messages need, their replies
// included. It shares its nodes with p.
func (p *Protocol) Only(wanted func(*Message) bool) *Protocol {
	messages, structs := map[*Message]bool{}, map[*Struct]bool{}
	unions, enums := map[*Union]bool{}, map[*Enum]bool{}
	var addStruct func(*Struct)
	var addType func(*Type)
	addStruct = func(s *Struct) {
		if s != nil && !structs[s] {
			structs[s] = true
			for _, f := range s.AllFields() {
				addType(f.Type)
			}
		}
	}
	addType = func(t *Type) {
		if t == nil {
			return
		}
		addType(t.Key)
		addType(t.Elem)
		addStruct(t.Struct)
		enums[t.Enum] = true
		if t.Union != nil && !unions[t.Union] {
			unions[t.Union] = true
			for _, v := range t.Union.Variants {
				addStruct(v.Struct)
			}
		}
	}
	for _, m := range p.Messages {
		if wanted(m) {
			for ; m != nil && !messages[m]; m = m.Reply {
				messages[m] = true
				addStruct(m.Struct)
			}
		}
	}
	return &Protocol{p.Package, p.Widens, keep(p.Messages, messages), keep(p.Structs, structs), keep(p.Unions, unions), keep(p.Enums, enums), p.Includes}
}

func keep[T comparable](all []T, kept map[T]bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !kept[item] })
}
