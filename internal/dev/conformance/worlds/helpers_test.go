package worlds

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message/snapshot"
)

var unions = model.Unions{reflect.TypeFor[Action](): {1: Walk{}, 2: Summon{}}, reflect.TypeFor[Effect](): {1: Heal{}, 2: Stun{}}}

// A world is a snapshot's type, with its model and with its own type hidden.
type world struct {
	model.Message
	lists      []string // the paths of those whose entities come and go
	newSource  func() source
	newReplica func() replica
}

type source struct {
	publish func(model.Value) error
	append  func([]byte, *snapshot.Viewer) []byte
}

// A replica applies each snapshot to the same value.
type replica struct {
	apply      func([]byte) (uint32, error)
	value      model.Codec
	came, went iter.Seq[snapshot.Entity]
}

func worldOf[T any, P interface {
	snapshot.Declared[T]
	model.Codec
}]() world {
	m := unions.Messages(P(new(T)))[0]
	var lists []string
	for _, table := range P(new(T)).WireSnapshot().Tables[1:] {
		if !table.Array {
			lists = append(lists, table.Path)
		}
	}
	return world{
		Message: m,
		lists:   lists,
		newSource: func() source {
			s := snapshot.NewSource[T, P]()
			return source{func(v model.Value) error { return s.Publish(m.New(v).(P)) }, s.Append}
		},
		newReplica: func() replica {
			r, value := snapshot.NewReplica[T, P](), new(T)
			return replica{func(b []byte) (uint32, error) { return r.Apply(b, value) }, P(value), r.Came(), r.Went()}
		},
	}
}

// Hungry is left out, since its values are too large to draw many of.
var worlds = []world{
	worldOf[Simple](), worldOf[Nothing](), worldOf[Numbers](), worldOf[Keys](), worldOf[Nested](),
	worldOf[Blobs](), worldOf[Old](), worldOf[Grown](), worldOf[Strict](),
	worldOf[Unions](), worldOf[Sparse](), worldOf[Lists](), worldOf[Lasting](), worldOf[Earlier](),
}

func worldNamed(name string) world {
	return worlds[slices.IndexFunc(worlds, func(w world) bool { return w.Name == name })]
}

// A pairing is a source's type and a replica's.
type pairing struct{ sender, receiver world }

func (p pairing) String() string { return p.sender.Name + "_to_" + p.receiver.Name }

// pairings returns each world with itself, and the versions that can follow each other.
func pairings() (all []pairing) {
	for _, w := range worlds {
		all = append(all, pairing{w, w})
	}
	for _, names := range [][2]string{{"Old", "Grown"}, {"Grown", "Old"}, {"Strict", "Simple"}, {"Lasting", "Earlier"}, {"Earlier", "Lasting"}} {
		all = append(all, pairing{worldNamed(names[0]), worldNamed(names[1])})
	}
	return all
}

// expected returns what the law says that a replica holds after a state: what the model
// of the ordinary encoding gives, with keyed lists in order.
func (p pairing) expected(t wiretest.TB, state model.Value) model.Value {
	t.Helper()
	content, fault := p.sender.Encode(state)
	wiretest.Equal(t, model.Fault{}, fault)
	decoded, fault := p.receiver.Decode(content)
	wiretest.Equal(t, model.Fault{}, fault)
	return p.receiver.inKeyOrder(decoded)
}

// inKeyOrder returns v with its maps and keyed lists sorted.
func (w world) inKeyOrder(v model.Value) model.Value {
	return w.Sorted(w.Transform(v, func(list *model.Type, v model.Value) model.Value {
		if isKeyed(list) {
			slices.SortFunc(v.Items, func(a, b model.Value) int {
				keyA, signed := keyOf(list.Elem, a)
				keyB, _ := keyOf(list.Elem, b)
				if signed {
					return cmp.Compare(int64(keyA), int64(keyB))
				}
				return cmp.Compare(keyA, keyB)
			})
		}
		return v
	}))
}

// asPlain returns the plain snapshot that commit d6cb0cb could have sent for state in
// place of data. This is how replicas meet them in every shape.
func (w world) asPlain(t wiretest.TB, data []byte, state model.Value) []byte {
	t.Helper()
	content, fault := w.Encode(w.inKeyOrder(state))
	wiretest.Equal(t, model.Fault{}, fault)
	switch {
	case w.Name == "Lasting" || w.Name == "Earlier": // which commit d6cb0cb could not declare
	case data[2] < 0x80: // the viewer has a baseline
		return slices.Concat([]byte{data[0] | 0x80, data[1]}, content)
	case data[2] >= 0xc0: // it has none, and the sequence number fits the first two bytes
		return slices.Concat(data[:2], []byte{0xc0}, content)
	}
	return data
}

// keyField returns the index of the field that is or holds a struct's key, or -1.
func keyField(t *model.Type) int {
	return slices.IndexFunc(t.Fields, func(f model.Field) bool { return f.Name == "ID" || f.Name == "Base" })
}

func isKeyed(t *model.Type) bool {
	return t.Kind == model.Slice && (keyField(t.Elem) >= 0 || t.Elem.Kind == model.Pointer && keyField(t.Elem.Elem) >= 0)
}

func keyOf(t *model.Type, v model.Value) (key uint64, signed bool) {
	switch t.Kind {
	case model.Pointer:
		return keyOf(t.Elem, v.Items[0])
	case model.Struct:
		return keyOf(t.Fields[keyField(t)].Type, v.Items[keyField(t)])
	}
	return v.Bits, t.Signed
}

// publishable drops the elements of maps and keyed lists that repeat a key or have none.
func publishable(t *model.Type, v model.Value) model.Value {
	return t.Transform(v, func(t *model.Type, v model.Value) model.Value {
		seen := map[uint64]bool{}
		if t.Kind == model.Map {
			pairs := slices.Collect(slices.Chunk(t.Sorted(v).Items, 2))
			v.Items = slices.Concat(slices.CompactFunc(pairs, func(a, b []model.Value) bool { return a[0].Equal(b[0]) })...)
		}
		if !isKeyed(t) {
			return v
		}
		v.Items = slices.DeleteFunc(v.Items, func(element model.Value) bool {
			if len(element.Items) == 0 {
				return true
			}
			key, _ := keyOf(t.Elem, element)
			defer func() { seen[key] = true }()
			return seen[key]
		})
		return v
	})
}

// evolve returns the state after v. As in a game, most values stay or move a little,
// some are replaced, and entities come and go.
func evolve(d model.Drawer, t *model.Type, v model.Value) model.Value {
	rarity := model.OneOf(d, 1000, 30, 30, 8, 2)
	return publishable(t, t.Transform(v, func(t *model.Type, v model.Value) model.Value {
		switch {
		case t.Kind == model.Integer && t.Bits <= 32 && v.Bits < 100 && d.Pick(rarity) < 10:
			v.Bits += uint64(1 + d.Pick(2))
		case t.Kind == model.Struct, t.Kind == model.Array, d.Pick(rarity) != rarity-1:
		case isKeyed(t) && len(v.Items) < 12:
			v.Items = append(v.Items[min(len(v.Items), d.Pick(2)):], d.Value(t).Items...)
		default:
			return d.Value(t)
		}
		return v
	}))
}
