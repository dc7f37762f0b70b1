package worlds

// Lasting has bodies, retired fields and keys that are byte arrays.
//
//wire:snapshot 3 200
type Lasting struct {
	_      uint32 `wire:"was=Tick"`
	Rows   []LastingRow
	_      []UnionRow `wire:"was=Gone"`
	Hollow map[uint8]Hollow
	Owners map[[4]byte]uint8
}

// Earlier is Lasting before it retired anything, or gained a bag.
//
//wire:snapshot 3 201
type Earlier struct {
	Tick uint32
	Rows []struct {
		ID    uint16 `wire:"key"`
		Name  string
		Tree  Branch
		Stand Stand `wire:"body"`
		Path  [70]int8
	}
	Gone   []UnionRow
	Hollow map[uint8]struct {
		Level int8
		Items []int8
	}
	Owners map[[4]byte]uint8
}

// LastingRow is the entity of Lasting.
type LastingRow struct {
	ID    uint16 `wire:"key"`
	_     string `wire:"was=Name"`
	Tree  Branch
	Stand Stand    `wire:"body"`
	_     [70]int8 `wire:"was=Path"`
	Bag   []Branch `wire:"ext=2,optional"`
}

// Branch contains itself.
type Branch struct {
	Size  uint8
	Forks []Branch
}

// Stand is a struct in C#.
type Stand struct {
	X int8
	Y int8 `wire:"ext=2,optional"`
}

// Hollow has retired all that it had.
type Hollow struct {
	_ int8   `wire:"was=Level"`
	_ []int8 `wire:"was=Items"`
}
