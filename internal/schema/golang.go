package schema

// GoType is what only the Go back end needs to know of a type.
type GoType struct {
	// Code spells the type. It is empty if the generated file cannot, or, for a
	// struct, if the type has no name.
	Code GoCode
	// Size is the memory that a value takes on 64 bits, skipped fields included.
	Size int64
	// Named says that the type is not the predeclared one, or time.Time itself.
	Named bool
	// Native says that an integer is an int or a uint, and so may not fit 32 bits.
	Native bool
	// Skips says that a struct or an array holds a field tagged "-" in its own memory.
	Skips bool
	// Locks says that it holds a lock there, so go vet would object to a copy of it.
	Locks bool
}

// GoCode is Go source in which each package's qualifier is its import path
// between two zero bytes. The back end chooses the names of its imports.
type GoCode string

// GoQualifier returns what stands before the dot for a package in a [GoCode].
func GoQualifier(path string) string { return "\x00" + path + "\x00" }

// GoSource lists the declarations that generated code rests on. The back end
// restates them, so that its output stops compiling when one of them changes.
type GoSource struct {
	Types     []GoDeclaration
	Constants []GoConstant
	// Constraints are go:build expressions under which the declarations exist.
	Constraints []string
}

// GoDeclaration is a named type and the type under it.
type GoDeclaration struct {
	Type GoCode
	// Underlying has a type parameter, from _0 on, for each of Unspelled field
	// types that the generated file cannot spell.
	Underlying GoCode
	Unspelled  int
}

// GoConstant is a constant and its value: an integer in decimal, or a quoted string.
type GoConstant struct {
	Name  GoCode
	Value string
}
