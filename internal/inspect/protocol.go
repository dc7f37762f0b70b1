// Package inspect turns a connection's messages into lines of text or JSON, given only
// the protocol's wire.json. It is the decoding half of the wiredump command, whose
// documentation describes the output.
//
// It accepts the contents that generated code accepts, but has no memory budget, since
// it builds no values. What generated code skips, such as an unknown extension, it shows.
// Its output is printable ASCII, whatever the messages and the schema hold.
package inspect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message"
)

// Protocol is a schema with the indexes that decoding needs. It is safe for concurrent use.
type Protocol struct {
	byName    map[string]*schema.Message
	byRoute   map[message.Route]*schema.Message
	constants map[*schema.Enum]map[string]string // each name, by its value in decimal
	digests   [][16]byte                         // that a client of this protocol sends in its Hello, by the release that generated it
}

// Load reads the text of a wire.json.
func Load(text []byte) (*Protocol, error) {
	declared, err := schema.Parse(text)
	if err != nil {
		return nil, err
	}
	if err := checkSchema(declared); err != nil {
		return nil, fmt.Errorf("%w; run wiregen again", err)
	}
	p := &Protocol{
		byName:    map[string]*schema.Message{},
		byRoute:   map[message.Route]*schema.Message{},
		constants: map[*schema.Enum]map[string]string{},
		digests:   [][16]byte{control.Digest(declared.Fingerprint()), control.Digest(declared.LegacyFingerprint())},
	}
	for _, m := range declared.Messages {
		p.byName[m.Name] = m
		if !m.Routed() {
			continue
		}
		route := message.Route{Class: m.Class, Flag: m.Flag}
		if p.byRoute[route] != nil || m.Class == control.Class {
			return nil, fmt.Errorf("message %q: Class %d and Flag %d are taken; run wiregen again", m.Name, m.Class, m.Flag)
		}
		p.byRoute[route] = m
	}
	for _, enum := range append(declared.Enums, reasons) {
		p.constants[enum] = map[string]string{}
		for _, c := range slices.Backward(enum.Constants) { // so that a value's first name wins
			p.constants[enum][c.Value] = c.Name
		}
	}
	return p, nil
}

// checkSchema refuses what wiregen never writes, and what decoding could not follow.
func checkSchema(p *schema.Protocol) error {
	if len(p.Messages) == 0 {
		return errors.New("it describes no message")
	}
	if clashes := p.Clashes(); len(clashes) > 0 {
		return fmt.Errorf("struct %q has two extensions with the ID %d", clashes[0].In, clashes[0].First.Ext)
	}
	for _, m := range p.Messages {
		if m.Role == schema.RoleSnapshot && m.Snapshot == nil {
			return fmt.Errorf("snapshot %q has over %d values", m.Name, schema.MaxNodes)
		}
	}
	for _, s := range p.Structs {
		for _, f := range s.AllFields() {
			if f.Name == "" {
				return fmt.Errorf("a field of struct %q has no name", s.ID)
			}
			if f.Key && !f.Type.Kind.IsInteger() && f.Type.Kind != schema.KindStruct {
				return fmt.Errorf("%q.%q: a %s cannot be a key", s.ID, f.Name, f.Type.Kind)
			}
			for t := f.Type; t != nil; t = t.Elem {
				if t.Key != nil && !t.Key.Kind.IsInteger() && t.Key.Kind != schema.KindString && t.Key.Kind != schema.KindBytes {
					return fmt.Errorf("%q.%q: a %s cannot be a map's key", s.ID, f.Name, t.Key.Kind)
				}
			}
		}
	}
	return nil
}
