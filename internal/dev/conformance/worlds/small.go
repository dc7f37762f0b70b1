package worlds

import "time"

// Unions has many small contents in each entity.
//
//wire:snapshot 3 1
type Unions struct{ Rows []UnionRow }

// UnionRow is the entity of Unions.
type UnionRow struct {
	ID      uint16 `wire:"key"`
	Effects [8]Effect
	List    []int8
}

// Effect is a union of a few bytes.
//
//wire:union 1=Heal 2=Stun
type Effect interface{ effect() }

// Heal is a variant of one byte.
type Heal struct{ Amount uint8 }

// Stun is a variant of no bytes.
type Stun struct{}

func (Heal) effect() {}
func (Stun) effect() {}

// Sparse has optionals within optionals, short varints of 64 bits, and tables whose rows are
// smaller than their parent's key, which comes after them.
//
//wire:snapshot 3 2
type Sparse struct {
	Rows  []SparseRow `wire:"len16,be"`
	Bytes []KeyOnly   `wire:"len8"`
	Own   Words
	Held  []*KeyOnly
}

// SparseRow is the entity of Sparse.
type SparseRow struct {
	Items map[uint8]uint8 `wire:"len32"`
	ID    uint64          `wire:"key"`
	Outer *Outer
	Score int64     `wire:"zigzag"`
	Debt  int64     `wire:"varint"`
	Seen  time.Time `wire:"varint"`
	Grid  [33][2]uint8
}

// Outer is an optional that holds another.
type Outer struct {
	On    bool
	Inner *[12]byte
}

// KeyOnly is an entity of one byte.
type KeyOnly struct {
	ID uint8 `wire:"key"`
}

// Lists has extensions within contents, which share the message's lists with those in rows,
// and every form that a message's own extension can take.
//
//wire:snapshot 3 3
type Lists struct {
	Rows  []ListRow
	Flag  bool     `wire:"ext=10"`
	Count *int64   `wire:"ext=11"`
	Title *string  `wire:"ext=12"`
	Data  []byte   `wire:"ext=13,optional"`
	Color [3]byte  `wire:"ext=14,optional"`
	Hash  [65]byte `wire:"ext=15,optional"`
	Start Stop     `wire:"ext=16,optional"`
	Notes []string `wire:"ext=17,optional,len8"`
}

// ListRow is the entity of Lists.
type ListRow struct {
	ID     uint8 `wire:"key"`
	Route  []Stop
	Here   Stop
	ByName map[string][2]*GrownPoint
	Codes  []uint32 `wire:"varint"`
}

// Stop has extensions that have their own.
type Stop struct {
	At   GrownPoint
	Wait *uint8       `wire:"ext=1"`
	Next *GrownPoint  `wire:"ext=2"`
	Seen []GrownPoint `wire:"ext=4"`
}
