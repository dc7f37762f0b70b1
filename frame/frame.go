// Package frame encodes and decodes the frames of the UDP protocol. A frame is
// one datagram: a type byte, then that type's fields.
//
// [Parse] decodes any frame into a value that is the caller's to keep. A game
// loop that must not allocate uses [TypeOf] and [ViewData]. Zero bytes after a
// complete frame are padding and are ignored; other trailing bytes are malformed.
// Text is carried as bytes and never validated.
//
// Errors are [*message.Error] values. A failed AppendBinary returns dst unchanged.
// UnmarshalBinary fails on a frame of another type too, and on any failure it leaves
// the value unchanged.
//
// This package has no sockets. Package session runs the protocol over one.
package frame

import (
	"encoding"
	"fmt"
)

// Frame is one of [Data], [Text], [Login], [Logout], [User], [Probe], [Alive]
// and [Raw]. Its String is safe to log: it quotes a peer's text and gives only
// the size of a payload.
type Frame interface {
	Type() Type
	encoding.BinaryAppender
	encoding.BinaryMarshaler
	fmt.Stringer
}

// ID names a player for the length of one session: 0 to 127, or -1.
type ID int8

// The two meanings of ID -1 in a [Text].
const (
	System   ID = -1 // as the sender
	Everyone ID = -1 // as the receiver
)

// MaxTextLen is the most bytes that a name or a [Text]'s body can have.
const MaxTextLen = 255

// Type is a frame's first byte, from 0 to 127.
type Type uint8

// The built-in types. All others up to 127 are the application's; see [Raw].
const (
	TypeData   Type = 0
	TypeText   Type = 1
	TypeLogin  Type = 10
	TypeLogout Type = 11
	TypeStatus Type = 20 // both Probe and Alive
	TypeUser   Type = 21

	maxType Type = 127
)

// String returns a built-in type's name, or else "type" and the number.
func (t Type) String() string {
	if t.builtIn() {
		return typeNames[t]
	}
	return fmt.Sprintf("type %d", uint8(t))
}

var typeNames = [...]string{
	TypeData:   "data",
	TypeText:   "text",
	TypeLogin:  "login",
	TypeLogout: "logout",
	TypeStatus: "status",
	TypeUser:   "user",
}

func (t Type) builtIn() bool { return int(t) < len(typeNames) && typeNames[t] != "" }

// TypeOf returns the type of the datagram b, without checking the rest of it.
// It allocates only to report an error.
func TypeOf(b []byte) (Type, error) {
	if len(b) == 0 || Type(b[0]) > maxType {
		return 0, noType(b)
	}
	return Type(b[0]), nil
}

// Parse decodes the datagram b. The result shares no memory with b, and is a
// value such as [Text], never a pointer.
func Parse(b []byte) (Frame, error) {
	t, err := TypeOf(b)
	if err != nil {
		return nil, err
	}
	switch t {
	case TypeData:
		return asFrame(parseData(b))
	case TypeText:
		return asFrame(parseText(b))
	case TypeLogin:
		return asFrame(parseLogin(b))
	case TypeLogout:
		return asFrame(parseLogout(b))
	case TypeUser:
		return asFrame(parseUser(b))
	case TypeStatus:
		if len(b) == 1 {
			return Alive{}, nil
		}
		return asFrame(parseProbe(b))
	default:
		return asFrame(parseRaw(b))
	}
}

func asFrame[F Frame](f F, err error) (Frame, error) {
	if err != nil {
		return nil, err
	}
	return f, nil
}
