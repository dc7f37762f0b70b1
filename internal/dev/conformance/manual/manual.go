// Package manual declares the examples of docs/wiregen.md, so that wiregen must accept them.
package manual

//go:generate go run github.com/gamewire/gamewire/message/wiregen

//wire:message 3 1
type Chat struct {
	Text string `wire:"max=200"`
}

//wire:call 4 2 Receipt
type Buy struct{ ItemID uint32 }

type Receipt struct{ GoldLeft uint32 }

//wire:snapshot 2 1
type World struct{ Units []Unit }

type Unit struct {
	ID  uint32 `wire:"key"`
	Pos Vec2   `wire:"step=0.01"`
}

type Vec2 struct{ X, Y float32 }

//wire:union 1=Weapon 2=*Potion
type Item interface{ item() }

type Weapon struct{ Damage uint16 }
type Potion struct{ Heals uint16 }

func (Weapon) item() {}
func (Potion) item() {}

type Kind uint8

const (
	KindWeapon Kind = iota
	KindPotion
	kindCount
)

//wire:message 3 2
type Loot struct {
	Kind  Kind
	Item  Item
	Rare  bool    `wire:"ext=1,optional"`
	Owner *uint32 `wire:"ext=2"`
}

//wire:message 3 3
//wire:was Inspect
type Examine struct {
	Target uint32 `wire:"was=ItemID"`
}

// Tags has each field of the table of encodings. Only one is set at a time.
//
//wire:message 3 4
type Tags struct {
	Plain   *uint32
	Varint  *uint32  `wire:"varint"`
	Zigzag  *int32   `wire:"zigzag"`
	Big     *uint16  `wire:"be"`
	Step    *float32 `wire:"step=0.01"`
	Text    *string
	Len16   *string `wire:"len16"`
	Fixed   *string `wire:"fixed=4"`
	CString *string `wire:"cstring"`
}

// A table with an entry for each kind is what such a counter is for.
var _ [kindCount]struct{}

//wire:call 1027
type Rest struct{}

//wire:message 5 1
type Dialogue struct {
	Line    string
	Choices []Dialogue
}

type Quest struct {
	Hint string `wire:"ext=1,optional"`
}

//wire:message 5 2
type Reward struct {
	Loot  Loot
	Quest Quest `wire:"body"`
}

//wire:message 5 3
type Stats struct {
	Health uint16
	_      uint8 `wire:"was=Stamina"`
	Mana   uint16
}
