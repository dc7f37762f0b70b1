package load

import (
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

func hasKey(s *schema.Struct) bool {
	return slices.ContainsFunc(s.Fields, func(f *schema.Field) bool { return f.Key })
}

// promoteKeys lets a struct with no key of its own take that of a struct that it
// embeds, as Go promotes the field. The mark goes on the embedded field, so that
// wire.json and the fingerprint show it.
func promoteKeys(s *schema.Struct) {
	if hasKey(s) {
		return
	}
	for _, f := range s.Fields {
		f.Key = f.Embedded && f.Type.Struct != nil && hasKey(f.Type.Struct)
	}
}

// checkSnapshots refuses a snapshot that has too many columns to generate code for.
func (l *loader) checkSnapshots() {
	for object, m := range l.messages {
		if m != nil && m.Role == schema.RoleSnapshot && m.Snapshot == nil {
			l.refuse(l.where(object.Pos()), m.Name, fmt.Errorf(
				"a snapshot has a column for each value in its nested structs and short arrays, and this has over %d; move some into a slice or a map", schema.MaxNodes))
		}
	}
}

// noteIdleKeys points out each key within a value that a snapshot treats as bytes, where it tells no
// entity from another. A struct that is an entity elsewhere, and here is in no list, is left alone.
func (l *loader) noteIdleKeys(p *schema.Protocol) {
	entities := map[string]bool{}
	var blobs []*schema.Column
	for _, m := range p.Messages {
		if m.Snapshot == nil {
			continue
		}
		for _, t := range m.Snapshot.Tables {
			if t.Kind == schema.TableList {
				entities[t.Row.Type.Struct.Name] = true
			}
			if !t.Retired {
				blobs = append(blobs, contentColumns(t.Group)...)
			}
		}
	}
	type visit struct {
		name   string
		inList bool
	}
	seen, noted := map[visit]bool{}, map[string]bool{}
	var search func(t *schema.Type, path string, inList bool)
	search = func(t *schema.Type, path string, inList bool) {
		if t.Elem != nil {
			search(t.Elem, path, inList || t.Kind == schema.KindList)
		}
		for _, s := range t.Structs() {
			if seen[visit{s.Name, inList}] {
				continue
			}
			seen[visit{s.Name, inList}] = true
			for _, f := range s.LiveFields() {
				if f.Key && !noted[s.Name] && (inList || !entities[s.Name]) {
					noted[s.Name] = true
					l.note(f.Position, s.Name+"."+f.Name, "snapshots treat %s as bytes, so this key tracks no entity there; "+
						"to get entities, keep the structs in a slice of their own, and put only structs, keyed slices and maps with integer keys around it", path)
				}
				if !f.Key { // an embedded struct's key is this one
					search(f.Type, path, inList)
				}
			}
		}
	}
	for _, c := range blobs {
		if !c.Node.IsRetired() {
			search(c.Node.Type, c.Path, false)
		}
	}
}

func contentColumns(g *schema.Group) []*schema.Column {
	columns := slices.DeleteFunc(slices.Clone(g.Columns), func(c *schema.Column) bool { return c.Kind != schema.ColumnContent })
	for _, x := range g.Extensions {
		columns = append(columns, contentColumns(x)...)
	}
	return columns
}
