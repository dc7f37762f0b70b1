package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"maps"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// Request is what the command lines ask for, beyond the package's directives.
type Request struct {
	// Types are the structs that -type lists.
	Types []Asked
	// Renames are the Old=New pairs of -rename.
	Renames []Asked
}

// Asked is one item of a flag.
type Asked struct {
	Text     string
	Position string // of the go:generate line
}

// methods are the names that the generated Go may take on a message.
var methods = []string{
	"AppendBinary", "MarshalBinary", "UnmarshalBinary",
	"WireRoute", "WireProtocol", "WireDecode", "WireDecodeWithin", "WireMessage", "WireReply", "WireSnapshot",
}

// loader turns Go types into schema nodes. The nodes point at each other as they
// are made, and get their names at the end, when every type is known.
type loader struct {
	*Package
	refusals []refusal

	messages  map[*types.TypeName]*schema.Message // nil if refused
	records   map[string]*record
	unions    map[string]*union
	enums     map[string]*enum
	nodes     []*schema.Type
	sizes     map[types.Type]memory
	constants map[*types.Package]map[types.Type][]*types.Const
	// unexported has the constants of each integer that clients get none of.
	unexported map[*schema.Type][]schema.Constant

	edges   map[string][]edge // by the identity of their struct
	noReply *types.TypeName
	// later loads the structs of variants and bodies, once no other struct is half loaded.
	later []func()

	open   []*types.Named   // the named types now being loaded, outermost first
	source *schema.GoSource // of the struct now being loaded
}

// Protocol returns the messages that have a directive or that r lists. If any
// cannot be generated, the error has a line for each fault, with the fix.
func (p *Package) Protocol(r Request) (*schema.Protocol, error) {
	l := &loader{
		Package: p, messages: map[*types.TypeName]*schema.Message{}, records: map[string]*record{},
		unions: map[string]*union{}, enums: map[string]*enum{}, sizes: map[types.Type]memory{},
		constants: map[*types.Package]map[types.Type][]*types.Const{}, unexported: map[*schema.Type][]schema.Constant{},
		source: new(schema.GoSource), edges: map[string][]edge{}, noReply: newNoReply(),
	}
	p.Notes = nil
	l.loadDirectives()
	for _, asked := range r.Types {
		if object, ok := p.pkg.Scope().Lookup(asked.Text).(*types.TypeName); ok {
			l.message(object)
		} else {
			why := cmp.Or(p.ambiguous[asked.Text], fmt.Sprintf("package %s has no type %q outside its tests", p.Name(), asked.Text))
			l.refuse(asked.Position, "-type", errors.New(why))
		}
	}
	for i := 0; i < len(l.later); i++ { // each may add more
		l.later[i]()
	}
	l.checkEmbedders()
	l.checkMessageNames()

	protocol := l.assemble(r.Renames)
	if err := l.checkSameNames(); err != nil {
		return nil, errors.Join(l.refused(), err)
	}
	if err := protocol.Resolve(); err != nil {
		return nil, errors.Join(l.refused(), err)
	}
	protocol = protocol.Only(func(*schema.Message) bool { return true })
	l.checkSizes(protocol)
	l.checkExtensionIDs(protocol)
	l.checkSnapshots()
	l.noteIdleKeys(protocol)
	if err := l.refused(); err != nil {
		return nil, err
	}
	return protocol, nil
}

// message returns the message of that type, or nil if it cannot be one.
func (l *loader) message(object *types.TypeName) *schema.Message {
	if m, done := l.messages[object]; done {
		return m
	}
	l.messages[object] = nil
	named, _ := object.Type().(*types.Named)
	_, isStruct := object.Type().Underlying().(*types.Struct)
	var t *schema.Type
	var err error
	switch {
	case object.Type().Underlying() == types.Typ[types.Invalid]:
		err = l.explain(errInvalid, object.Pos())
	case named == nil || !isStruct || named.TypeParams() != nil || isTime(named):
		err = errors.New("a message must be a struct type with no type parameters, and no alias; declare one with this as a field")
	default:
		t, err = l.typeOf(named, numbers{}, nil)
	}
	if err != nil {
		l.refuse(l.where(object.Pos()), object.Name(), err)
		return nil
	}
	elsewhere := object.Pkg() != l.pkg
	for _, method := range methods {
		if taken := l.ownMember(named, method); taken != nil && !elsewhere {
			l.refuse(l.where(taken.Pos()), object.Name()+"."+method, errors.New("wiregen writes a method of this name; rename or remove this one"))
		}
	}
	l.messages[object] = &schema.Message{Name: object.Name(), Was: l.earlierTypeNames(named, object.Pkg()), Role: schema.RoleContent, Struct: t.Struct, Elsewhere: elsewhere}
	return l.messages[object]
}

// ownMember returns t's field or method of that name, unless it is only inherited.
func (l *loader) ownMember(t types.Type, name string) types.Object {
	if member, depth, _ := types.LookupFieldOrMethod(t, true, l.pkg, name); len(depth) == 1 {
		return member
	}
	return nil
}

