package shapes

import (
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/other"
)

// This file has what a protocol comes to need over the years.

// Twig contains itself in every way that a fixed field can.
//
//wire:message 2561
type Twig struct {
	Label    uint8
	Children []Twig
	Next     *Twig
	ByName   map[string]Twig
}

// Chain is the smallest type that can nest too deep.
//
//wire:message 2562
type Chain struct{ Next *Chain }

// Satchel holds pouches, which came to hold satchels and pouches after they were released.
//
//wire:message 2563
type Satchel struct {
	Pouches []Pouch `wire:"varint"`
	Spare   Pouch
}

// Pouch contains itself only through extensions.
type Pouch struct {
	Coins  uint32
	Seen   bool      `wire:"-"`
	Inner  Pouches   `wire:"ext=1,optional,max=3"`
	Sealed *Satchel  `wire:"ext=2"`
	Tags   []Trinket `wire:"ext=3,optional"`
}

// Pouches is a named slice on the way from a struct to itself.
type Pouches []Pouch

// Trinket has only an extension, so a slice of it is a slice of bodies.
type Trinket struct {
	Charm uint8 `wire:"ext=1,optional"`
}

// Dialogue and its anonymous choices contain each other.
//
//wire:message 2564
type Dialogue struct {
	Line    string
	Choices []struct {
		Text string
		Then Dialogue
	}
}

// Formula contains itself through a union.
//
//wire:call 2565
type Formula struct{ Root Term }

// Term has variants that are no structs.
//
//wire:union 1=Sum 2=Amount 3=*Symbol 4=Negated 5=Element 6=Truth
type Term interface{ term() }

// The variants of Term.
type (
	Sum     struct{ Terms []Term }
	Amount  float64
	Symbol  string
	Truth   bool
	Negated struct {
		Of Term `wire:"ext=1,optional"`
	}
)

// Element is both a variant and a set of flags.
type Element uint8

// The elements.
const (
	Fire Element = 1 << iota
	Frost
	Steam = Fire | Frost
)

func (Sum) term()     {}
func (Amount) term()  {}
func (Symbol) term()  {}
func (Negated) term() {}
func (Element) term() {}
func (Truth) term()   {}

// Meeting brings together structs that were each released with ext=1.
//
//wire:message 2566
type Meeting struct {
	Host   Trinket
	Guest  Posture      `wire:"body"`
	Others [][2]Posture `wire:"body,len8"`
	Absent *Posture     `wire:"body"`
	Late   Posture      `wire:"ext=2,optional,body"`
	Crowd  []Trinket
	Nobody []struct{}
	Pairs  [][2]Empty
}

// Posture is a struct in C#.
type Posture struct {
	Turn int8
	Lean float32 `wire:"ext=1,optional"`
}

// Veteran has retired a field of every sort.
//
//wire:message 2567
type Veteran struct {
	Before uint8
	_      uint16 `wire:"was=Stamina"`
	After  uint8
	_      other.Vec     `wire:"was=Home"`
	_      string        `wire:"was=Title,was=Name,max=5"`
	_      []Posture     `wire:"was=Poses"`
	_      map[int8]Item `wire:"was=Gear"`
	_      *int64        `wire:"was=Debt,zigzag"`
	_      time.Time     `wire:"was=Born"`
	_      [2]string     `wire:"was=Mottos"`
	_      Empty         `wire:"was=Nothing"`
	_      []Veteran     `wire:"was=Heirs"`
	_      Posture       `wire:"was=Stance"`
	_      uint8         `wire:"ext=2,was=Rank"`
	_      *string       `wire:"ext=3,was=Note"`
	_      []uint8       `wire:"ext=4,optional,was=Scars"`
	_      *other.Vec    `wire:"ext=5,was=Camp"`
	Medals []Medal
	Ghosts []Ghost
	Shade  *struct {
		_ bool `wire:"was=Seen"`
	}
	Stamina uint32 `wire:"ext=6,optional"`
}

// Ghost has retired all that it had.
type Ghost struct {
	_ string `wire:"was=Name"`
}

// Medal would be one fixed run, but for what it has retired.
//
//wire:message 2569
type Medal struct {
	Kind uint8
	_    float32 `wire:"was=Weight"`
}

// UUID is a map's key.
type UUID [16]byte

// Temper is a string that has constants.
type Temper string

// The tempers.
const (
	TemperCalm Temper = "calm"
	TemperOdd  Temper = "\"\\\n\u2028😀*/"
)

// Registry has keys that are byte arrays.
//
//wire:message 2568
type Registry struct {
	Tempers  map[UUID]Temper
	Poses    map[[1]byte]*Posture `wire:"max=3"`
	Counts   map[[3]byte]uint8
	ByTemper map[Temper]Element
}
