package load

import (
	"errors"
	"go/types"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// retire makes f, a blank field that has an earlier name, a retired one.
func (l *loader) retire(f *schema.Field, v *types.Var, compiles bool) error {
	f.Retired = true
	f.Name = "_" + f.Was[0]
	f.GoType = l.spell(v.Type())
	switch {
	case f.Key:
		return errors.New("a key cannot be retired, since it tells the elements apart; keep it")
	case f.GoType == "" && compiles:
		return errors.New("generated code cannot name the type of this retired field; declare that type by name, and export it if it is in another package")
	}
	return nil
}

// nameRetired gives each retired field a name that no other field of s has. An extension may
// take over a retired field's name, and be retired in its turn.
func nameRetired(s *schema.Struct) {
	all := s.AllFields()
	for _, f := range slices.Backward(all) {
		for f.Retired && slices.ContainsFunc(all, func(other *schema.Field) bool { return other != f && other.Name == f.Name }) {
			f.Name += "_"
		}
	}
}