// checkEmbedders refuses a struct that would inherit a message's methods, and so
// be encoded without its own fields.
func (l *loader) checkEmbedders() {
	for _, object := range typesOf(l.pkg) {
		fields, isStruct := object.Type().Underlying().(*types.Struct)
		if _, isMessage := l.messages[object]; !isStruct || isMessage || object.IsAlias() || l.ownMember(object.Type(), "MarshalBinary") != nil {
			continue
		}
		var inner *types.Var
		sent := 0
		for i := range fields.NumFields() {
			v := fields.Field(i)
			if o, _ := parseTag(fields.Tag(i)); !o.skip {
				sent++
			}
			if v.Embedded() && l.messages[embeddedName(v.Type())] != nil {
				inner = v
			}
		}
		if inner != nil && sent > 1 {
			l.refuse(l.where(inner.Pos()), object.Name(), fmt.Errorf(
				"it embeds the message %s, whose methods would leave its other fields out; name the field, as in %q, or make %s a message too",
				inner.Name(), inner.Name()+" "+types.TypeString(inner.Type(), types.RelativeTo(l.pkg)), object.Name()))
		}
	}
}

// assemble names the nodes and lists them in an order that depends only on names.
func (l *loader) assemble(renames []Asked) *schema.Protocol {
	l.chooseNames(renames)
	p := &schema.Protocol{Package: l.Name(), Widens: true}
	for _, part := range l.included {
		p.Includes = append(p.Includes, part.fingerprint)
	}
	for _, r := range l.records {
		p.Structs = append(p.Structs, r.forms...)
	}
	for _, u := range l.unions {
		p.Unions = append(p.Unions, u.Union)
		for _, v := range u.Variants {
			v.StructID = v.Struct.ID
		}
	}
	for _, e := range l.enums {
		p.Enums = append(p.Enums, e.Enum)
	}
	for _, t := range l.nodes {
		switch {
		case t.Struct != nil:
			t.Name = t.Struct.ID
		case t.Union != nil:
			t.Name = t.Union.Name
		case t.Enum != nil:
			t.Name = t.Enum.Name
		}
	}
	for m := range maps.Values(l.messages) {
		if m != nil {
			m.StructID, p.Messages = m.Struct.ID, append(p.Messages, m)
		}
	}
	slices.SortFunc(p.Messages, func(a, b *schema.Message) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(p.Structs, func(a, b *schema.Struct) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(p.Unions, func(a, b *schema.Union) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(p.Enums, func(a, b *schema.Enum) int { return cmp.Compare(a.Name, b.Name) })
	return p
}

// checkSizes refuses what could never be sent, or never be read safely.
func (l *loader) checkSizes(p *schema.Protocol) {
	for _, s := range p.Structs {
		var size int64
		for _, f := range s.AllFields() {
			var err error
			blamed := false // a struct within the field is too large, and has its own refusal
			for t := f.Type; t != nil; t = t.Elem {
				switch {
				case t.Struct != nil && t.MinSize > schema.MaxContent:
					blamed = true
				case t.Kind == schema.KindList && t.Elem.MinSize == 0:
					err = errors.New("its elements take no bytes, so nothing would bound their count; send the count as an integer")
				case t.MinSize > schema.MaxContent:
					err = errTooLarge
				}
			}
			if slices.Contains(s.Fields, f) && size <= schema.MaxContent {
				size += f.Type.MinSize
				if size > schema.MaxContent {
					err = errTooLarge
				}
			}
			if err != nil && !blamed {
				l.refuse(f.Position, s.Name+"."+f.Name, err)
			}
		}
	}
}

var errTooLarge = errors.New("no message can hold 2 GiB; make it smaller")

// checkExtensionIDs refuses the later of two fields that need one ID. It suggests
// IDs that nothing in the protocol uses, and another for each field, so that the
// advice cannot lead to a new clash.
func (l *loader) checkExtensionIDs(p *schema.Protocol) {
	var used [256]bool
	for _, s := range p.Structs {
		for _, f := range s.Extensions {
			used[f.Ext] = true
		}
	}
	refused := map[string]bool{}
	for _, c := range p.Clashes() {
		field := c.Second.Position + c.Second.Name
		if refused[field] {
			continue
		}
		refused[field] = true
		advice := "choose an ID that this message does not use"
		if free := slices.Index(used[1:], false) + 1; free > 0 {
			advice, used[free] = fmt.Sprintf("give the one that has not shipped a free ID, such as ext=%d", free), true
		}
		if c.First.Position == c.Second.Position && c.First.Name == c.Second.Name {
			advice = "its type differs between instances of the generic struct, so declare a struct for each"
		}
		l.refuse(c.Second.Position, c.In+c.Second.Path, fmt.Errorf("extension ID %d is taken by %s (%s); %s; if both have shipped, add the option body to the new field that brings them together",
			c.Second.Ext, c.In+c.First.Path, c.First.Position, advice))
	}
}
