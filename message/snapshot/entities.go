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
//
// After a move to another [Source], every old entity went and every new one came, even where
// their keys are equal. So handle [Replica.Went] first.
func (r *Replica[T]) Came() iter.Seq[Entity] { return r.onlyIn(0, 1) }

// Went is like [Replica.Came], for the entities that the last Apply removed.
func (r *Replica[T]) Went() iter.Seq[Entity] { return r.onlyIn(1, 0) }

// onlyIn returns the entities that are in one state and not in another. A state is given
// by its age: 0 is the last that was applied, and 1 the one before.
func (r *Replica[T]) onlyIn(one, other int) iter.Seq[Entity] {
	words := func(ago, table int) []uint32 {
		if ago >= len(r.states) || ago == other && r.changedSource() {
			return nil
		}
		return r.states[len(r.states)-1-ago].tables[table].Words
	}
	return func(yield func(Entity) bool) {
		tables := r.decoder.tables
		for i := 1; i < len(tables); i++ {
			rows := words(one, i)
			for start := range entitiesOnlyIn(&tables[i], rows, words(other, i)) {
				if !yield(entityOf(tables, &tables[i], rows[start:])) {
					return
				}
			}
		}
	}
}

// changedSource reports whether the last two states are of different sources.
func (r *Replica[T]) changedSource() bool {
	n := len(r.states)
	return n > 1 && r.states[n-1].seq-r.states[n-2].seq >= sourceJump
}

// entitiesOnlyIn yields where each row starts whose key is not among the others.
func entitiesOnlyIn(t *wire.Table, rows, others []uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for start := 0; start < len(rows) && !t.Array; start += t.Words {
			for len(others) > 0 && compareKeys(t.Keys, others, rows[start:]) < 0 {
				others = others[t.Words:]
			}
			absent := len(others) == 0 || compareKeys(t.Keys, others, rows[start:]) > 0
			if absent && !yield(start) {
				return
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
