package shapes

// Keywords has names that C# or TypeScript uses for something else.
//
//wire:message ClassOthers 3
type Keywords struct {
	constructor, __proto__, toString, prototype uint8 `wire:"send"`
	object, this, null, delete, function, await uint8 `wire:"send"`

	Class, Flag, ReadFrom, WriteTo, GetHashCode, Length uint8

	Array      Array
	Map        map[Number]Map
	Date       *Date
	Object     Object
	Dictionary []Dictionary
	List       List
	Mode       enum `wire:"ext=1,optional"`
}

// Types whose names C# or TypeScript has a use for.
type (
	Array      struct{ Span []Span }
	Span       struct{ Uint8Array Uint8Array }
	Uint8Array struct{ Bytes []byte }
	Map        struct{ Size uint8 }
	Date       struct{ DateTime DateTime }
	DateTime   struct{ Ticks int64 }
	Dictionary struct{ Count, Keys uint8 }
	List       struct{ String String }
	String     struct{ Value string }
	Error      struct{ Message string }
	number     struct{ NaN float64 }
	Number     uint8
	enum       int16
)

// Constants whose names a client has a use for, with or without their type's name.
const (
	NumberNumber    Number = 1
	Number2D        Number = 2
	NumberToString  Number = 3
	Infinity        Number = 4
	undefined       enum   = -1
	value__, typeof enum   = 1, 2
)

// Object is a union with such names.
//
//wire:union 1=Error 2=number
type Object interface{ isObject() }

func (Error) isObject()  {}
func (number) isObject() {}
