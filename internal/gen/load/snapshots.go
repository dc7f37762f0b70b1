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
		f.Key = f.Embedded && f.Type.Kind == schema.KindStruct && hasKey(f.Type.Struct)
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
