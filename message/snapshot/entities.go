package snapshot

import (
	"iter"

	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// Entity names an element of a keyed list, or an entry of a map with integer keys.
type Entity struct {
	// List is the path of the list or map, as in "World.Players" or "World.Players[].Items".
	List string
	// Key is the entity's key. Convert it to the key's own type, which restores a
	// uint64 too.
	Key int64
	// Within has the keys of the entities that hold the list, the outermost first.
	Within []int64
}

// Came returns the entities that the last successful [Replica.Apply] added to the state
// before it, list by list and in the order of their keys. Use it before the next Apply.
func (r *Replica[T]) Came() iter.Seq[Entity] { return r.onlyIn(0, 1) }

// Went is like [Replica.Came], for the entities that the last Apply removed.
func (r *Replica[T]) Went() iter.Seq[Entity] { return r.onlyIn(1, 0) }

// onlyIn returns the entities that are in one state and not in another. A state is given
// by its age: 0 is the last that was applied, and 1 the one before.
func (r *Replica[T]) onlyIn(one, other int) iter.Seq[Entity] {
	words := func(ago, table int) []uint32 {
		if ago >= len(r.states) {
			return nil
		}
		return r.states[len(r.states)-1-ago].tables[table].Words
	}
	return func(yield func(Entity) bool) {
		tables := r.decoder.tables
		for i := 1; i < len(tables); i++ {
			t, rows, others := &tables[i], words(one, i), words(other, i)
			for ; len(rows) > 0 && !t.Array; rows = rows[t.Words:] {
				for len(others) > 0 && compareKeys(t.Keys, others, rows) < 0 {
					others = others[t.Words:]
				}
				if (len(others) == 0 || compareKeys(t.Keys, others, rows) > 0) && !yield(entityOf(tables, t, rows)) {
					return
				}
			}
		}
	}
}

func entityOf(tables []wire.Table, t *wire.Table, row []uint32) Entity {
	own := t.Keys[len(tables[t.Parent].Keys):]
	entity := Entity{List: t.Path, Key: int64(row[own[0].At])}
	if len(own) == 2 {
		entity.Key = int64(wire.Join(row[own[0].At], row[own[1].At]))
	} else if own[0].Signed {
		entity.Key = int64(widthOf(&own[0]).signed(row[own[0].At]))
	}
	if t.Parent > 0 {
		parent := entityOf(tables, &tables[t.Parent], row)
		entity.Within = append(parent.Within, parent.Key)
	}
	return entity
}
